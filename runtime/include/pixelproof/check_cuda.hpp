#pragma once

#include <string>

#include <cuda_runtime.h>

#include <pixelproof/error.hpp>

namespace pixelproof {

/// Throws `Error` unless a CUDA call succeeded. `action` completes "could not ...".
inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Otherwise the next launch would report this error again.
  ErrorKind kind = ErrorKind::device_failure;
  if (status == cudaErrorMemoryAllocation || status == cudaErrorNoKernelImageForDevice)
    kind = ErrorKind::unavailable;
  if (status == cudaErrorIllegalAddress || status == cudaErrorMisalignedAddress)
    kind = ErrorKind::memory_fault;
  throw Error(kind, std::string("could not ") + action + ": " + cudaGetErrorString(status));
}

}  // namespace pixelproof
