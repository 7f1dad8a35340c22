// Runs one variant on one case.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "harness/observations.hpp"
#include "ops/case.hpp"
#include "runtime/device.hpp"

namespace pixelproof {

struct Trial {
  std::string variant;
  Backend backend;
  Conditions conditions{};
  /// Another case, which the same variant runs at the same time on another stream.
  std::optional<Case> rival{};
};

enum class Status {
  done,
  declined,     ///< The variant does not take the case.
  invalid,      ///< No variant would.
  unavailable,  ///< This machine cannot run it.
  damaged,      ///< It touched memory that is not its own.
  failed,       ///< A launch, a kernel or a peer's call failed.
  crashed,      ///< It killed its process, or never finished.
};

constexpr auto names_of(Status /*tag*/) {
  return words("done", "declined", "invalid", "unavailable", "damaged", "failed", "crashed");
}

void to_json(nlohmann::json& json, const Trial& trial);
void from_json(const nlohmann::json& json, Trial& trial);

struct Outcome {
  Status status = Status::done;
  std::string message{};
  std::vector<Answer> answers{};
  std::vector<Observation> observations{};
  std::string unwritten_output{};  ///< How the simulator saw unwritten memory reach the output, if it did.
};

/// What the simulator has seen since it was last asked. It throws for a launch that was refused, which a
/// variant may not have checked. `ran` are the variants of `op` that may mean some of it.
std::vector<Observation> observe(Backend backend, const std::string& op = "",
                                 const std::vector<std::string>& ran = {});

/// In this process, which a GPU fault leaves unable to run anything more. `Worker` survives those.
Outcome execute(const Case& test, const Trial& trial);

/// Which of `variants` take the case. None do, if it is invalid.
std::vector<bool> accepted_by(const Case& test, const std::vector<std::string>& variants, Backend backend);

}  // namespace pixelproof
