#include "harness/nvcc.hpp"

#include <cstring>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/files.hpp"
#include "ops/flags.hpp"
#include "ops/refuse.hpp"
#include "runtime/device.hpp"
#include "runtime/hash.hpp"
#include "runtime/module.hpp"

namespace pixelproof {
namespace {

namespace fs = std::filesystem;

/// Says whether it succeeded. Its errors, or another `stream`, go to `error_file`, if there is one.
bool run_program(const Names& command, const std::string& error_file, int stream = STDERR_FILENO) {
  std::vector<char*> arguments;
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  std::fflush(stdout);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!error_file.empty())
    posix_spawn_file_actions_addopen(&actions, stream, error_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
  pid_t process = 0;
  const int failure = posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error(ErrorKind::unavailable,
                fmt::format("could not start {}: {}", command.front(), std::strerror(failure)));
  int status = 0;
  return waitpid(process, &status, 0) == process && status == 0;
}

/// 0 if it does not say.
int major_release(const fs::path& nvcc, const fs::path& scratch_file) {
  constexpr std::string_view before = "release ";
  if (!run_program({nvcc, "--version"}, scratch_file, STDOUT_FILENO) || fs::is_empty(scratch_file)) return 0;
  const std::string said = read_file(scratch_file);
  const std::size_t at = said.find(before);
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&said[at + before.size()], nullptr, 10));
}

fs::path find_nvcc(const fs::path& scratch_file) {
  const std::string named = from_environment("CUDACXX", "");
  const std::string path = from_environment("PATH", "");
  std::vector<fs::path> candidates;
  if (named.find('/') != std::string::npos) {
    candidates = {named};
  } else {
    for (const fs::path folder : split(path, ':'))
      candidates.push_back(folder / (named.empty() ? "nvcc" : named));
  }
  // The first is where pip puts NVIDIA's package, when pixelproof is installed beside it.
  if (named.empty()) {
    candidates.insert(candidates.end(), {module_folder() / "../../../nvidia/cu13/bin/nvcc",
                                         "/usr/local/cuda/bin/nvcc", PIXELPROOF_NVCC});
  }
  std::erase_if(candidates, [](const fs::path& each) {
    return access(each.c_str(), X_OK) != 0 || fs::is_directory(each);
  });
  // The simulator stands in for one release of the runtime. One from 12 on has C++20, and may still serve.
  for (const int oldest : {PIXELPROOF_CUDA_MAJOR, 12}) {
    for (const fs::path& each : candidates) {
      if (!named.empty() || major_release(each, scratch_file) >= oldest) return each.lexically_normal();
    }
  }
  if (!candidates.empty()) {
    throw Error(ErrorKind::unavailable,
                fmt::format("{} is too old: pip install 'pixelproof[nvcc]' brings a newer one",
                            candidates.front().string()));
  }
  throw Error(ErrorKind::unavailable,
              named.empty() ? "a CUDA file needs nvcc: set CUDACXX to it, or pip install 'pixelproof[nvcc]'"
                            : fmt::format("CUDACXX is '{}', which is no program", named));
}

/// nvcc writes a rule for make, with a file on each line.
Names files_in_rule(const std::string& rule) {
  Names files;
  for (std::string_view line : split(std::string_view(rule).substr(rule.find(" : ") + 3), '\n')) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (line.ends_with(" \\")) line.remove_suffix(2);
    if (!line.empty()) files.push_back(boost::replace_all_copy(std::string(line), "\\ ", " "));
  }
  return files;
}

/// NVIDIA's functions are named like cudaMalloc, cuInit and nppiCopy.
std::set<std::string> missing_cuda_calls(std::string_view linker_errors) {
  constexpr std::string_view before =
      "ndefined reference to ";  // In either linker's words, and then a quote.
  std::set<std::string> calls;
  for (const std::string_view line : split(linker_errors, '\n')) {
    if (line.find(before) == std::string_view::npos) continue;
    const std::string_view name = split(line.substr(line.find(before) + before.size() + 1), '\'').front();
    const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(std::array{"cu", "__cu", "npp", "nv", "nccl"}, starts) &&
        name.find_first_of("(:") == std::string_view::npos && std::ranges::any_of(name, isupper))
      calls.emplace(name);
  }
  return calls;
}

}  // namespace

