#include "runtime/sim/memory.hpp"

#include <cstdlib>
#include <cstring>

namespace pixelproof::sim {
namespace {
constexpr std::size_t alignment = 256;  // What cudaMalloc promises.
constexpr std::size_t gap = 256;        // So that a small overrun never lands in the next allocation.
}  // namespace

void* GlobalMemory::allocate(std::size_t bytes, unsigned char poison) {
  void* memory = nullptr;
  if (bytes > SIZE_MAX - gap || posix_memalign(&memory, alignment, bytes + gap) != 0) return nullptr;
  std::memset(memory, poison, bytes);
  const Range whole(memory, bytes);
  allocations_[whole.begin] = {whole, whole};
  return memory;
}

void GlobalMemory::release(void* memory) {
  if (allocations_.erase(reinterpret_cast<std::uintptr_t>(memory)) != 0) std::free(memory);
  recent_ = {};
}

void GlobalMemory::fence(Range open_to_kernels) {
  if (const Allocation* owner = at_or_before(open_to_kernels.begin)) {
    allocations_[owner->whole.begin].open = open_to_kernels;
  }
  recent_ = {};
}

const GlobalMemory::Allocation* GlobalMemory::at_or_before(std::uintptr_t address) const {
  const auto after = allocations_.upper_bound(address);
  return after == allocations_.begin() ? nullptr : &std::prev(after)->second;
}

bool GlobalMemory::is_allocated(const void* address, std::size_t bytes) const {
  const Allocation* owner = at_or_before(reinterpret_cast<std::uintptr_t>(address));
  return owner != nullptr && owner->whole.holds(address, bytes);
}

bool GlobalMemory::look_up(const void* address, std::size_t bytes) {
  const Allocation* owner = at_or_before(reinterpret_cast<std::uintptr_t>(address));
  if (owner == nullptr || !owner->open.holds(address, bytes)) return false;
  recent_[next_recent_++ % recent_.size()] = owner->open;
  return true;
}

std::string GlobalMemory::describe(const void* address) const {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  const Allocation* owner = at_or_before(place);
  if (owner == nullptr || place - owner->whole.begin >= owner->whole.bytes + gap) {
    return "outside device memory";
  }
  return "at offset " + std::to_string(static_cast<std::intptr_t>(place - owner->open.begin)) +
         " of a buffer of " + std::to_string(owner->open.bytes) + " bytes";
}

}  // namespace pixelproof::sim
