#include "cli/program_runs.hpp"

#include <cstring>
#include <fstream>
#include <iostream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/progress.hpp"
#include "io/files.hpp"
#include "ops/refuse.hpp"
#include "runtime/device.hpp"
#include "runtime/hash.hpp"
#include "runtime/module.hpp"

namespace pixelproof::cli {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(Names& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Names environment_with(const std::map<std::string, std::string>& settings) {
  Names all;
  for (char** each = environ; *each != nullptr; ++each) {
    if (!settings.contains(std::string(*each, std::strcspn(*each, "=")))) all.emplace_back(*each);
  }
  for (const auto& [name, value] : settings) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

void read_journal(const fs::path& path, ProgramRun& run) {
  std::ifstream journal(path);
  run.used_simulator = journal.is_open();
  // A line that a kill cut short has no end.
  for (std::string line; std::getline(journal, line) && !journal.eof();) {
    const auto entry = nlohmann::json::parse(line);
    if (entry.contains("finding"))
      merge_into(run.seen, {Observation(entry.at("finding").get<sim::Finding>())});
    if (entry.contains("record")) run.records.push_back(entry.at("record"));
  }
  const auto order = [](const sim::Record& record) {
    return std::pair(record.number,
                     record.arrivals.empty()
                         ? ""
                         : fmt::format("{} {:20}", record.arrivals[0].buffer, record.arrivals[0].offset));
  };
  std::ranges::sort(run.records, {}, order);
}

}  // namespace

std::int64_t ProgramRun::launches() const {
  return std::ranges::count_if(records, [](const sim::Record& each) { return !each.kernel.empty(); });
}

ProgramRunner::ProgramRunner(Names command, fs::path folder, Clock::time_point deadline)
    : command_(std::move(command)), folder_(std::move(folder)), deadline_(deadline) {
  // A pipe that is open and silent, as in many a CI job, is no input.
  pollfd waiting{STDIN_FILENO, POLLIN, 0};
  const bool is_piped = fs::is_fifo("/dev/stdin") && poll(&waiting, 1, 200) > 0;
  if (!is_piped && !fs::is_regular_file("/dev/stdin")) return;
  input_ = folder_ / "input";
  write_file(input_, std::string(std::istreambuf_iterator<char>(std::cin), {}));
}

ProgramRun ProgramRunner::run(std::uint64_t seed, Mode mode, double share, const std::string& label) {
  const fs::path journal = folder_ / "journal";
  fs::remove(journal);
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  Names environment = environment_with({
      {"LD_LIBRARY_PATH",
       fmt::format("{0}:{0}/stand-in{1}{2}", module_folder().string(), libraries != nullptr ? ":" : "",
                   libraries != nullptr ? libraries : "")},
      {"PIXELPROOF_JOURNAL", journal},
      {"PIXELPROOF_JOURNAL_PLACES", mode == Mode::naming_places ? "1" : "0"},
      {"PIXELPROOF_RUN_AT_ONCE", mode == Mode::at_once ? "1" : "0"},
      {"PIXELPROOF_POISON", std::to_string(poison_for(seed))},
      {"PIXELPROOF_SCHEDULE_SEED", std::to_string(seed)},
  });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input_.c_str(), O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, (folder_ / std::to_string(stream)).c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t process = 0;
  const int failure = posix_spawn(&process, command_.front().c_str(), &actions, nullptr,
                                  pointers_to(command_).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    refuse("{}: it is neither a source file nor a program that starts: {}", command_.front(),
           std::strerror(failure));

  ProgramRun run{seed};
  int status = 0;
  const Clock::time_point start = Clock::now();
  const auto look = [&] {
    return Progress{share, fmt::format("{}, {} s", label, (Clock::now() - start) / std::chrono::seconds(1))};
  };
  show_progress(look, [&] {
    while (waitpid(process, &status, WNOHANG) == 0) {
      if (Clock::now() > deadline_) run.timed_out = kill(process, SIGKILL) == 0;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  // Neither is the program's fault.
  if (WIFEXITED(status) && WEXITSTATUS(status) == sim::status_journal_failed)
    throw Error(ErrorKind::unavailable,
                fmt::format("cannot write in {}: is the disk full?", folder_.parent_path().string()));
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && !run.timed_out)
    throw Error(ErrorKind::unavailable,
                "the system killed the program, as it does when memory runs out; give a smaller input");
  if (status != 0 && !run.timed_out) {
    run.bad_end = WIFSIGNALED(status) ? fmt::format("the program is killed: {}", strsignal(WTERMSIG(status)))
                                      : fmt::format("the program exits with status {}", WEXITSTATUS(status));
  }
  read_journal(journal, run);
  for (const char* stream : {"1", "2"}) {
    std::ifstream output(folder_ / stream);
    for (std::string line; std::getline(output, line);) run.printed += fold_bytes(1, line);
  }
  return run;
}

void ProgramRunner::print_output() const {
  for (const auto& [name, stream] : {std::pair("1", &std::cout), {"2", &std::cerr}}) {
    if (!fs::is_empty(folder_ / name))
      *stream << std::ifstream(folder_ / name, std::ios::binary).rdbuf() << std::flush;
  }
}

}  // namespace pixelproof::cli
