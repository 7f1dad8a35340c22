#include "harness/user_variants.hpp"

#include <fmt/format.h>

#include "harness/contracts.hpp"
#include "harness/nvcc.hpp"
#include "harness/worker.hpp"
#include "io/files.hpp"
#include "runtime/module.hpp"

namespace pixelproof {

std::vector<const RegisteredVariant*> load_kernels(const KernelFiles& kernels, Backend backend) {
  std::vector<const RegisteredVariant*> added;
  if (kernels.files.empty()) return added;
  const std::filesystem::path lib = module_folder().parent_path();
  const Nvcc nvcc(kernels, backend,
                  {"-x", "cu", "-std=c++20", "-Xcompiler=-fPIC,-fvisibility=hidden", "-isystem",
                   lib.parent_path() / "include"});
  for (const std::string& file : kernels.files) {
    const std::filesystem::path module = nvcc.cached({file}, ".so");
    if (!std::filesystem::exists(module)) {
      fmt::print("compiling {} for {}\n", file, name_of(backend));
      // The libraries are loaded by the time the module is, so it needs no search path.
      nvcc.build({file}, {"-shared", "-Xlinker=--no-undefined", "-L" + lib.string(), "-lpixelproof"}, module);
    }
    const auto loaded = about_file(file, [&] { return load_variants(module, backend); });
    if (loaded.empty()) refuse("{}: it registers no variant; `pixelproof new OP` shows how", file);
    for (const RegisteredVariant* variant : loaded)
      about_file(file, [&] { require_sound(variant->info.contract); });
    added.insert(added.end(), loaded.begin(), loaded.end());
    Worker::load_in_each(module, backend);
  }
  return added;
}

}  // namespace pixelproof
