// A kernel that is loaded from PTX while the program runs. It works on the back end's default stream.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <pixelproof/runtime.hpp>

#include "runtime/findings.hpp"

namespace pixelproof {

struct LaunchShape {
  sim::Dim grid, block;
  std::size_t shared_bytes;
  bool is_cooperative;
};

/// A 2-D texture, as the host holds it.
struct TextureSource {
  std::string texels;  ///< Packed.
  std::size_t width, height;
  int channels, channel_bytes;
  int format, address_mode;  ///< A `cudaChannelFormatKind` and a `cudaTextureAddressMode`.
  bool is_linear, has_normalised_coordinates, reads_as_float;
};

class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;

  /// It opts in to as much shared memory as it asks for.
  virtual void launch(const LaunchShape& shape, void** arguments) = 0;
  /// Device memory. Empty when the PTX has no variable of that name.
  virtual std::span<std::byte> variable(const std::string& name) = 0;
  /// A `cudaTextureObject_t`, which lasts as long as the pointer.
  virtual std::shared_ptr<unsigned long long> texture(const TextureSource& source) = 0;
};

PIXELPROOF_API std::unique_ptr<LoadedKernel> load_kernel(const std::string& ptx, const std::string& entry,
                                                         Backend backend);

}  // namespace pixelproof

/// An entry point of a back end's module.
extern "C" PIXELPROOF_API pixelproof::LoadedKernel* pixelproof_open_kernel(const char* ptx,
                                                                           const char* entry);
