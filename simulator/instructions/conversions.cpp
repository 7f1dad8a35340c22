// `cvt`.
#include <algorithm>
#include <cmath>
#include <limits>

#include "simulator/instructions/halves.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/instructions/reals.hpp"

namespace pixelproof::sim::conversions_instructions {
namespace {

s64 least_of(unsigned bits, bool is_signed) { return is_signed ? -(u64{1} << (bits - 1)) : 0; }
u64 most_of(unsigned bits, bool is_signed) { return ~u64{0} >> (64 - bits + (is_signed ? 1 : 0)); }

/// `value` is extended to its words, and stays in them.
Slots clamped(Decoder& decoder, const Slots& value, Scalar from, unsigned bits, bool is_signed) {
  const unsigned words = from.words();
  return decoder.computed(
      by_width_and_sign(from,
                        []<class T>(T x, T least, T most) { return std::min(std::max(x, least), most); }),
      value +
          decoder.constant(std::max(least_of(bits, is_signed), least_of(from.bits, from.is_signed())),
                           words) +
          decoder.constant(std::min(most_of(bits, is_signed), most_of(from.bits, from.is_signed())), words),
      words);
}

void between_integers(Decoder& decoder, Scalar to, Scalar from) {
  const bool saturates = decoder.take("sat");
  Slots value = saturates || to.bits > from.bits ? decoder.extended(1, from) : decoder.in(1, from);
  if (saturates) value = clamped(decoder, value, from, to.bits, to.is_signed());
  if (to.bits == 64 && from.bits < 64 && from.is_signed())
    return void(
        decoder.emit(lanewise([](s32 x) { return Halves{static_cast<u32>(x), static_cast<u32>(x >> 31)}; }),
                     decoder.out(0, to), value));
  value.resize(to.words(), decoder.constant(0).front());
  const Variable* declared = decoder.symbol(decoder.operand(0));
  const bool fills_register = declared != nullptr && declared->type.bits <= to.bits;
  decoder.copy(decoder.out(0, to), fills_register ? value : decoder.extend(value, to));
}

void pack_saturated(Decoder& decoder) {
  const u32 place = decoder.take_one({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const unsigned bits = 2 << place / 2;
  const Scalar from = decoder.take_type();
  if (!decoder.take("sat")) decoder.refuse();
  const auto element = [&](std::size_t index) {
    return clamped(decoder, decoder.in(index, from), from, bits, place % 2 == 1);
  };
  Slots word = packed(decoder, element(2) + element(1), bits);
  if (decoder.take("b32")) word = packed(decoder, word + decoder.in(3, b32), 2 * bits);
  decoder.copy(decoder.out(0, b32), word);
}

void integer_to_real(Decoder& decoder, Scalar to, Scalar from) {
  const RealModifiers modifiers = take_real_modifiers(decoder);
  const Slots value = decoder.extended(1, from);
  // Whole halves convert exactly, so that the host's rounding mode applies once.
  const auto to_double = []<class T>(T x) -> double {
    if constexpr (sizeof(T) == 4) return x;
    return x == 0 ? 0 : static_cast<double>(x >> 16 >> 16) * 0x1p32 + static_cast<u32>(x);
  };
  const auto to_odd_double = []<class T>(T x) {
    return sizeof(T) == 4
               ? x
               : sum_rounded_to_odd(static_cast<double>(x >> 16 >> 16) * 0x1p32, static_cast<u32>(x));
  };
  if (to == f64)
    return emit_finished(decoder, by_width_and_sign(from, to_double), modifiers, decoder.out(0, to), value);
  if (to == f32 && (from.is_signed() || from.bits < 32) && from.bits < 64)
    return emit_finished(decoder, lanewise([](s32 x) -> float { return x; }), modifiers, decoder.out(0, to),
                         value);
  const Slots exact = decoder.computed(by_width_and_sign(from, to_odd_double), value, 2);
  if (to == f32)
    return emit_finished(decoder, lanewise([](double x) -> float { return x; }), modifiers,
                         decoder.out(0, to), exact);
  decoder.copy(decoder.out(0, to), narrowed(decoder, exact, to, modifiers));
}

/// Applies `.rni` and its kin, if one is there.
Slots made_whole(Decoder& decoder, const Slots& value) {
  const auto handler = [&](auto function) {
    return value.size() == 1 ? lanewise_in<float>(function) : lanewise_in<double>(function);
  };
  const std::optional<u32> mode = decoder.take_any({"rni", "rzi", "rmi", "rpi"});
  if (!mode) return value;
  const std::array handlers{handler([]<class T>(T x) { return std::nearbyint(x); }),
                            handler([]<class T>(T x) { return std::trunc(x); }),
                            handler([]<class T>(T x) { return std::floor(x); }),
                            handler([]<class T>(T x) { return std::ceil(x); })};
  return decoder.computed(handlers[*mode], value, value.size());
}

/// The range's ends are `least` and `most`, and `beyond` is the power of two above it.
template <class Real>
constexpr auto saturate = []<class T>(Real x, T least, T most, Real beyond, T for_nan) -> T {
  const bool is_inside = x > static_cast<Real>(least) && x < beyond;
  const T inside = static_cast<T>(is_inside ? x : 0);
  return is_inside ? inside : (std::isnan(x) ? for_nan : (x >= beyond ? most : least));
};

void real_to_integer(Decoder& decoder, Scalar to, Scalar from) {
  decoder.take("sat");
  const Slots value =
      made_whole(decoder, real_input(decoder, decoder.in(1, from), from, 0, decoder.take("ftz")));
  const Scalar word = to.bits < 32 ? Scalar{Scalar::signed_integer} : to;
  const double beyond = std::ldexp(1, to.bits - (to.is_signed() ? 1 : 0));
  const u64 for_nan =
      from != f64 && to.bits != 64 ? 0 : (to.is_signed() ? least_of(to.bits, true) : u64{1} << (to.bits - 1));
  decoder.emit(
      from == f32 ? by_width_and_sign(word, saturate<float>) : by_width_and_sign(word, saturate<double>),
      decoder.out(0, to),
      value + decoder.constant(least_of(to.bits, to.is_signed()), to.words()) +
          decoder.constant(most_of(to.bits, to.is_signed()), to.words()) +
          (from == f32 ? decoder.constant(std::bit_cast<u32>(static_cast<float>(beyond)))
                       : decoder.constant(std::bit_cast<u64>(beyond), 2)) +
          decoder.constant(for_nan, to.words()));
}

/// From f64, a NaN keeps its sign and the top of its payload.
Slots with_nan_kept(Decoder& decoder, const Slots& source, const Slots& narrow_bits, Scalar to) {
  const auto keep = [](double value, u32 bits, u32 fraction_bits) -> u32 {
    const auto wide = std::bit_cast<u64>(value);
    const u32 fraction = (1U << fraction_bits) - 1;
    const u32 nan =
        (wide >> 63 << 15) | (0x7fff & ~(fraction >> 1)) | (wide >> (52 - fraction_bits) & fraction);
    return std::isnan(value) ? nan : bits;
  };
  return decoder.computed(lanewise(keep),
                          source + narrow_bits + decoder.constant(to.kind == Scalar::bfloat ? 7 : 10));
}

/// ptxas does `.rna` in integers, so a NaN is treated as an infinity is.
constexpr Handler to_tf32_away = lanewise([](u32 bits, bool stays_finite) {
  const auto is_finite = [](u32 word) { return (word & 0x7f800000) != 0x7f800000; };
  const u32 rounded = (is_finite(bits) ? bits + 0x1000 : bits) & 0xffffe000;
  return stays_finite && !is_finite(rounded) ? rounded - 0x2000 : rounded;
});

void between_reals(Decoder& decoder, Scalar to, Scalar from) {
  constexpr Handler to_double = lanewise([](float x) -> double { return x; });
  constexpr Handler to_single = lanewise([](double x) -> float { return x; });
  constexpr Handler to_single_with_payload =
      lanewise([](double x) { return std::bit_cast<u32>(static_cast<float>(x)); });
  if (to == from && decoder.modifiers_left() == 0 && to == f32)
    return decoder.copy(decoder.out(0, to), decoder.in(1, from));
  RealModifiers modifiers = take_real_modifiers(decoder);
  if (modifiers.rounding == Rounding::nearest_away && to.kind == Scalar::tf32 && !modifiers.rectifies)
    return void(decoder.emit(to_tf32_away, decoder.out(0, to),
                             decoder.in(1, from) + decoder.constant(modifiers.stays_finite ? 1 : 0)));
  // An H100 ignores `.ftz` on the way to f16.
  const bool flushes_input = modifiers.flushes && from == f32 && (to.kind != Scalar::ieee || !is_small(to));
  if (from.kind == Scalar::bfloat && to == f32 && !modifiers.flushes && !modifiers.saturates)
    return void(
        decoder.emit(lanewise([](u32 bits) { return bits << 16; }), decoder.out(0, to), decoder.in(1, from)));
  Slots results;
  for (unsigned element = 0; element < to.count; ++element) {
    // Of two operands, the first goes to the upper half.
    const std::size_t operand = from.count == to.count ? 1 : 2 - element;
    Slots value = made_whole(
        decoder, real_input(decoder, decoder.in(operand, from), from, element % from.count, flushes_input));
    if (!is_small(to)) {
      const Handler same =
          to == f32 ? lanewise([](float x) { return x; }) : lanewise([](double x) { return x; });
      if (flushes_input && to == f64) value = decoder.computed(lanewise([](float x) { return x; }), value);
      const Handler narrower = from == f64 ? to_single_with_payload : to_single;
      return emit_finished(decoder, value.size() == to.words() ? same : (to == f32 ? narrower : to_double),
                           modifiers, decoder.out(0, to), value);
    }
    if (from == f32) value = decoder.computed(to_double, value, 2);
    RealModifiers unflushed = modifiers;
    unflushed.flushes = false;
    const Slots bits = narrowed(decoder, value, to, unflushed);
    results =
        results + (from == f64 && !modifiers.saturates ? with_nan_kept(decoder, value, bits, to) : bits);
  }
  decoder.copy(decoder.out(0, to), packed(decoder, results, to.bits));
}

void convert(Decoder& decoder) {
  if (decoder.take("pack")) return pack_saturated(decoder);
  const Scalar to = decoder.take_type();
  const Scalar from = decoder.take_type();
  if (to.is_integer())
    return from.is_integer() ? between_integers(decoder, to, from) : real_to_integer(decoder, to, from);
  return from.is_integer() ? integer_to_real(decoder, to, from) : between_reals(decoder, to, from);
}

const bool registered = register_opcodes({{"cvt", convert}});

}  // namespace
}  // namespace pixelproof::sim::conversions_instructions
