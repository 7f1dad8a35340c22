#include <pixelproof/runtime.hpp>

#include "runtime/device.hpp"

namespace pixelproof {
namespace {

void check_range(std::size_t offset, std::size_t bytes, std::size_t size) {
  if (offset > size || bytes > size - offset) {
    throw Error(ErrorKind::invalid_argument, "a copy of " + std::to_string(bytes) + " bytes at offset " +
                                                 std::to_string(offset) + " does not fit a buffer of " +
                                                 std::to_string(size));
  }
}

}  // namespace

Buffer::Buffer(std::size_t bytes, Stream stream)
    : memory_(static_cast<std::byte*>(device(stream.backend).allocate(bytes, stream.handle)),
              Release{stream.backend, stream.handle}),
      size_(bytes),
      stream_(stream) {}

void Buffer::Release::operator()(std::byte* memory) const noexcept {
  release_quietly([&] { device(backend).release(memory, stream); });
}

void Buffer::upload(const void* host, std::size_t bytes, std::size_t offset) {
  check_range(offset, bytes, size_);
  if (bytes == 0) return;
  device(stream_.backend).upload(data() + offset, host, bytes, stream_.handle);
  synchronize(stream_);
}

void Buffer::download(void* host, std::size_t bytes, std::size_t offset) const {
  check_range(offset, bytes, size_);
  if (bytes != 0) device(stream_.backend).download(host, data() + offset, bytes, stream_.handle);
}

}  // namespace pixelproof
