#include "bench/contestant.hpp"

#include <utility>

#include <fmt/format.h>

namespace pixelproof {

OutputCheck::Result Contestant::try_out() {
  if (visitor != nullptr) {
    visit.work();
    call.variant = visitor->info.name;
    const auto earlier = std::exchange(answers, std::make_shared<const std::vector<Answer>>(visit.answers()));
    if (earlier && *earlier == *answers) return check;
    answers_hash = std::async(std::launch::async, [got = answers] { return hash_of(*got); });
    return arena->check.compare(*answers, standard(), check.hash + 1);  // Unlike the earlier output's.
  }
  arena->stage.poison_outputs();
  call = arena->stage.run({.variant = info.name, .scratch = {scratch.data(), scratch.size()}});
  // One that is only timed was given another task, so the workload's answer says nothing of it.
  if (info.timed_only || hashed_only) return {arena->check.hash()};
  return arena->check.judge(standard());
}

Json Contestant::describe(const std::optional<OutputCheck::Result>& again) const {
  const OutputCheck::Result& last = again ? *again : check;
  const OutputCheck::Result& worse = check.keeps_claim ? last : check;
  const bool repeated = last.hash == check.hash;
  const bool judged = !info.timed_only && (!hashed_only || (repeated && arena->check.is_right(last.hash)));
  Json row{{"variant", info.name},
           {"role", name_of(info.role)},
           {"accuracy", name_of(info.accuracy)},
           {"repeatability", name_of(info.repeatability)},
           {"library", info.library},
           {"note", info.note},
           {"chosen", call.variant},
           {"scratch_bytes", call.scratch_bytes},
           {"output_hash", fmt::format("{:016x}", visitor != nullptr ? answers_hash.get() : last.hash)},
           {"check", judged ? "exact" : "not judged"}};
  if (again) row["repeated"] = repeated;
  if (worse.difference) {
    row.update({{"check", worse.keeps_claim ? "bounded" : "wrong"},
                {"difference", pixelproof::describe(*worse.difference)},
                {"worst_error", worse.difference->worst},
                {"error_unit", worse.difference->unit}});
  }
  // A peer's wrong answer is a result to publish. Anyone else's is an error.
  if (info.role != Role::peer &&
      (!worse.keeps_claim || (!repeated && info.repeatability == Repeatability::bitwise))) {
    row.update({{"check", "wrong"},
                {"error_occurred", true},
                {"error_message", row.value("difference", "two runs gave different bits")}});
  }
  return row;
}

}  // namespace pixelproof
