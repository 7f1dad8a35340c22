// `cp.async` reads at once, and writes as late as it may. Until then its destination counts as unwritten.
#include "simulator/instructions/async_copies.hpp"

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/loads.hpp"
#include "simulator/machine.hpp"
#include "simulator/memory/transfer.hpp"

namespace pixelproof::sim {
namespace {

/// Input 2 says how many bytes to read; zeros follow them.
template <unsigned bytes>
void load_prefix(const Step& step) {
  Addresses addresses = addresses_of(step);
  Words<bytes> words{};
  Step part = step;
  part.lanes = step.lanes & lanes_equal_to(step.in(2), bytes);
  for_each_reach(part, Space::global, addresses, bytes,
                 [&](const Reach& reach) { read_words(step, reach, words); });
  part.lanes ^= step.lanes;
  for (unsigned byte = 0; byte < bytes && (part.lanes &= ~lanes_equal_to(step.in(2), byte)) != 0; ++byte) {
    Words<1> one{};
    for_each_reach(part, Space::global, addresses, 1,
                   [&](const Reach& reach) { read_words(step, reach, one); });
    for (const unsigned lane : LanesOf(part.lanes)) {
      words.values[byte / 4][lane] |= one.values[0][lane] << byte % 4 * 8;
      words.deltas[byte / 4][lane] |= one.deltas[0][lane] << byte % 4 * 8;
    }
    ++addresses.offset;
    words.origin = std::max(words.origin, one.origin);
  }
  put_words(step, words);
}

template <unsigned bytes>
void start_copy(const Step& step) {
  Words<bytes> in_flight;
  in_flight.values.fill(broadcast(machine().schedule.poison * 0x01010101U));
  in_flight.deltas.fill(broadcast(all_lanes));
  in_flight.origin = machine().new_origin(step, first_lane(step.lanes),
                                          [] { return "copies it, and has not waited for the copy"; });
  for_each_reach(step, Space::shared, addresses_of(step), bytes, [&](const Reach& reach) {
    step.warp->copies.push_back({&step.site(), reach, step.warp->copy_groups, input_words<16>(step, 2)});
    write_words(step, step.site(), reach, in_flight);
  });
}

template <unsigned bytes>
void write_prefix(const Step& step, const PendingCopy& copy, const Reach& reach) {
  Words<bytes> words;
  std::copy_n(copy.words.values.begin(), words.count, words.values.begin());
  std::copy_n(copy.words.deltas.begin(), words.count, words.deltas.begin());
  words.origin = copy.words.origin;
  write_words(step, *copy.site, reach, words);
}

void commit(const Step& step) {
  for (const unsigned lane : LanesOf(step.lanes)) ++step.warp->copy_groups[lane];
}

/// Lands all but the `option` newest groups, of which the one that is not yet committed is the first.
void wait_for_groups(const Step& step) {
  for (PendingCopy& copy : step.warp->copies) {
    Reach landing = copy.to;
    landing.lanes = 0;
    for (const unsigned lane : LanesOf(copy.to.lanes & step.lanes))
      landing.lanes |=
          (step.warp->copy_groups[lane] - copy.groups[lane] + 1 > step.instruction->option ? 1U : 0U) << lane;
    copy.to.lanes ^= landing.lanes;
    if (landing.lanes != 0)
      (landing.bytes == 4 ? write_prefix<4> : (landing.bytes == 8 ? write_prefix<8> : write_prefix<16>))(
          step, copy, landing);
  }
  std::erase_if(step.warp->copies, [](const PendingCopy& copy) { return copy.to.lanes == 0; });
}

void decode_copy(Decoder& decoder) {
  const bool has_policy = decoder.has("L2::cache_hint");
  drop_cache_hints(decoder);
  if (decoder.take_space() != Space::shared || decoder.take_space() != Space::global) decoder.refuse();
  const auto bytes = static_cast<unsigned>(decoder.operand(2).value);
  if (bytes != 4 && bytes != 8 && bytes != 16) decoder.refuse();
  if (has_policy) decoder.in(decoder.count() - 1, b64);
  Slots size = decoder.constant(bytes);
  if (decoder.count() - (has_policy ? 1 : 0) == 4) {
    const Variable* declared = decoder.symbol(decoder.operand(3));
    const Handler unless_ignored = lanewise([](u32 is_ignored, u32 whole) { return whole & ~is_ignored; });
    size = declared != nullptr && declared->type == pred
               ? decoder.computed(unless_ignored, decoder.in(3, pred) + size)
               : decoder.in(3, b32);
  }
  const Address from = decoder.address(1, Space::global);
  Slots words = decoder.temporary(bytes / 4);
  decoder
      .emit_effect(bytes == 4 ? load_prefix<4> : (bytes == 8 ? load_prefix<8> : load_prefix<16>), words,
                   from.base + size)
      .offset = from.offset;
  words.resize(4, words.front());
  decoder.start_new_site();
  decoder.site().action = Site::write;
  const Address to = decoder.address(0, Space::shared);
  decoder
      .emit_effect(bytes == 4 ? start_copy<4> : (bytes == 8 ? start_copy<8> : start_copy<16>), {},
                   to.base + words)
      .offset = to.offset;
}

void decode(Decoder& decoder) {
  if (decoder.has("bulk")) decoder.refuse("the tensor memory accelerator (TMA), for cp.async.bulk");
  decoder.take_one({"async"});
  if (decoder.take("mbarrier")) return decode_arrival_of_copies(decoder);
  if (decoder.take("wait_all")) return emit_landing(decoder);
  if (decoder.take("commit_group")) {
    decoder.emit_effect(commit, {}, {});
  } else if (decoder.take("wait_group")) {
    decoder.emit_effect(wait_for_groups, {}, {}).set(static_cast<u32>(decoder.operand(0).value + 1));
  } else {
    decode_copy(decoder);
  }
}

const bool async_copies_registered = register_opcodes({{"cp", decode}});

}  // namespace

void emit_landing(Decoder& decoder) { decoder.emit_effect(wait_for_groups, {}, {}); }

}  // namespace pixelproof::sim
