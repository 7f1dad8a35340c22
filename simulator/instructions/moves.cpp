// `mov`, and addresses between their spaces.
#include "simulator/instructions/halves.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/machine.hpp"

namespace pixelproof::sim::moves_instructions {
namespace {

Scalar part_type(Decoder& decoder, Scalar whole, const Operand& list) {
  if (list.parts.empty()) decoder.refuse();
  return {Scalar::untyped, static_cast<u8>(whole.bits / list.parts.size())};
}

void move(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  const Operand& to = decoder.operand(0);
  const Operand& from = decoder.operand(1);
  if (from.kind == Operand::list) {
    const Scalar part = part_type(decoder, type, from);
    return decoder.copy(decoder.out(to, type), packed(decoder, decoder.in(from, part), part.bits));
  }
  const Slots whole = decoder.in(from, type);
  if (to.kind != Operand::list) return decoder.copy(decoder.out(to, type), whole);
  const Scalar part = part_type(decoder, type, to);
  Slots parts;
  for (unsigned index = 0; index < to.parts.size(); ++index)
    parts = parts + element_of(decoder, whole, index, part);
  decoder.copy(decoder.out(to, part), parts);
}

void convert_address(Decoder& decoder) {
  const u64 window = window_of(decoder.take_space());
  const Scalar type = decoder.take_type();
  decoder.emit(by_words(type, []<class T>(T a, T b) -> T { return a + b; }), decoder.out(0, type),
               decoder.in(1, type) + decoder.constant(decoder.take("to") ? -window : window, type.words()));
}

void test_space(Decoder& decoder) {
  const auto is_in = [](u64 address, Option<u32> wanted) {
    const auto space = static_cast<Space>(wanted.value);
    if (address >> 48 << 48 != window_of(space)) return false;
    if (window_of(space) != 0) return true;
    const Region* region = machine().memory.near(address);
    return (region != nullptr && region->kind == Region::Kind::constant) == (space == Space::constant);
  };
  decoder.emit(each_lane(is_in), decoder.out(0, pred), decoder.in(1, b64))
      .set(static_cast<u32>(decoder.take_space()));
}

/// These change only how fast a kernel is.
void hint(Decoder& decoder) { decoder.ignore_rest(); }

void make_cache_policy(Decoder& decoder) {
  decoder.copy(decoder.out(0, b64), decoder.constant(0, 2));
  decoder.ignore_rest();
}

const bool registered = register_opcodes({
    {"mov", move},
    {"cvta", convert_address},
    {"isspacep", test_space},
    {"prefetch", hint},
    {"prefetchu", hint},
    {"applypriority", hint},
    {"pmevent", hint},
    {"createpolicy", make_cache_policy},
});

}  // namespace
}  // namespace pixelproof::sim::moves_instructions
