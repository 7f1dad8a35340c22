#include "harness/worker.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <mutex>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/json.hpp"

namespace pixelproof {
namespace {

constexpr int worker_socket = 3;  // Not standard output, where a kernel may print.

std::vector<std::string>& worker_arguments() {
  static std::vector<std::string> arguments{"pixelproof", worker_command};
  return arguments;
}

bool device_works(Backend backend) try {
  synchronize(backend);
  return true;
} catch (const Error&) {
  return false;
}

Json answer(const Json& request, Case& test) {
  if (request.contains("case")) test = request.at("case");
  if (request.contains("variants"))
    return accepted_by(test, request.at("variants"), enum_at<Backend>(request, "backend"));
  const Trial trial = request.at("trial");
  const Outcome outcome = execute(test, trial);
  return {{"status", name_of(outcome.status)},
          {"message", outcome.message},
          {"answers", outcome.answers},
          {"observations", outcome.observations},
          {"unwritten_output", outcome.unwritten_output},
          {"usable", device_works(trial.backend)}};
}

/// The simulator has one schedule for the whole process.
std::unique_lock<std::mutex> turn_on(Backend backend) {
  static std::mutex simulator;
  return backend == Backend::sim ? std::unique_lock(simulator) : std::unique_lock<std::mutex>();
}

Outcome execute_here(const Case& test, const Trial& trial) {
  const auto turn = turn_on(trial.backend);
  Outcome outcome = execute(test, trial);
  if (outcome.status != Status::done && !device_works(trial.backend)) {
    throw Error(
        ErrorKind::device_failure,
        fmt::format("a kernel failed ({}); to find the case, verify without --threads", outcome.message));
  }
  return outcome;
}

void check_system(int failure, const char* action) {
  if (failure != 0)
    throw Error(ErrorKind::unavailable,
                fmt::format("could not {}: {}", action, std::strerror(failure > 0 ? failure : errno)));
}

}  // namespace

void to_json(Json& json, const Trial& trial) {
  json = {{"variant", trial.variant},
          {"backend", name_of(trial.backend)},
          {"schedule_seed", trial.conditions.schedule_seed},
          {"poison", trial.conditions.poison}};
  if (trial.rival) json["rival"] = *trial.rival;
}

void from_json(const Json& json, Trial& trial) {
  trial = {
      json.at("variant"), enum_at<Backend>(json, "backend"), {json.at("schedule_seed"), json.at("poison")}};
  if (json.contains("rival")) trial.rival = json.at("rival").get<Case>();
}

void Worker::load_in_each(const std::string& module, Backend backend) {
  worker_arguments().insert(worker_arguments().end(), {module, std::string(name_of(backend))});
}

void Worker::start() {
  ++starts_;
  running_ = true;
  if (guest_ != nullptr) return;
  std::array<int, 2> ends{};
  check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "connect to a worker");
  socket_ = ends[0];
  const timeval patience{patience_.count(), 0};
  check_system(setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience),
               "set a worker's time limit");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], worker_socket);
  std::vector<char*> arguments;
  for (std::string& argument : worker_arguments()) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const int failure = posix_spawn(&process_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  check_system(failure, "start a worker");
}

int Worker::stop() {
  int status = 0;
  if (process_ != 0) {
    kill(process_, SIGKILL);
    waitpid(process_, &status, 0);
  }
  if (socket_ >= 0) close(socket_);
  process_ = 0;
  socket_ = -1;
  running_ = false;
  sent_.reset();
  return status;
}

std::optional<Json> Worker::ask(const Case& test, Json request) {
  if (!running_) start();
  if (guest_ != nullptr || sent_ != test) {
    request["case"] = test;
    sent_ = test;
  }
  const Channel channel = guest_ != nullptr ? *guest_ : Channel{socket_};
  if (channel.send(request)) {
    if (std::optional<Json> reply = channel.receive()) return reply;
  }
  if (guest_ != nullptr) throw Error(ErrorKind::unavailable, "the caller has gone");
  const bool hung = errno == EAGAIN;
  const int status = stop();
  if (hung) {
    death_ = fmt::format("it does not finish within {} s", patience_.count());
  } else if (WIFSIGNALED(status)) {
    death_ = fmt::format("it kills the process: {}", strsignal(WTERMSIG(status)));
  } else {
    death_ = fmt::format("it ends the process with status {}", WEXITSTATUS(status));
  }
  return std::nullopt;
}

Outcome Worker::execute(const Case& test, const Trial& trial) {
  if (in_process_) return execute_here(test, trial);
  const std::optional<Json> reply = ask(test, {{"trial", trial}});
  if (!reply) return {Status::crashed, death_};
  if (!reply->at("usable")) stop();
  return {enum_at<Status>(*reply, "status"), reply->at("message"), reply->at("answers"),
          reply->value("observations", std::vector<Observation>()), reply->value("unwritten_output", "")};
}

std::vector<bool> Worker::accepted_by(const Case& test, const std::vector<std::string>& variants,
                                      Backend backend) {
  if (in_process_) {
    const auto turn = turn_on(backend);
    return pixelproof::accepted_by(test, variants, backend);
  }
  const std::optional<Json> reply = ask(test, {{"variants", variants}, {"backend", name_of(backend)}});
  if (!reply) throw Error(ErrorKind::unavailable, "a worker could not set up a case: " + death_);
  return *reply;
}

int serve_as_worker(const std::vector<std::string>& modules) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A hung kernel must not outlive an interrupted parent.
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  for (std::size_t index = 0; index + 1 < modules.size(); index += 2)
    load_variants(modules[index], parse_enum<Backend>(modules[index + 1], "back end"));
  const Channel channel{worker_socket};
  Case test;
  while (const std::optional<Json> request = channel.receive()) {
    if (!channel.send(answer(*request, test))) break;
  }
  return 0;
}

}  // namespace pixelproof
