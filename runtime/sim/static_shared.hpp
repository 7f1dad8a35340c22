#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "runtime/sim/memory.hpp"

namespace pixelproof::sim {

/// The memory of the module that a kernel came from.
struct ModuleMemory {
  /// Finds the module whose thread-local segment, on this host thread, holds the address.
  static ModuleMemory around(const void* thread_local_address);

  Range shared;  ///< Every `__shared__` variable.
  Range image;   ///< Constants, and `__device__` and `__constant__` variables.
};

/// One block's copy of the `__shared__` variables. All blocks see them at one address, so a block's pages are
/// swapped in while it runs. Only the pages that it touches are kept.
class StaticShared {
 public:
  StaticShared(Range segment, unsigned char poison);

  /// Call before each access: a page is poisoned when the block first touches it.
  void touch(const void* address, std::size_t bytes);
  void swap_out();
  void swap_in();

 private:
  static constexpr std::size_t page_bytes = 512;
  struct Page {
    std::byte* home;
    std::size_t bytes;
    std::array<std::byte, page_bytes> saved;
  };

  Range segment_;
  unsigned char poison_;
  std::vector<bool> touched_;
  std::vector<Page> pages_;
};

}  // namespace pixelproof::sim
