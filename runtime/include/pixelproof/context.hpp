#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <pixelproof/runtime.hpp>

namespace pixelproof {

/// What a variant may use during one call: the caller's stream, and memory that lasts until its work is done.
class PIXELPROOF_API Context {
 public:
  Context(Stream stream, std::span<std::byte> callers_scratch);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] Stream stream() const { return stream_; }
  [[nodiscard]] int multiprocessors() const;
  /// The size of a caller's scratch buffer that would have held every request so far.
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// Uninitialised device memory, aligned to 16 bytes.
  template <class T>
  T* scratch(std::size_t count) {
    return static_cast<T*>(take(count * sizeof(T)));
  }

  /// A device copy of host values, which may be changed or freed as soon as this returns.
  template <class T>
  const T* upload(std::span<const T> values) {
    return static_cast<const T*>(upload_bytes(values.data(), values.size_bytes()));
  }

  void fill(void* memory, unsigned char byte, std::size_t bytes) const;

 private:
  void* take(std::size_t bytes);
  void* upload_bytes(const void* host, std::size_t bytes);

  Stream stream_;
  std::span<std::byte> callers_scratch_;
  std::size_t scratch_bytes_ = 0;
  std::vector<void*> from_pool_;
};

}  // namespace pixelproof
