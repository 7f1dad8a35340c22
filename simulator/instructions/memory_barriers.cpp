// `mbarrier`: a barrier that is a word of shared memory, and so is made of atomic updates and loads.
#include "simulator/instructions/async_copies.hpp"
#include "simulator/instructions/atomics.hpp"
#include "simulator/instructions/lanewise.hpp"

namespace pixelproof::sim {
namespace {

struct State {
  u32 pending;
  u32 expected : 31, phase : 1;
};

State state_of(u64 bits) { return std::bit_cast<State>(bits); }

template <bool drops>
constexpr Handler arrive = atomically<u64>([](Update<u64> update) {
  State state = state_of(update.old);
  state.pending -= update.operand;
  state.expected -= drops ? update.operand : 0;
  if (state.pending == 0) state = {state.expected, state.expected, state.phase ^ 1U};
  return std::bit_cast<u64>(state);
});

void decode_arrival(Decoder& decoder, bool drops) {
  if (decoder.has("expect_tx"))
    decoder.refuse("the tensor memory accelerator (TMA), for mbarrier's expect_tx");
  decoder.take("noComplete");
  decoder.site().releases = decoder.site().releases || decoder.site().strength == Site::weak;
  const Slots count = (decoder.count() == 3 ? decoder.in(2, b32) : decoder.constant(1)) + decoder.constant(0);
  emit_atomic(decoder, drops ? arrive<true> : arrive<false>, decoder.address(1, decoder.take_space()), 8,
              decoder.out(0, b64), count);
}

void decode_wait(Decoder& decoder) {
  Site& site = decoder.site();
  site.acquires = site.acquires || site.strength == Site::weak;
  site.strength = Site::strong;
  site.polls = true;
  if (decoder.count() == 4) decoder.in(3, b32);  // How long it may sleep.
  const Slots now = loaded(decoder, decoder.address(1, decoder.take_space()), 8);
  if (decoder.take("parity")) {
    decoder.emit(lanewise([](u64 bits, u32 parity) { return state_of(bits).phase != (parity & 1); }),
                 decoder.out(0, pred), now + decoder.in(2, b32));
  } else {
    decoder.emit(lanewise([](u64 bits, u64 then) { return state_of(bits).phase != state_of(then).phase; }),
                 decoder.out(0, pred), now + decoder.in(2, b64));
  }
}

void decode_barrier(Decoder& decoder) {
  decoder.take_one({"b64"});
  decoder.site().block_scope = true;
  take_ordering(decoder);
  if (const std::optional<u32> drops = decoder.take_any({"arrive", "arrive_drop"}))
    return decode_arrival(decoder, *drops != 0);
  if (decoder.take_any({"test_wait", "try_wait"})) return decode_wait(decoder);
  if (decoder.take("pending_count")) return decoder.copy(decoder.out(0, b32), {decoder.in(1, b64).front()});
  const Slots count = decoder.take_one({"init", "inval"}) == 0 ? decoder.in(1, b32) : decoder.constant(0);
  emit_store(decoder, decoder.address(0, decoder.take_space()), 8, count + count);
}

const bool memory_barriers_registered = register_opcodes({{"mbarrier", decode_barrier}});

}  // namespace

/// Without `.noinc` it adds to the pending count what its arrival takes away.
void decode_arrival_of_copies(Decoder& decoder) {
  decoder.take_one({"arrive"});
  decoder.take_one({"b64"});
  emit_landing(decoder);
  decoder.site().block_scope = decoder.site().releases = true;
  emit_atomic(decoder, arrive<false>, decoder.address(0, decoder.take_space()), 8, {},
              decoder.constant(decoder.take("noinc") ? 1 : 0, 2));
}

}  // namespace pixelproof::sim
