#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace pixelproof::sim {

struct Range {
  Range() = default;
  Range(const void* first, std::size_t size) : begin(reinterpret_cast<std::uintptr_t>(first)), bytes(size) {}

  [[nodiscard]] bool holds(const void* address, std::size_t size) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - begin;
    return offset < bytes && size <= bytes - offset;
  }

  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
};

/// The simulated device's global memory: host allocations whose bounds are known.
class GlobalMemory {
 public:
  /// Null when the host has too little memory.
  void* allocate(std::size_t bytes, unsigned char poison);
  void release(void* memory);
  void fence(Range open_to_kernels);

  [[nodiscard]] bool is_allocated(const void* address, std::size_t bytes) const;
  [[nodiscard]] bool is_open(const void* address, std::size_t bytes) {
    for (const Range& range : recent_) {
      if (range.holds(address, bytes)) return true;
    }
    return look_up(address, bytes);
  }
  /// Where a stray address lies, in words that are the same in every run.
  [[nodiscard]] std::string describe(const void* address) const;

 private:
  struct Allocation {
    Range whole, open;
  };

  bool look_up(const void* address, std::size_t bytes);
  [[nodiscard]] const Allocation* at_or_before(std::uintptr_t address) const;

  std::map<std::uintptr_t, Allocation> allocations_;
  std::array<Range, 4> recent_;
  std::size_t next_recent_ = 0;
};

}  // namespace pixelproof::sim
