#include "simulator/instructions/loads.hpp"

#include "simulator/instructions/packing.hpp"
#include "simulator/memory/address_space.hpp"
#include "simulator/memory/transfer.hpp"

namespace pixelproof::sim {
namespace {

Space space_of(const Step& step) { return static_cast<Space>(step.instruction->option); }

/// Where a lone lane's valid access to its stack lands, if nothing about it needs following. Serial code is
/// full of these.
template <unsigned bytes>
[[gnu::always_inline]] inline std::optional<u64> own_stack_offset(const Step& step) {
  const unsigned lane = step.lone_lane;
  if (lane == warp_size || !step.warp->registers.is_clean() || !step.warp->local) return std::nullopt;
  const u64 offset = step.in64(0, lane) + step.instruction->offset - first_address;
  const u32 top = step.warp->stack_top[lane];
  if (offset >= top || offset + bytes > top || offset % bytes != 0 || step.warp->local->is_defined())
    return std::nullopt;
  return u64{lane} * step.warp->local_pitch + offset;
}

/// Parameters, weights and descriptors are mostly read by all lanes at one address.
template <unsigned bytes>
bool load_for_all(const Step& step, const Addresses& addresses) {
  const unsigned lane = first_lane(step.lanes);
  if (step.lone_lane != warp_size || space_of(step) == Space::local ||
      (step.lanes & ~lanes_equal_to(addresses.low, addresses.low[lane])) != 0 ||
      (step.lanes & ~lanes_equal_to(addresses.high, addresses.high[lane])) != 0)
    return false;
  Reach reach;
  reach.bytes = bytes;
  find_reach(step, space_of(step), addresses, 1U << lane, reach);
  const Region& region = *reach.region;
  const u64 offset = reach.offsets[lane];
  if (region.kind == Region::Kind::local ||
      (!region.is_defined() && words_at<bytes>(&region.delta[offset]) != LaneWords<bytes>{}))
    return false;
  if (region.is_common()) {
    reach.offsets.fill(offset);
    reach.lanes = step.warp->order.witnesses_among(step.lanes, step.site());
    step.warp->order.access(step.site(), reach);
  }
  const LaneWords<bytes> words = words_at<bytes>(region.bytes + offset);
  for (unsigned word = 0; word < words.size(); ++word) step.put(word, broadcast(words[word]));
  return true;
}

template <unsigned bytes>
[[gnu::flatten, gnu::noinline]] void load(const Step& step) {
  const Addresses addresses = addresses_of(step);
  if (step.site().polls) step.warp->note_poll(step.site(), addresses[first_lane(step.lanes)]);
  if (load_for_all<bytes>(step, addresses)) return;
  Words<bytes> words;
  for_each_reach(step, space_of(step), addresses, bytes,
                 [&](const Reach& reach) { read_words(step, reach, words); });
  put_words(step, words);
}

template <unsigned bytes>
void load_parameter(const Step& step) {
  const LaneWords<bytes> words =
      words_at<bytes>(step.warp->block.grid.parameters.bytes + step.instruction->offset);
  for (unsigned word = 0; word < words.size(); ++word) step.out(word, broadcast(words[word]));
}

template <unsigned bytes>
[[gnu::flatten, gnu::noinline]] void store(const Step& step) {
  const Words<bytes> words = input_words<bytes>(step, 2);
  for_each_reach(step, space_of(step), addresses_of(step), bytes,
                 [&](const Reach& reach) { write_words(step, step.site(), reach, words); });
}

template <unsigned bytes>
void load_local(const Step& step) {
  const std::optional<u64> offset = own_stack_offset<bytes>(step);
  if (!offset || std::memcmp(&step.warp->local->delta[*offset], LaneWords<bytes>{}.data(), bytes) != 0)
    return load<bytes>(step);
  const LaneWords<bytes> words = words_at<bytes>(step.warp->local->bytes + *offset);
  for (unsigned word = 0; word < words.size(); ++word)
    step.row(step.instruction->slots[word])[step.lone_lane] = words[word];
}

template <unsigned bytes>
void store_local(const Step& step) {
  const std::optional<u64> offset = own_stack_offset<bytes>(step);
  if (!offset) return store<bytes>(step);
  LaneWords<bytes> words;
  for (unsigned word = 0; word < words.size(); ++word) words[word] = step.in(2 + word)[step.lone_lane];
  Region& stack = *step.warp->local;
  std::memcpy(stack.bytes + *offset, words.data(), bytes);
  std::memset(&stack.delta[*offset], 0, bytes);
}

/// Those of `ld` and `st`.
void take_modifiers(Decoder& decoder, Site::Action action) {
  Site& site = decoder.site();
  take_ordering(decoder);
  drop_cache_hints(decoder);
  decoder.take_any({"weak", "mmio"});
  const Usage& usage = decoder.draft().usage;
  const bool decides = action == Site::read && decoder.result_is_in(usage.decides_branch);
  if (decoder.take("volatile")) {
    const bool signals = decides || decoder.is_beside_fence(action == Site::read ? 1 : -1);
    site.strength = signals ? Site::volatile_signal : Site::volatile_data;
  }
  site.polls = decides && site.strength != Site::weak;
}

void decode_load(Decoder& decoder) {
  take_modifiers(decoder, Site::read);
  const Address address = decoder.address(1, decoder.take_space());
  const unsigned count = decoder.take_vector();
  const Scalar type = decoder.take_type();
  if (decoder.count() == 3) decoder.in(2, b64);  // A cache policy.
  const Slots to = decoder.out(0, type);
  if (to.size() != count * type.words()) decoder.refuse();
  if (type.bytes() >= 4 || (count == 1 && !type.is_signed()))
    return emit_load(decoder, address, count * type.bytes(), to);
  const Slots words = loaded(decoder, address, count * type.bytes());
  Slots elements;
  for (unsigned index = 0; index < count; ++index)
    elements = elements + element_of(decoder, words, index, type);
  decoder.copy(to, elements);
}

void decode_store(Decoder& decoder) {
  if (decoder.has("async") || decoder.has("bulk")) decoder.refuse();
  take_modifiers(decoder, Site::write);
  const Address address = decoder.address(0, decoder.take_space());
  const unsigned count = decoder.take_vector();
  const Scalar type = decoder.take_type();
  if (decoder.count() == 3) decoder.in(2, b64);
  emit_store(decoder, address, count * type.bytes(), packed(decoder, decoder.in(1, type), 8 * type.bytes()));
}

void emit_access(Decoder& decoder, Handler run, const Address& address, unsigned bytes, const Slots& to,
                 const Slots& from) {
  if (run == nullptr || to.size() + from.size() != (bytes + 3) / 4) decoder.refuse();
  Site& site = decoder.site();
  site.action = to.empty() ? Site::write : Site::read;
  site.bytes = bytes;
  Instruction& access =
      decoder.emit_effect(run, to, address.base + from, site.polls ? Flow::poll : Flow::next);
  access.set(static_cast<u32>(address.space)).offset = address.offset;
  if (address.space == Space::local || address.space == Space::param) access.cost = 0;
}

const bool loads_registered =
    register_opcodes({{"ld", decode_load}, {"ldu", decode_load}, {"st", decode_store}});

}  // namespace

void take_ordering(Decoder& decoder) {
  Site& site = decoder.site();
  if (const std::optional<u32> order = decoder.take_any({"relaxed", "acquire", "release", "acq_rel"})) {
    site.strength = Site::strong;
    site.acquires = (*order & 1) != 0;
    site.releases = (*order & 2) != 0;
  }
  if (const std::optional<u32> scope = decoder.take_any({"cta", "cluster", "gpu", "sys"}))
    site.block_scope = *scope < 2;
}

void drop_cache_hints(Decoder& decoder) {
  decoder.take("nc");
  decoder.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  decoder.drop_all_starting("L1::");
  decoder.drop_all_starting("L2::");
}

void emit_load(Decoder& decoder, const Address& address, unsigned bytes, const Slots& to) {
  const u64 offset = address.offset - first_address;
  const u64 parameter_bytes = decoder.draft().program.parameter_bytes;
  const Handler from_parameter = by_bytes(bytes, []<unsigned size> { return load_parameter<size>; });
  if (address.space == Space::param && address.base[0].bank == Slot::constant && from_parameter != nullptr &&
      offset < parameter_bytes && offset + bytes <= parameter_bytes) {
    decoder.emit(from_parameter, to, {}).offset = static_cast<s64>(offset);
    return;
  }
  emit_access(
      decoder,
      by_bytes(bytes,
               [&]<unsigned size> { return address.space == Space::local ? load_local<size> : load<size>; }),
      address, bytes, to, {});
}

Slots loaded(Decoder& decoder, const Address& address, unsigned bytes) {
  Slots words = decoder.temporary((bytes + 3) / 4);
  emit_load(decoder, address, bytes, words);
  return words;
}

void emit_store(Decoder& decoder, const Address& address, unsigned bytes, const Slots& from) {
  emit_access(decoder,
              by_bytes(bytes,
                       [&]<unsigned size> {
                         return address.space == Space::local ? store_local<size> : store<size>;
                       }),
              address, bytes, {}, from);
}

}  // namespace pixelproof::sim
