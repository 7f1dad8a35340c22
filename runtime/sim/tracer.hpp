#pragma once

#include <map>

#include "runtime/sim/block.hpp"
#include "runtime/trace.hpp"

namespace pixelproof::sim {

/// Remembers the last store and load of each byte, to find accesses that collide.
class Tracer {
 public:
  /// Where an access stands among barriers and launches.
  struct Event {
    Access kind;
    const void* code;
    const void* stream;
    std::uint64_t launch;
    uint3 block;
    unsigned thread, barriers, warp_meetings;
  };

  /// `owner` tells one block's shared memory from another's; it is 0 for global memory.
  void record(const Event& event, std::uint64_t owner, const void* address, std::size_t bytes);
  /// Memory that is freed and allocated again has no past.
  void forget(const void* address, std::size_t bytes);
  [[nodiscard]] const Trace& trace() const { return trace_; }

 private:
  struct History {
    std::optional<Event> store, load;
    std::uint64_t atomics = 0;
  };

  void check(const std::optional<Event>& earlier, const Event& later);

  std::map<std::pair<std::uint64_t, std::uintptr_t>, History> bytes_;
  Trace trace_;
};

}  // namespace pixelproof::sim
