// The part of CUDA's host API that code around a launch uses.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include <simulator/engine.hpp>

using cudaStream_t = CUstream_st*;
using cudaError_t = pixelproof::sim::Status;
constexpr cudaError_t cudaSuccess = cudaError_t::success;
constexpr cudaError_t cudaErrorInvalidValue = cudaError_t::invalid_value;
constexpr cudaError_t cudaErrorMemoryAllocation = cudaError_t::out_of_memory;
constexpr cudaError_t cudaErrorInvalidConfiguration = cudaError_t::invalid_configuration;
constexpr cudaError_t cudaErrorLaunchFailure = cudaError_t::launch_failure;
constexpr cudaError_t cudaErrorIllegalAddress = cudaError_t::illegal_address;
constexpr cudaError_t cudaErrorMisalignedAddress = cudaError_t::misaligned_address;
constexpr cudaError_t cudaErrorNoKernelImageForDevice = cudaError_t::no_image;

enum cudaMemcpyKind {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaDeviceAttr { cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrMultiProcessorCount };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
struct cudaFuncAttributes {
  std::size_t sharedSizeBytes;
  int maxDynamicSharedSizeBytes;
};

inline cudaError_t cudaGetLastError() { return pixelproof::sim::take_last_status(); }

inline cudaError_t cudaPeekAtLastError() { return pixelproof::sim::peek_last_status(); }

inline const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return "no error";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "the grid, block or shared memory is outside CUDA's limits";
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorLaunchFailure:
      return pixelproof::sim::last_fault();
    default:
      return "invalid argument";
  }
}

inline cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attribute == cudaDevAttrMultiProcessorCount ? pixelproof::sim::multiprocessors
                                                       : pixelproof::sim::most_shared_bytes;
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel /*kernel*/) {
  *attributes = {};
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel /*kernel*/, cudaFuncAttribute /*attribute*/, int shared_bytes) {
  return shared_bytes <= pixelproof::sim::most_shared_bytes ? cudaSuccess : cudaErrorInvalidValue;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int /*threads*/,
                                                          std::size_t /*shared_bytes*/) {
  *blocks = 2;
  return cudaSuccess;
}

template <class T>
cudaError_t cudaMallocAsync(T** memory, std::size_t bytes, cudaStream_t /*stream*/) {
  return pixelproof::sim::allocate(reinterpret_cast<void**>(memory), bytes);
}

inline cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return pixelproof::sim::release(memory, stream);
}

inline cudaError_t cudaMemsetAsync(void* memory, int byte, std::size_t bytes, cudaStream_t stream = nullptr) {
  return pixelproof::sim::fill(memory, byte, bytes, stream);
}

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                                   cudaStream_t stream = nullptr) {
  return pixelproof::sim::copy(to, from, bytes, stream);
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return pixelproof::sim::synchronize(); }
inline cudaError_t cudaDeviceSynchronize() { return pixelproof::sim::synchronize(); }

// The calls without a stream wait for all queued work, before and after their own.
inline cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return pixelproof::sim::alone([&] { return cudaMemcpyAsync(to, from, bytes, kind); });
}

inline cudaError_t cudaMemset(void* memory, int byte, std::size_t bytes) {
  return pixelproof::sim::alone([&] { return cudaMemsetAsync(memory, byte, bytes); });
}

template <class T>
cudaError_t cudaMalloc(T** memory, std::size_t bytes) {
  return cudaMallocAsync(memory, bytes, nullptr);
}

inline cudaError_t cudaFree(void* memory) {
  return pixelproof::sim::alone([&] { return cudaFreeAsync(memory, nullptr); });
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol& symbol, const void* from, std::size_t bytes,
                                    std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
  if (offset + bytes > sizeof symbol) return cudaErrorInvalidValue;
  return cudaMemcpyAsync(reinterpret_cast<std::byte*>(&symbol) + offset, from, bytes, kind, stream);
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return pixelproof::sim::alone([&] { return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind); });
}

namespace pixelproof::sim {

inline thread_local char in_shared_segment;

/// `kernel<<<grid, block, shared_bytes, stream>>>`: the result takes the arguments.
template <class Function>
auto configure(Function kernel, dim3 grid, dim3 block, std::size_t shared_bytes = 0,
               cudaStream_t stream = nullptr) {
  return [=](auto... arguments) {
    const auto call = [=] { kernel(arguments...); };
    using Call = decltype(call);
    enqueue({grid, block, shared_bytes, std::make_shared<Call>(call), sizeof(Call),
             [](const void* erased) { (*static_cast<const Call*>(erased))(); },
             []() -> const void* { return &in_shared_segment; }},
            stream);
  };
}

/// An `extern __shared__` array that is declared outside any function.
template <class Array>
struct DynamicShared {
  operator std::decay_t<Array>() const { return static_cast<std::decay_t<Array>>(dynamic_shared()); }
  template <class Other>
  explicit operator Other*() const {
    return static_cast<Other*>(dynamic_shared());
  }
};

}  // namespace pixelproof::sim
