#include "runtime/module.hpp"

#include <dlfcn.h>

namespace pixelproof {

std::filesystem::path module_folder() {
  static const std::filesystem::path folder = [] {
    static const char in_this_library = 0;
    Dl_info info{};
    if (dladdr(&in_this_library, &info) == 0) {
      throw Error(ErrorKind::unavailable, "could not find where libpixelproof is installed");
    }
    return std::filesystem::canonical(info.dli_fname).parent_path() / "pixelproof";
  }();
  return folder;
}

void* load_module(const std::filesystem::path& module) {
  void* handle = dlopen(std::filesystem::absolute(module).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(ErrorKind::unavailable, dlerror());
  return handle;
}

void* load_entry_point(const std::filesystem::path& module, const char* symbol) {
  void* entry = dlsym(load_module(module), symbol);
  if (entry == nullptr) throw Error(ErrorKind::unavailable, dlerror());
  return entry;
}

}  // namespace pixelproof