Nvcc::Nvcc(const KernelFiles& how, Backend backend, const Names& flags)
    : backend_(backend), program_(find_nvcc(workshop_.folder / "version.txt")) {
  const std::string usual_arch = backend == Backend::gpu ? "native" : "sm_90";
  arch_flag_ = "-arch=" + (how.arch.empty() ? usual_arch : how.arch);
  flags_ = Names{"-O2", "-lineinfo", arch_flag_} + flags + how.nvcc_flags;
  for (const std::string& folder : how.includes) flags_.push_back("-I" + folder);
  for (const std::string& macro : how.macros) flags_.push_back("-D" + macro);
  // A library of NVIDIA's would bypass the simulator. Without it, the linker names the calls that are
  // missing.
  std::ranges::copy_if(how.nvcc_flags, std::back_inserter(link_flags_), [&](const std::string& flag) {
    return backend == Backend::gpu ||
           !(flag.starts_with("-lcu") || flag.starts_with("-lnpp") || flag.starts_with("-lnv"));
  });
}

void Nvcc::compile(const std::string& file, const Names& flags) const {
  const Names source{file.starts_with('-') ? "./" + file : file};
  if (!run_program(Names{program_} + flags_ + flags + source, error_file_))
    refuse("{}: it does not compile{}", file, error_file_.empty() ? "" : ":\n" + read_file(error_file_));
}

fs::path Nvcc::ptx(const std::string& file) {
  error_file_ = workshop_.folder / "errors.txt";
  fs::path output = cached({file}, ".ptx");
  if (fs::exists(output)) return output;
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "compiling {}\n", file);
  const std::string built = workshop_.folder / "built.ptx";
  compile(file, {"-ptx", "-o", built});
  fs::rename(built, output);
  return output;
}

fs::path Nvcc::cached(const Names& files, const std::string& extension) const {
  std::uint64_t key =
      fold_bytes(0, fmt::format("{} {} {} {} {}", PIXELPROOF_VERSION, device(backend_).name(),
                                program_.string(), fmt::join(flags_, "\n"), fmt::join(files, "\n")));
  const std::string rule = workshop_.folder / "includes.d";
  for (const std::string& file : files) {
    about_file(file, [&] { return open_file(file); });
    compile(file, {"-M", "-MT", "object", "-o", rule});
    for (const std::string& included : files_in_rule(read_file(rule))) {
      key = fold_bytes(key, fs::absolute(included).string());
      if (!fs::is_empty(included)) key = fold_bytes(key, read_file(included));
    }
  }
  return workshop_.cache / fmt::format("{:016x}{}", key, extension);
}

void Nvcc::build(const Names& files, const Names& link_flags, const fs::path& output) const {
  const std::string built = workshop_.folder / "built";
  const std::string errors = workshop_.folder / "errors.txt";
  const Names nvcc{program_, "-Wno-deprecated-gpu-targets"};
  const Names device_runtime = backend_ == Backend::gpu ? Names{} : Names{"-cudadevrt=none"};
  Names objects;
  for (const std::string& file : files) {
    objects.push_back(workshop_.folder / fmt::format("{}.o", objects.size()));
    compile(file, {"-c", "-o", objects.back()});
  }
  bool links = true;
  if (std::ranges::count(flags_, "-rdc=true") +
          std::ranges::count(flags_, "--relocatable-device-code=true") !=
      0) {
    const std::string device_code = workshop_.folder / "device.o";
    links = run_program(nvcc + Names{arch_flag_, "-Xcompiler=-fPIC"} + device_runtime + objects +
                            Names{"-dlink", "-o", device_code},
                        errors);
    objects.push_back(device_code);
  }
  // NVIDIA's packages for pip keep their libraries in lib, where nvcc does not look.
  const Names libraries = backend_ == Backend::gpu
                              ? Names{"-L" + (program_.parent_path().parent_path() / "lib").string()}
                              : Names{"-cudart=none", "-L" + module_folder().string(), "-lpixelproof-cudart"};
  const Names link = nvcc + Names{"--no-device-link", "-o", built} + objects + link_flags + link_flags_ +
                     device_runtime + libraries;
  if (!links || !run_program(link, errors)) {
    const std::string said = read_file(errors);
    if (const auto missing = missing_cuda_calls(said); backend_ == Backend::sim && !missing.empty()) {
      throw Error(ErrorKind::unavailable, fmt::format("{}: the simulator does not support {}", files.front(),
                                                      fmt::join(missing, ", ")));
    }
    fmt::print(stderr, "{}", said);
    refuse("{}: it does not link", files.front());
  }
  fs::rename(built, output);
}

}  // namespace pixelproof
