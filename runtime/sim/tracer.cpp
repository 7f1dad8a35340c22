#include "runtime/sim/tracer.hpp"

#include <algorithm>

namespace pixelproof::sim {
namespace {

bool is_ordered(const Tracer::Event& one, const Tracer::Event& other) {
  if (one.launch != other.launch) return one.stream == other.stream;
  if (one.block.x != other.block.x || one.block.y != other.block.y || one.block.z != other.block.z)
    return false;
  const bool met_in_warp = one.thread / 32 == other.thread / 32 && one.warp_meetings != other.warp_meetings;
  return one.thread == other.thread || one.barriers != other.barriers || met_in_warp;
}

TracedAccess describe(const Tracer::Event& event, bool other_stream) {
  const char* action =
      event.kind == Access::read ? "loads" : (event.kind == Access::write ? "stores" : "updates atomically");
  return {"thread " + std::to_string(event.thread) + " of block " + std::to_string(event.block.x) +
              (other_stream ? ", on another stream, " : " ") + action,
          event.code};
}

}  // namespace

void Tracer::check(const std::optional<Event>& earlier, const Event& later) {
  if (!earlier || (earlier->kind != Access::write && later.kind != Access::write) ||
      is_ordered(*earlier, later))
    return;
  const auto same_places = [&](const Collision& known) {
    return std::minmax(known.first.code, known.second.code) == std::minmax(earlier->code, later.code);
  };
  if (std::ranges::none_of(trace_.collisions, same_places))
    trace_.collisions.push_back(
        {describe(*earlier, false), describe(later, earlier->stream != later.stream)});
}

void Tracer::record(const Event& event, std::uint64_t owner, const void* address, std::size_t bytes) {
  for (std::size_t byte = 0; byte < bytes; ++byte) {
    History& history = bytes_[{owner, reinterpret_cast<std::uintptr_t>(address) + byte}];
    check(history.store, event);
    check(history.load, event);
    (event.kind == Access::read ? history.load : history.store) = event;
    if (event.kind == Access::atomic)
      trace_.atomics_on_busiest_address = std::max(trace_.atomics_on_busiest_address, ++history.atomics);
  }
}

void Tracer::forget(const void* address, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  bytes_.erase(bytes_.lower_bound({0, first}), bytes_.lower_bound({0, first + bytes}));
}

}  // namespace pixelproof::sim
