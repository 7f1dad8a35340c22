// What the NPP adapters share.
#pragma once

#include <climits>
#include <string>

#include <npp.h>

#include <pixelproof/batch.hpp>
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/variant.hpp>

namespace pixelproof::npp {

inline VariantInfo peer(std::string name, std::string idea, std::string inputs) {
  const NppLibraryVersion* version = nppGetLibVersion();
  return {.name = std::move(name), .idea = std::move(idea), .inputs = std::move(inputs), .role = Role::peer,
          .library = "NPP " + std::to_string(version->major) + "." + std::to_string(version->minor) + "." + std::to_string(version->build)};
}

/// Positive statuses are warnings.
inline void check(NppStatus status, const char* function) {
  if (status < 0) throw Error(ErrorKind::device_failure, std::string(function) + " returned status " + std::to_string(status));
  check_cuda(cudaGetLastError(), "launch NPP's kernel");
}

inline NppStreamContext stream_context(const Context& context) {
  NppStreamContext result{};
  result.hStream = context.stream().handle;
  check_cuda(cudaGetDevice(&result.nCudaDeviceId), "find the device");
  check_cuda(cudaStreamGetFlags(result.hStream, &result.nStreamFlags), "read the stream's flags");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, result.nCudaDeviceId), "read a device attribute");
    return value;
  };
  result.nMultiProcessorCount = attribute(cudaDevAttrMultiProcessorCount);
  result.nMaxThreadsPerMultiProcessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  result.nMaxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
  result.nSharedMemPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  result.nCudaDevAttrComputeCapabilityMajor = attribute(cudaDevAttrComputeCapabilityMajor);
  result.nCudaDevAttrComputeCapabilityMinor = attribute(cudaDevAttrComputeCapabilityMinor);
  return result;
}

inline NppiSize size(const Plane& plane) { return {plane.width, plane.height}; }
inline int step(const Plane& plane) { return static_cast<int>(plane.pitch); }

/// NPP takes one image at a time, with positive 32-bit steps and offsets, and whole pixels aligned.
inline bool can_address(const Batch& batch) {
  const Plane plane = batch.host_plane(0);
  const int alignment = size_of(batch.type) * (plane.channels == 3 ? 1 : plane.channels);
  return batch.ragged == nullptr && plane.pitch > 0 && plane.pitch * plane.height <= INT_MAX &&
         batch.alignment >= alignment && plane.pitch % alignment == 0;
}

}  // namespace pixelproof::npp
