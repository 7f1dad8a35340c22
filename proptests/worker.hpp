#pragma once

#include <chrono>
#include <optional>

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

#include "proptests/executor.hpp"

namespace pixelproof {

/// An executor in a process of its own, which is started afresh (CUDA does not survive `fork`) whenever a
/// variant crashes it, hangs it or kills its CUDA context.
class Worker {
 public:
  explicit Worker(std::chrono::seconds patience) : patience_(patience) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  Outcome execute(const Case& test, const Trial& trial);
  std::vector<bool> accepted_by(const Case& test, const std::vector<std::string>& variants, Backend backend);
  /// How many times it had to be started.
  [[nodiscard]] int starts() const { return starts_; }
  [[nodiscard]] bool is_running() const { return process_ != 0; }

 private:
  /// Nothing, when the process died or hung; `death_` then says which.
  std::optional<nlohmann::json> ask(const nlohmann::json& request);
  void start();
  /// Returns the wait status.
  int stop();

  std::chrono::seconds patience_;
  pid_t process_ = 0;
  int socket_ = -1;
  int starts_ = 0;
  std::string death_;
};

/// The hidden command that `Worker` starts this program with.
constexpr const char* worker_command = "internal-worker";

/// Answers requests until the parent goes away.
int serve_as_worker();

}  // namespace pixelproof
