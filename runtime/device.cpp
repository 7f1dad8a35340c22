#include "runtime/device.hpp"

#include <variant>

#include "runtime/loaded_kernel.hpp"
#include "runtime/module.hpp"
#include "runtime/streams.hpp"

namespace pixelproof {
namespace {

using DeviceOrReason = std::variant<Device*, std::string>;

std::filesystem::path module_of(Backend backend) {
  return module_folder() / (backend == Backend::gpu ? "libpixelproof-gpu.so" : "libpixelproof-sim.so");
}

DeviceOrReason open(Backend backend) {
  const std::filesystem::path module = module_of(backend);
  if (!std::filesystem::exists(module)) return "this copy of pixelproof was built without it";
#ifdef PIXELPROOF_SIMULATOR_NEEDS_AVX2
  if (backend == Backend::sim && __builtin_cpu_supports("avx2") == 0)
    return "it was built for processors with AVX2, which this one lacks; build pixelproof on this machine";
#endif
  try {
    return reinterpret_cast<Device* (*)()>(load_entry_point(module, "pixelproof_open_device"))();
  } catch (const Error& error) {
    return error.what();
  }
}

const DeviceOrReason& opened(Backend backend) {
  if (backend == Backend::gpu) {
    static const DeviceOrReason gpu = open(backend);
    return gpu;
  }
  static const DeviceOrReason sim = open(backend);
  return sim;
}

Streams& open_streams(Backend backend) {
  device(backend);  // Says why, when the back end cannot run.
  return *reinterpret_cast<Streams* (*)()>(load_entry_point(module_of(backend), "pixelproof_open_streams"))();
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

Streams& streams(Backend backend) {
  if (backend == Backend::gpu) {
    static Streams& gpu = open_streams(backend);
    return gpu;
  }
  static Streams& sim = open_streams(backend);
  return sim;
}

std::unique_ptr<LoadedKernel> load_kernel(const std::string& ptx, const std::string& entry, Backend backend) {
  device(backend);
  const auto open_kernel = reinterpret_cast<decltype(&pixelproof_open_kernel)>(
      load_entry_point(module_of(backend), "pixelproof_open_kernel"));
  return std::unique_ptr<LoadedKernel>(open_kernel(ptx.c_str(), entry.c_str()));
}

Backend default_backend() { return why_unavailable(Backend::gpu) ? Backend::sim : Backend::gpu; }

void synchronize(Stream stream) { device(stream.backend).synchronize(stream.handle); }

}  // namespace pixelproof
