#pragma once

#include <chrono>
#include <optional>

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

#include "harness/channel.hpp"
#include "harness/executor.hpp"

namespace pixelproof {

/// An executor in a process of its own, which is started afresh (CUDA does not survive `fork`) whenever a
/// variant crashes it, hangs it or kills its CUDA context.
class Worker {
 public:
  /// With a `guest`, the process at its other end answers, and sees to its own restarts and time limits.
  explicit Worker(std::chrono::seconds patience, const Channel* guest = nullptr)
      : patience_(patience), guest_(guest) {}
  /// No process: the calling thread runs the cases, so nothing survives a crash or ends a hang.
  Worker() : patience_(0), guest_(nullptr), in_process_(true), running_(true) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Every worker that starts from now on loads this module of variants.
  static void load_in_each(const std::string& module, Backend backend);

  Outcome execute(const Case& test, const Trial& trial);
  std::vector<bool> accepted_by(const Case& test, const std::vector<std::string>& variants, Backend backend);
  /// How many times it had to be started.
  [[nodiscard]] int starts() const { return starts_; }
  [[nodiscard]] bool is_in_process() const { return in_process_; }
  [[nodiscard]] bool is_running() const { return running_; }

 private:
  /// Nothing, when the process died or hung; `death_` then says which.
  std::optional<nlohmann::json> ask(const Case& test, nlohmann::json request);
  void start();
  /// Returns the wait status.
  int stop();

  std::chrono::seconds patience_;
  const Channel* guest_;
  bool in_process_ = false;
  bool running_ = false;
  pid_t process_ = 0;
  int socket_ = -1;
  int starts_ = 0;
  std::string death_;
  std::optional<Case> sent_;  ///< The process keeps it, since each case is run many times.
};

/// The hidden command that `Worker` starts this program with.
constexpr const char* worker_command = "internal-worker";

/// Answers requests until the parent goes away. `modules` holds pairs of a module and its back end.
int serve_as_worker(const std::vector<std::string>& modules);

}  // namespace pixelproof
