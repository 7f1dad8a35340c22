// What the simulator can say about how kernels used memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pixelproof {

struct TracedAccess {
  std::string who;  ///< The thread, and what it did.
  const void* code;
};

/// Two accesses to one byte that nothing orders, at least one of them a plain store.
struct Collision {
  TracedAccess first, second;
};

struct Trace {
  std::vector<Collision> collisions;  ///< One for each pair of places in the code.
  std::uint64_t atomics_on_busiest_address = 0;
};

}  // namespace pixelproof
