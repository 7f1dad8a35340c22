// Barriers, and instructions that several lanes of a warp run together. Those may wait at different places in
// the code, so operands and results pass through the warp's exchange rows.
#include "simulator/instructions/lanewise.hpp"
#include "simulator/machine.hpp"
#include "simulator/schedule/block.hpp"

namespace pixelproof::sim::collectives_instructions {
namespace {

/// Calls `visit(members)` for each group of lanes that met. Input 0 is their mask.
template <class Visit>
void for_each_team(const Step& step, Visit visit) {
  for (Mask left = step.lanes; left != 0;) {
    const Mask members = (step.in(0)[first_lane(left)] | 1U << first_lane(left)) & left;
    visit(members);
    left &= ~members;
  }
  if (step.lanes == step.warp->alive()) step.warp->order.exchange();
}

/// The mask is the statement's last operand.
void emit_collective(Decoder& decoder, Handler run, const Slots& to, const Slots& operands, u32 option = 0,
                     bool is_pure = true) {
  decoder.take_one({"sync"});
  const Slots inputs = Decoder::exchange(members_row, 1 + operands.size());
  const Slots results = Decoder::exchange(first_result_row, to.size());
  decoder.copy(inputs, decoder.in(decoder.count() - 1, b32) + operands);
  decoder.emit_effect(run, results, inputs, Flow::members).set(option).is_pure = is_pure;
  if (!to.empty()) decoder.copy(to, results);
}

/// `d` or `d|p`.
Slots result_and_predicate(Decoder& decoder) {
  Slots to = decoder.out(0, b32);
  return to.size() == 1 ? to + decoder.temporary() : to;
}

enum Shuffle : u8 { up, down, butterfly, by_index };

/// What is read from a lane that takes no part is undefined.
void shuffle(const Step& step) {
  step.require_defined(2, 2, "a lane to shuffle from");
  const Row& values = step.in(1);
  const Taint taint = step.taint(1);
  const Row deltas = taint.lanes != 0 ? step.delta(1) : Row{};
  const u32 mode = step.instruction->option;
  Row results{};
  Row result_deltas{};
  Row in_range{};
  u32 origin = taint.origin;
  for_each_team(step, [&](Mask members) {
    for (const unsigned lane : LanesOf(members)) {
      const int self = static_cast<int>(lane);
      const int by = static_cast<int>(step.in(2)[lane] & 31);
      const int segment = static_cast<int>(step.in(3)[lane] >> 8 & 31);
      const int limit = (self & segment) | (static_cast<int>(step.in(3)[lane] & 31) & ~segment);
      const int wanted =
          std::array{self - by, self + by, self ^ by, (self & segment) | (by & ~segment)}[mode];
      const bool is_valid = mode == up ? wanted >= limit : wanted <= limit;
      const int source = is_valid ? wanted : self;
      const bool is_there = (members >> source & 1) != 0;
      in_range[lane] = -static_cast<u32>(is_valid);
      results[lane] = is_there ? values[source] : 0;
      result_deltas[lane] = is_there ? deltas[source] : machine().schedule.poison * 0x01010101U | 0x40000001;
      if (!is_there && origin == 0)
        origin = machine().new_origin(step, lane, [&] {
          return "shuffles it from lane " + std::to_string(source) + ", which takes no part";
        });
    }
  });
  step.put(0, results, result_deltas, origin);
  step.put(1, in_range);
}

void decode_shuffle(Decoder& decoder) {
  decoder.take_one({"b32"});
  const Slots operands = decoder.in(1, b32) + decoder.in(2, b32) + decoder.in(3, b32);
  emit_collective(decoder, shuffle, result_and_predicate(decoder), operands,
                  decoder.take_one({"up", "down", "bfly", "idx"}), false);
}

/// `Function(step, members)` gives the word that all those lanes get.
template <class Function>
constexpr Handler agreed(Function /*function*/) {
  return [](const Step& step) {
    Row results{};
    for_each_team(step, [&](Mask members) { blend(results, broadcast(Function{}(step, members)), members); });
    step.out(0, results);
  };
}

void decode_vote(Decoder& decoder) {
  constexpr Handler vote = agreed([](const Step& step, Mask members) {
    const Mask ayes = nonzero_lanes(step.in(1)) & members;
    const std::array holds{ayes == members, ayes != 0, ayes == members || ayes == 0};
    return step.instruction->option < holds.size() ? -static_cast<u32>(holds[step.instruction->option])
                                                   : ayes;
  });
  emit_collective(decoder, vote, decoder.out(0, decoder.take_type()), decoder.in(1, pred),
                  decoder.take_one({"all", "any", "uni", "ballot"}));
}

void decode_reduction(Decoder& decoder) {
  constexpr u32 by_sign = 8;
  constexpr Handler reduce = agreed([](const Step& step, Mask members) {
    const u32 bias = step.instruction->option >= by_sign ? 1U << 31 : 0;
    u32 total = step.in(1)[first_lane(members)];
    for (const unsigned lane : LanesOf(members & (members - 1))) {
      const u32 value = step.in(1)[lane];
      const bool is_less = (value ^ bias) < (total ^ bias);
      total = std::array{
          total + value, is_less ? value : total, is_less ? total : value,
          total & value, total | value,           total ^ value}[step.instruction->option % by_sign];
    }
    return total;
  });
  const Scalar type = decoder.take_type();
  if (!type.is_integer()) decoder.refuse();
  const u32 operation = decoder.take_one({"add", "min", "max", "and", "or", "xor"});
  emit_collective(decoder, reduce, decoder.out(0, type), decoder.in(1, type),
                  operation + (type.is_signed() ? by_sign : 0));
}

void match(const Step& step) {
  Row matches{};
  Row all_agree{};
  for_each_team(step, [&](Mask members) {
    for (const unsigned lane : LanesOf(members)) {
      const Mask equal = members & lanes_equal_to(step.in(1), step.in(1)[lane]) &
                         lanes_equal_to(step.in(2), step.in(2)[lane]);
      all_agree[lane] = -static_cast<u32>(equal == members);
      matches[lane] = step.instruction->option == 0 ? equal : equal & all_agree[lane];
    }
  });
  step.out(0, matches);
  step.out(1, all_agree);
}

void decode_match(Decoder& decoder) {
  Slots value = decoder.in(1, decoder.take_type());
  value.resize(2, decoder.constant(0).front());
  emit_collective(decoder, match, result_and_predicate(decoder), value, decoder.take_one({"any", "all"}));
}

void decode_election(Decoder& decoder) {
  constexpr Handler elect = [](const Step& step) {
    Row leaders{};
    Row is_leader{};
    for_each_team(step, [&](Mask members) {
      blend(leaders, broadcast(first_lane(members)), members);
      is_leader[first_lane(members)] = all_lanes;
    });
    step.out(0, leaders);
    step.out(1, is_leader);
  };
  emit_collective(decoder, elect, result_and_predicate(decoder), {});
}

void decode_active_mask(Decoder& decoder) {
  decoder.emit([](const Step& step) { step.out(0, broadcast(step.lanes)); },
               decoder.out(0, decoder.take_type()), {});
}

void meet(const Step& step) {
  for_each_team(step, [&](Mask members) { step.warp->order.meet(members, members == step.warp->alive()); });
}

void decode_barrier(Decoder& decoder) {
  if (decoder.has("cluster")) decoder.refuse("thread block clusters");
  if (decoder.take("warp")) return emit_collective(decoder, meet, {}, {}, 0, false);
  decoder.take("cta");
  const bool reduces = decoder.take("red");
  const u32 mode = reduces ? BarrierForm::count + decoder.take_one({"popc", "and", "or"})
                           : decoder.take_one({"sync", "arrive"});
  const std::size_t first = reduces ? 1 : 0;
  const bool has_count = decoder.count() == (reduces ? 4 : 2);
  const Slots inputs = Decoder::exchange(members_row, 3);
  decoder.copy(inputs, decoder.in(first, b32) +
                           (has_count ? decoder.in(first + 1, b32) : decoder.constant(0)) +
                           (reduces ? decoder.in(decoder.count() - 1, pred) : decoder.constant(0)));
  const Slots result = Decoder::exchange(first_result_row, first);
  decoder.emit_effect(nullptr, result, inputs, Flow::barrier)
      .set(BarrierForm{static_cast<BarrierForm::Mode>(mode),
                       decoder.take("aligned") || decoder.opcode() == "bar"});
  if (reduces) decoder.copy(decoder.out(0, decoder.take_type()), result);
}

const bool registered = register_opcodes({
    {"shfl", decode_shuffle},
    {"vote", decode_vote},
    {"redux", decode_reduction},
    {"match", decode_match},
    {"elect", decode_election},
    {"activemask", decode_active_mask},
    {"bar", decode_barrier},
    {"barrier", decode_barrier},
});

}  // namespace
}  // namespace pixelproof::sim::collectives_instructions
