#include "bench/output_check.hpp"

#include <future>

#include "runtime/hash.hpp"

namespace pixelproof {

OutputCheck::OutputCheck(const Case& test, Stage& stage, Stopwatch& stopwatch, std::string_view baseline,
                         const Expected& expected)
    : test_(test), stage_(stage), stopwatch_(stopwatch) {
  const std::string chosen(stage.run({.variant = baseline}).variant);
  right_ = stage.answers();
  right_hash_ = hash();
  const auto reject = [&](const std::string& fault) {
    throw Error(ErrorKind::device_failure, "the baseline variant '" + chosen + "' is wrong: " + fault);
  };
  if (const auto fault = expected.fault_in(test, right_)) reject(*fault);
  if (const auto damage = stage.damage()) reject(*damage);
}

std::uint64_t OutputCheck::hash() {
  std::uint64_t total = 0;
  for (const Buffer* buffer : stage_.output_buffers()) total = fold(total, stopwatch_.hash(*buffer));
  return total;
}

OutputCheck::Result OutputCheck::compare(const std::vector<Answer>& got, Accuracy claim,
                                         std::uint64_t hash) const {
  // Side by side, since each takes a second on a large label image.
  auto within_bound = std::async(std::launch::async, [&] {
    return claim == Accuracy::bounded && !judge_case(test_, right_, got, claim);
  });
  const std::optional<Mismatch> difference = judge_case(test_, right_, got, Accuracy::exact);
  return {hash, difference, within_bound.get() || !difference};
}

OutputCheck::Result OutputCheck::judge(Accuracy claim) {
  Result result{hash()};
  if (result.hash == right_hash_) return result;
  if (judged_.contains({result.hash, claim})) return judged_.at({result.hash, claim});
  result = compare(stage_.answers(), claim, result.hash);
  if (result.keeps_claim) {
    if (const auto damage = stage_.damage()) result = {result.hash, Mismatch{"memory", *damage}, false};
  }
  return judged_[{result.hash, claim}] = result;
}

}  // namespace pixelproof
