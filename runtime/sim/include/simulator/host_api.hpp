// The part of CUDA's host API that code around a launch uses.
#pragma once

#include <cstddef>
#include <memory>
#include <tuple>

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

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaDeviceAttr { cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrMultiProcessorCount };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
struct cudaFuncAttributes {
  std::size_t sharedSizeBytes;
  int maxDynamicSharedSizeBytes;
};

inline cudaError_t cudaGetLastError() { return pixelproof::sim::take_last_status(); }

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

namespace pixelproof::sim {

inline thread_local char in_shared_segment;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
            cudaStream_t stream, const Arguments&... arguments) {
  struct Call {
    void (*kernel)(Parameters...);
    std::tuple<Parameters...> arguments;
  };
  const auto run_thread = [](const void* erased) {
    const Call& call = *static_cast<const Call*>(erased);
    std::apply(call.kernel, call.arguments);
  };
  enqueue({grid, block, shared_bytes, std::make_shared<Call>(Call{kernel, {arguments...}}), sizeof(Call),
           run_thread, []() -> const void* { return &in_shared_segment; }},
          stream);
}

}  // namespace pixelproof::sim
