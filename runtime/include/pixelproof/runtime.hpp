#pragma once

#include <cstddef>
#include <memory>

#include <pixelproof/error.hpp>

struct CUstream_st;

#ifdef __CUDACC__
#define PIXELPROOF_HOST_DEVICE __host__ __device__
#else
#define PIXELPROOF_HOST_DEVICE
#endif

namespace pixelproof {

enum class Backend { gpu, sim };

/// The GPU when there is one that works, otherwise the simulator.
PIXELPROOF_API Backend default_backend();

/// A queue of work on one back end. A `cudaStream_t` converts to it; the default is the GPU's default stream.
struct Stream {
  Stream(CUstream_st* cuda_stream = nullptr, Backend on = Backend::gpu) : handle(cuda_stream), backend(on) {}
  /// The default stream of a back end.
  Stream(Backend on) : backend(on) {}

  CUstream_st* handle = nullptr;
  Backend backend;
};

/// Waits for the stream's work, and throws if any of it failed.
PIXELPROOF_API void synchronize(Stream stream);

/// Owned device memory. The simulator accepts no other; on the GPU, any device pointer will do as well.
/// Copies have finished when they return, and follow all the work queued before them on `stream`.
class PIXELPROOF_API Buffer {
 public:
  Buffer() = default;
  Buffer(std::size_t bytes, Stream stream);

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  void upload(const void* host, std::size_t bytes, std::size_t offset = 0);
  void download(void* host, std::size_t bytes, std::size_t offset = 0) const;

 private:
  struct Release {
    Backend backend;
    CUstream_st* stream;
    void operator()(std::byte* memory) const noexcept;
  };

  std::unique_ptr<std::byte, Release> memory_;
  std::size_t size_ = 0;
  Stream stream_;
};

}  // namespace pixelproof
