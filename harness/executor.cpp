#include "harness/executor.hpp"

#include <map>

#include <fmt/format.h>

#include "harness/stage.hpp"
#include "reference/definition.hpp"

namespace pixelproof {
namespace {

Status status_of(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::invalid_argument:
      return Status::invalid;
    case ErrorKind::not_accepted:
      return Status::declined;
    case ErrorKind::unavailable:
      return Status::unavailable;
    case ErrorKind::memory_fault:
      return Status::damaged;
    default:
      return Status::failed;
  }
}

/// Kept for the thread's life: creating a stream costs more than most cases do.
const std::pair<OwnedStream, OwnedStream>& streams_of(Backend backend) {
  thread_local std::map<Backend, std::pair<OwnedStream, OwnedStream>> streams;
  return streams.try_emplace(backend, backend, backend).first->second;
}

/// Reads what the run left.
Outcome outcome_of(const Stage& stage, const Case& test, Stream stream) {
  if (const auto damage = stage.damage()) return {Status::damaged, *damage};
  if (stage.flag() != 0) {
    // Only the kernel has seen the samples, and any parameters in device memory. The host may refuse them
    // too.
    Case on_host = test;
    on_host.placement.parameters_on_device = false;
    Stage(on_host, stream, 0).run({.dry_run = true});
    reference_answers(on_host);
    return {Status::failed, fmt::format("it sets the error flag to {} on a valid input", stage.flag())};
  }
  return {Status::done, {}, stage.answers()};
}

}  // namespace

std::vector<Observation> observe(Backend backend, const std::string& op,
                                 const std::vector<std::string>& ran) {
  std::vector<Observation> seen;
  for (const sim::Finding& finding : device(backend).trace().findings) {
    if (finding.is_refused_launch) throw Error(ErrorKind::device_failure, finding.message);
    Observation& each = seen.emplace_back(finding);
    for (const RegisteredVariant* variant : variants(op, backend)) {
      each.is_meant |=
          std::ranges::count(ran, variant->info.name) != 0 &&
          std::ranges::any_of(variant->info.meant, [&](const std::string& mark) { return each.fits(mark); });
    }
  }
  return seen;
}

Outcome execute(const Case& test, const Trial& trial) try {
  Device& on = device(trial.backend);
  on.set_conditions(trial.conditions);
  const auto& [stream, rival_stream] = streams_of(trial.backend);
  Stage stage(test, stream.get(), trial.conditions.poison);
  observe(
      trial.backend);  // As on a GPU, the inputs arrive early, even for a kernel that does not wait for them.
  std::vector<std::string> ran;
  if (trial.rival) {
    Stage rival(*trial.rival, rival_stream.get(), trial.conditions.poison);
    observe(trial.backend);
    on.jostle(stream.get().handle, trial.conditions.schedule_seed);
    on.jostle(rival_stream.get().handle, ~trial.conditions.schedule_seed);
    ran.emplace_back(stage.run({.variant = trial.variant}).variant);
    // The simulator interleaves any two calls; on the GPU, more of them make a meeting likelier.
    for (int call = 0; call < (trial.backend == Backend::gpu ? 8 : 1); ++call)
      ran.emplace_back(rival.run({.variant = trial.variant}).variant);
    synchronize(rival_stream.get());
    synchronize(stream.get());
    if (const auto damage = rival.damage()) return {Status::damaged, "on the other stream, " + *damage};
  } else {
    ran.emplace_back(stage.run({.variant = trial.variant}).variant);
  }
  synchronize(stream.get());
  std::vector<Observation> seen = observe(trial.backend, test.op, ran);
  synchronize(stream.get());  // Gives any fault of work on other streams.
  Outcome outcome = outcome_of(stage, test, stream.get());
  outcome.observations = std::move(seen);
  for (const Observation& on_reading : observe(trial.backend)) {
    if (on_reading.kind == "race")
      return {Status::failed,
              "its work is not on the call's stream, so the output is read too soon: " + on_reading.message};
    if (!on_reading.is_note) outcome.unwritten_output = on_reading.message;
  }
  return outcome;
} catch (const Error& error) {
  return {status_of(error), error.what()};
}

std::vector<bool> accepted_by(const Case& test, const std::vector<std::string>& variants, Backend backend) {
  std::vector<bool> accepted(variants.size());
  const auto unless_refused = [](auto action) {
    try {
      action();
    } catch (const Error& error) {
      if (status_of(error) != Status::invalid && status_of(error) != Status::declined) throw;
    }
  };
  unless_refused([&] {
    Stage stage(test, streams_of(backend).first.get(), 0);
    for (std::size_t index = 0; index < variants.size(); ++index) {
      unless_refused([&] {
        stage.run({.variant = variants[index], .dry_run = true});
        accepted[index] = true;
      });
    }
  });
  return accepted;
}

}  // namespace pixelproof
