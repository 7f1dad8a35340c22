// What differs between cards. Kernels are tuned for the H100, and a T4 has the least of everything.
#pragma once

#include <cstddef>

#include <pixelproof/check_cuda.hpp>

/// `__launch_bounds__`, with no more blocks than a multiprocessor of the compiled architecture holds.
#define PIXELPROOF_BOUNDS(threads, blocks) \
  __launch_bounds__(threads, ::pixelproof::blocks_held(threads, blocks))

namespace pixelproof {

constexpr int blocks_held(int threads, int wanted) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
  constexpr int most_threads = 2048;
  constexpr int most_blocks = 32;
#elif __CUDA_ARCH__ == 750
  constexpr int most_threads = 1024;
  constexpr int most_blocks = 16;
#else
  constexpr int most_threads = 1536;
  constexpr int most_blocks = 16;
#endif
  const int held = most_threads / threads < most_blocks ? most_threads / threads : most_blocks;
  return wanted < held ? wanted : held;
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check_cuda(cudaGetDevice(&device), "find the device");
  check_cuda(cudaDeviceGetAttribute(&value, attribute, device), "read a limit of the device");
  return value;
}

/// What the current device can give one block, up to the 99 KiB that kernels are laid out for.
inline std::size_t most_shared_bytes() {
  const int most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  return most < 99 << 10 ? most : 99 << 10;
}

inline bool has_fast_doubles() { return device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 2; }

}  // namespace pixelproof
