// Each message is its length, then CBOR.
#include "proptests/worker.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include <fmt/core.h>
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

/// Repeats a `send` or `recv` until all the bytes have moved.
template <class Transfer>
bool transfer_all(void* bytes, std::size_t count, Transfer transfer) {
  for (std::size_t done = 0; done < count;) {
    errno = 0;
    const ssize_t moved = transfer(static_cast<char*>(bytes) + done, count - done);
    if (moved <= 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

bool send_message(int socket, const Json& message) {
  std::vector<std::uint8_t> bytes = Json::to_cbor(message);
  std::uint64_t length = bytes.size();
  const auto put = [&](const char* from, std::size_t count) {
    return send(socket, from, count, MSG_NOSIGNAL);
  };
  return transfer_all(&length, sizeof length, put) && transfer_all(bytes.data(), length, put);
}

std::optional<Json> receive_message(int socket) {
  const auto get = [&](char* to, std::size_t count) { return recv(socket, to, count, 0); };
  std::uint64_t length = 0;
  if (!transfer_all(&length, sizeof length, get)) return std::nullopt;
  std::vector<std::uint8_t> bytes(length);
  if (!transfer_all(bytes.data(), length, get)) return std::nullopt;
  return Json::from_cbor(bytes);
}

bool device_works(Backend backend) try {
  synchronize(backend);
  return true;
} catch (const Error&) {
  return false;
}

Json answer(const Json& request) {
  const Case test = request.at("case");
  if (request.contains("variants"))
    return accepted_by(test, request.at("variants"), enum_at<Backend>(request, "backend"));
  const Trial trial = request.at("trial");
  const Outcome outcome = execute(test, trial);
  return {{"status", name_of(outcome.status)},
          {"message", outcome.message},
          {"answers", outcome.answers},
          {"usable", device_works(trial.backend)}};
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

void Worker::start() {
  std::array<int, 2> ends{};
  check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "connect to a worker");
  socket_ = ends[0];
  const timeval patience{patience_.count(), 0};
  check_system(setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience),
               "set a worker's time limit");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], worker_socket);
  const std::array<const char*, 3> arguments{"pixelproof", worker_command, nullptr};
  const int failure = posix_spawn(&process_, "/proc/self/exe", &actions, nullptr,
                                  const_cast<char* const*>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  check_system(failure, "start a worker");
  ++starts_;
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
  return status;
}

std::optional<Json> Worker::ask(const Json& request) {
  if (process_ == 0) start();
  if (send_message(socket_, request)) {
    if (std::optional<Json> reply = receive_message(socket_)) return reply;
  }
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
  const std::optional<Json> reply = ask({{"case", test}, {"trial", trial}});
  if (!reply) return {Status::crashed, death_};
  if (!reply->at("usable")) stop();
  return {enum_at<Status>(*reply, "status"), reply->at("message"), reply->at("answers")};
}

std::vector<bool> Worker::accepted_by(const Case& test, const std::vector<std::string>& variants,
                                      Backend backend) {
  const std::optional<Json> reply =
      ask({{"case", test}, {"variants", variants}, {"backend", name_of(backend)}});
  if (!reply) throw Error(ErrorKind::unavailable, "a worker could not set up a case: " + death_);
  return *reply;
}

int serve_as_worker() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A hung kernel must not outlive an interrupted parent.
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  while (const std::optional<Json> request = receive_message(worker_socket)) {
    if (!send_message(worker_socket, answer(*request))) break;
  }
  return 0;
}

}  // namespace pixelproof
