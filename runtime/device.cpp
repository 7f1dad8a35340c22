#include "runtime/device.hpp"

#include <variant>

#include "runtime/module.hpp"

namespace pixelproof {
namespace {

using DeviceOrReason = std::variant<Device*, std::string>;

DeviceOrReason open(const char* file) {
  const std::filesystem::path module = module_folder() / file;
  if (!std::filesystem::exists(module)) return "this copy of pixelproof was built without it";
  try {
    return reinterpret_cast<Device* (*)()>(load_entry_point(module, "pixelproof_open_device"))();
  } catch (const Error& error) {
    return error.what();
  }
}

const DeviceOrReason& opened(Backend backend) {
  if (backend == Backend::gpu) {
    static const DeviceOrReason gpu = open("libpixelproof-gpu.so");
    return gpu;
  }
  static const DeviceOrReason sim = open("libpixelproof-sim.so");
  return sim;
}

}  // namespace

std::optional<std::string> why_unavailable(Backend backend) {
  const auto* reason = std::get_if<std::string>(&opened(backend));
  if (reason == nullptr) return std::nullopt;
  return (backend == Backend::gpu ? "no GPU back end: " : "no simulator: ") + *reason;
}

Device& device(Backend backend) {
  if (const auto reason = why_unavailable(backend)) throw Error(ErrorKind::unavailable, *reason);
  return *std::get<Device*>(opened(backend));
}

Backend default_backend() { return why_unavailable(Backend::gpu) ? Backend::sim : Backend::gpu; }

void synchronize(Stream stream) { device(stream.backend).synchronize(stream.handle); }

}  // namespace pixelproof
