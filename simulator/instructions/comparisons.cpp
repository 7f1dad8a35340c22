// Comparing and selecting.
#include "simulator/instructions/halves.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/instructions/reals.hpp"

namespace pixelproof::sim::comparisons_instructions {
namespace {

/// A comparison is the set of outcomes for which it holds.
constexpr u32 less = 1, equal = 2, greater = 4, unordered = 8;

u32 take_comparison(Decoder& decoder) {
  if (const std::optional<u32> place = decoder.take_any({"lo", "ls", "hi", "hs"}))
    return std::array<u32, 4>{less, less | equal, greater, greater | equal}[*place];
  return 1 + decoder.take_one({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu",
                               "neu", "geu"});
}

u32 mask_of(bool holds) { return -static_cast<u32>(holds); }

/// From masks of the outcomes that occurred.
u32 any_of(u32 outcomes, u32 is_less, u32 is_equal, u32 is_greater) {
  return (is_less & mask_of(outcomes & less)) | (is_equal & mask_of(outcomes & equal)) |
         (is_greater & mask_of(outcomes & greater));
}

constexpr auto holds = []<class T>(T a, T b, Option<u32> outcomes) {
  // A set with `unordered` holds when its complement does not.
  const u32 flip = std::is_floating_point_v<T> ? mask_of(outcomes.value & unordered) : 0;
  return any_of(outcomes.value ^ flip, mask_of(a < b), mask_of(a == b), mask_of(a > b)) ^ flip;
};

constexpr auto holds_in_halves = []<class High>(u32 a_low, High a, u32 b_low, High b, Option<u32> outcomes) {
  const u32 is_less = mask_of(a < b) | (mask_of(a == b) & mask_of(a_low < b_low));
  const u32 is_equal = mask_of(a == b) & mask_of(a_low == b_low);
  return any_of(outcomes.value, is_less, is_equal, ~(is_less | is_equal));
};

template <class Word>
Handler integer_comparer(Scalar type) {
  return type.bits == 64 ? lanewise_in<Word>(holds_in_halves) : lanewise_in<Word>(holds);
}

Handler comparer(Scalar type) {
  if (type.is_integer()) return type.is_signed() ? integer_comparer<s32>(type) : integer_comparer<u32>(type);
  return type == f32 ? lanewise_in<float>(holds) : lanewise_in<double>(holds);
}

/// Fills a predicate from each element of a and b. A second predicate for one element gets the opposite.
void compare_into(Decoder& decoder, Scalar type, const Slots& predicates) {
  constexpr std::array combiners{lanewise([](u32 a, u32 b) { return a & b; }),
                                 lanewise([](u32 a, u32 b) { return a | b; }),
                                 lanewise([](u32 a, u32 b) { return a ^ b; })};
  const u32 outcomes = take_comparison(decoder);
  const std::optional<u32> combiner = decoder.take_any({"and", "or", "xor"});
  const bool flushes = decoder.take("ftz");
  // A result may be the register that it is combined with.
  const Slots results = combiner ? decoder.temporary(predicates.size()) : predicates;
  for (unsigned place = 0; place < results.size(); ++place) {
    const auto input = [&](std::size_t index) {
      return type.is_integer()
                 ? decoder.extended(index, type)
                 : real_input(decoder, decoder.in(index, type), type, place % type.count, flushes);
    };
    decoder.emit(comparer(type), {results[place]}, input(1) + input(2))
        .set(place < type.count ? outcomes : ~outcomes);
    if (combiner)
      decoder.emit(combiners[*combiner], {results[place]}, Slots{results[place]} + decoder.in(3, pred));
  }
  if (combiner) decoder.copy(predicates, results);
}

void set_predicate(Decoder& decoder) { compare_into(decoder, decoder.take_type(), decoder.out(0, pred)); }

void set_value(Decoder& decoder) {
  const Scalar to = decoder.take_type();
  const Scalar from = decoder.take_type();
  const Slots predicates = decoder.temporary(from.count);
  compare_into(decoder, from, predicates);
  u32 truth = to == f32 ? std::bit_cast<u32>(1.0F) : ~0U;
  if (to.is_real() && to != f32) truth = narrow(1, to.kind) * 0x10001;
  decoder.emit(lanewise([](u32 a, u32 b) { return a & b; }), decoder.out(0, to),
               packed(decoder, predicates, 16) + decoder.constant(truth));
}

Handler selector(Scalar type) {
  return type.bits == 64
             ? lanewise([](Halves a, Halves b, u32 first) { return b ^ ((a ^ b) & Halves{first, first}); })
             : lanewise([](u32 a, u32 b, u32 first) { return b ^ ((a ^ b) & first); });
}

void select_by_predicate(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(selector(type), decoder.out(0, type),
               decoder.in(1, type) + decoder.in(2, type) + decoder.in(3, pred));
}

void select_by_sign(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  const Scalar tested = decoder.take_type();
  const Slots value = tested == f32 ? real_input(decoder, decoder.in(3, f32), f32, 0, decoder.take("ftz"))
                                    : decoder.in(3, tested);
  const Slots first = decoder.temporary();
  decoder.emit(comparer(tested), first, value + decoder.constant(0)).set(u32{equal | greater});
  decoder.emit(selector(type), decoder.out(0, type), decoder.in(1, type) + decoder.in(2, type) + first);
}

const bool registered = register_opcodes({
    {"setp", set_predicate},
    {"set", set_value},
    {"selp", select_by_predicate},
    {"slct", select_by_sign},
});

}  // namespace
}  // namespace pixelproof::sim::comparisons_instructions
