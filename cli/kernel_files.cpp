#include "cli/kernel_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/shared.hpp"
#include "cli/simulated_source.hpp"
#include "io/files.hpp"
#include "proptests/worker.hpp"
#include "runtime/hash.hpp"
#include "runtime/module.hpp"

namespace pixelproof::cli {
namespace {

namespace fs = std::filesystem;

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string from_environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

Names flag_list(std::string_view flags) {
  const std::vector<std::string_view> each = split(flags, ' ');
  return {each.begin(), each.end()};
}

/// A folder beside the cached modules, so that a finished one can be renamed into place.
struct Workshop {
  Workshop() {
    about_file(cache, [&] { return fs::create_directories(folder); });
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  fs::path cache =
      fs::path(from_environment("XDG_CACHE_HOME", from_environment("HOME", ".") + "/.cache")) / "pixelproof";
  fs::path folder = cache / fmt::format("building-{}-{}", gethostid(), getpid());
};

class Compiler {
 public:
  Compiler(const KernelFiles& kernels, Backend backend) : backend_(backend) {
    const fs::path lib = module_folder().parent_path();
    const fs::path include = lib.parent_path() / "include";
    if (backend == Backend::gpu) {
      compile_ = Names{from_environment("CUDACXX", "nvcc"), "-O2", "-arch=native", "-lineinfo",
                       "-Xcompiler=-fPIC,-fvisibility=hidden"} +
                 kernels.nvcc_flags;
    } else {
      compile_ = Names{from_environment("CXX", "g++"), "-fPIC", "-fvisibility=hidden", "-ffp-contract=off"} +
                 flag_list(PIXELPROOF_SIMULATOR_FLAGS);
      preprocess_ = {"-isystem", include / "pixelproof/sim", "-include", "cuda_runtime.h"};
    }
    compile_.emplace_back("-std=c++20");
    preprocess_ = preprocess_ + Names{"-isystem", include};
    for (const std::string& folder : kernels.includes) preprocess_.push_back("-I" + folder);
    for (const std::string& macro : kernels.macros) preprocess_.push_back("-D" + macro);
    // The libraries are loaded by the time the module is, so it needs no search path.
    link_ = {compile_.front(), "-shared", "-L" + lib.string(), "-lpixelproof",
             "-L" + module_folder().string()};
    link_ = link_ + (backend == Backend::gpu
                         ? Names{"-arch=native", "-Xlinker=--no-undefined"}
                         : Names{"-lpixelproof-sim", "-Wl,--no-undefined,--wrap=memcpy,--wrap=memset"});
  }

  [[nodiscard]] fs::path module_of(const std::string& file) const {
    about_file(file, [&] { return open_file(file); });
    const Names source{"-x", backend_ == Backend::gpu ? "cu" : "c++",
                       file.starts_with('-') ? "./" + file : file};
    const std::string text = workshop_.folder / "kernel.ii";
    const std::string object = workshop_.folder / "kernel.o";
    const std::string built = workshop_.folder / "kernel.so";
    // The preprocessed text holds every header and macro, so it is the cache's key.
    run(file, compile_ + preprocess_ + source + Names{"-E", "-o", text});
    const std::string preprocessed = read_file(text);
    const std::string key = fmt::format("{} {} {} {} {}", PIXELPROOF_VERSION, file, device(backend_).name(),
                                        fmt::join(compile_ + preprocess_, "\n"), preprocessed);
    fs::path module = workshop_.cache / fmt::format("{:016x}.so", fold_bytes(0, key));
    if (fs::exists(module)) return module;

    fmt::print("compiling {} for {}\n", file, name_of(backend_));
    if (backend_ == Backend::sim) write_file(text, simulated_source(preprocessed));
    run(file, compile_ + (backend_ == Backend::sim ? Names{text} : preprocess_ + source) +
                  Names{"-c", "-o", object});
    run(file, Names{link_.front(), object, "-o", built} + Names(link_.begin() + 1, link_.end()));
    fs::rename(built, module);
    return module;
  }

 private:
  void run(const std::string& file, const Names& command) const {
    const std::optional<bool> succeeded = run_program(command);
    if (!succeeded) {
      throw Error(ErrorKind::unavailable,
                  fmt::format("--kernel needs {}, which could not be started; set {} to it", command.front(),
                              backend_ == Backend::gpu ? "CUDACXX" : "CXX"));
    }
    if (!*succeeded) {
      refuse("{}: it does not compile{}", file,
             backend_ == Backend::gpu
                 ? ""
                 : " for the simulator, which lacks part of CUDA (see docs/simulator.md)");
    }
  }

  Backend backend_;
  Workshop workshop_;
  Names compile_, preprocess_, link_;
};

}  // namespace

std::vector<const RegisteredVariant*> load_kernels(const KernelFiles& kernels, Backend backend) {
  std::vector<const RegisteredVariant*> added;
  if (kernels.files.empty()) return added;
  if (backend == Backend::sim && !kernels.nvcc_flags.empty())
    fmt::print("note: the simulator does not use nvcc, so its flags have no effect\n");
  const Compiler compiler(kernels, backend);
  for (const std::string& file : kernels.files) {
    const fs::path module = compiler.module_of(file);
    const auto loaded = about_file(file, [&] { return load_variants(module, backend); });
    if (loaded.empty()) refuse("{}: it registers no variant; `pixelproof new OP` shows how", file);
    added.insert(added.end(), loaded.begin(), loaded.end());
    Worker::load_in_each(module, backend);
  }
  return added;
}

Common with_kernels(Common common, const std::vector<const Operator*>& ops, Backend backend) {
  const std::size_t named = common.variants.size();
  const std::vector<const RegisteredVariant*> added = load_kernels(common.kernels, backend);
  for (const RegisteredVariant* variant : added) {
    if (std::ranges::count(ops, &find_operator(variant->op)) != 0)
      common.variants.push_back(variant->info.name);
  }
  if (!added.empty() && common.variants.size() == named)
    refuse("--kernel: '{}' is a variant of {}, not of {}", added.front()->info.name, added.front()->op,
           ops.front()->about.name);
  return common;
}

}  // namespace pixelproof::cli
