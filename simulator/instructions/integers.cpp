// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "simulator/instructions/halves.hpp"
#include "simulator/instructions/packing.hpp"

namespace pixelproof::sim::integers_instructions {
namespace {

template <class T>
using Twice = std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, s64, u64>,
                                 std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>>;

constexpr auto sum = []<class T>(T a, T b) -> T { return a + b; };
constexpr auto difference = []<class T>(T a, T b) -> T { return a - b; };
constexpr auto low_product = []<class T>(T a, T b) -> T { return a * b; };

s32 saturated(s64 value) {
  return std::clamp<s64>(value, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max());
}

/// d = run(a, ...), with operands extended to their words, and each half of a pair on its own.
void emit_extended(Decoder& decoder, Handler run, Scalar type) {
  Slots results;
  for (unsigned half = 0; half < type.count; ++half) {
    Slots inputs;
    for (std::size_t index = 1; index < decoder.count(); ++index) {
      inputs = inputs + (type.count == 1 ? decoder.extended(index, type)
                                         : element_of(decoder, decoder.in(index, type), half, type));
    }
    if (type.count == 1) return void(decoder.emit(run, decoder.out(0, type), inputs));
    results = results + decoder.computed(run, inputs);
  }
  decoder.copy(decoder.out(0, type), packed(decoder, results, type.bits));
}

/// Hardware keeps one flag, and subtracts by adding the complement: a clear flag is a borrow.
void emit_carried(Decoder& decoder, Scalar type, const Slots& a, const Slots& b, bool subtracts,
                  bool takes_carry) {
  const auto add = []<class T>(T x, T y, u32 carry, Option<u32> negate) {
    const T other = negate.value != 0 ? ~y : y;
    const T total = x + other + (carry & 1);
    return std::pair<T, u32>(total, ((x & other) | ((x | other) & ~total)) >> (8 * sizeof(T) - 1));
  };
  const Slots carry = takes_carry ? decoder.carry() : decoder.constant(subtracts ? 1 : 0);
  decoder
      .emit(by_width(type, add),
            decoder.out(0, type) + (decoder.take("cc") ? decoder.carry() : decoder.temporary()),
            a + b + carry)
      .set(u32{subtracts});
}

void add_or_subtract(Decoder& decoder) {
  const bool subtracts = decoder.opcode().starts_with("sub");
  const bool takes_carry = decoder.opcode().ends_with('c');
  const Scalar type = decoder.take_type();
  if (takes_carry || decoder.has("cc"))
    return emit_carried(decoder, type, decoder.in(1, type), decoder.in(2, type), subtracts, takes_carry);
  Handler run = subtracts ? by_words(type, difference) : by_words(type, sum);
  if (type.count == 2) return emit_extended(decoder, run, type);
  if (decoder.take("sat")) {
    run = subtracts ? lanewise([](s32 a, s32 b) { return saturated(s64{a} - b); })
                    : lanewise([](s32 a, s32 b) { return saturated(s64{a} + b); });
  }
  decoder.emit(run, decoder.out(0, type), decoder.sources(type));
}

/// Bits 0 to 31, or 16 to 47, of the product of 24-bit numbers.
Handler product_of_24_bits(Scalar type, bool high) {
  const auto low_bits = []<class T>(T a, T b) -> T { return (T(a << 8) >> 8) * (T(b << 8) >> 8); };
  const auto high_bits = []<class T>(T a, T b) -> T {
    return Twice<T>{T(a << 8) >> 8} * (T(b << 8) >> 8) >> 16;
  };
  if (type.is_signed()) return high ? lanewise_in<s32>(high_bits) : lanewise_in<s32>(low_bits);
  return high ? lanewise_in<u32>(high_bits) : lanewise_in<u32>(low_bits);
}

enum Half : u32 { low, high, wide };

Handler product(Scalar type, u32 half) {
  const auto whole = []<class T>(T a, T b) { return Twice<T>{a} * b; };
  const auto upper = []<class T>(T a, T b) -> T { return Twice<T>{a} * b >> 8 * sizeof(T); };
  if (half == low || (half == wide && type.bits == 16)) return by_words(type, low_product);
  if (half == wide) return type.is_signed() ? lanewise_in<s32>(whole) : lanewise_in<u32>(whole);
  return type.bits == 16 ? lanewise([](u32 a, u32 b) { return a * b >> 16; })
                         : by_width_and_sign(type, upper);
}

void multiply(Decoder& decoder) {
  const u32 half = decoder.take_one({"lo", "hi", "wide"});
  const Scalar type = decoder.take_type();
  const Scalar result{type.kind, static_cast<u8>(half == wide ? 2 * type.bits : type.bits)};
  const bool is_24_bits = decoder.opcode().ends_with("24");
  const bool takes_carry = decoder.opcode() == "madc";
  const Handler run = is_24_bits ? product_of_24_bits(type, half == high) : product(type, half);
  const Slots factors = half == low ? decoder.in(1, type) + decoder.in(2, type)
                                    : decoder.extended(1, type) + decoder.extended(2, type);
  if (decoder.opcode().starts_with("mul")) return void(decoder.emit(run, decoder.out(0, result), factors));
  const Slots addend = decoder.in(3, result);
  if (takes_carry || decoder.has("cc"))
    return emit_carried(decoder, type, decoder.computed(run, factors, type.words()), addend, false,
                        takes_carry);
  if (half == low && !is_24_bits) {
    decoder.emit(by_words(type, []<class T>(T a, T b, T c) -> T { return a * b + c; }), decoder.out(0, type),
                 factors + addend);
    return;
  }
  const Handler add = decoder.take("sat") ? lanewise([](s32 a, s32 b) { return saturated(s64{a} + b); })
                                          : by_words(result, sum);
  decoder.emit(add, decoder.out(0, result), decoder.computed(run, factors, result.words()) + addend);
}

/// PTX leaves division by zero open. An H100 gives all ones.
void divide(Decoder& decoder) {
  const auto quotient = []<class T>(T a, T b) -> T {
    if (b == 0) return ~T{0};
    if constexpr (sizeof(T) == 4) {  // Exact, and unlike an integer division it vectorises.
      if (std::is_signed_v<T> && b == T(-1)) return -a;
      return static_cast<T>(static_cast<double>(a) / static_cast<double>(b));
    }
    return std::is_signed_v<T> && b == T(-1) ? -a : a / b;
  };
  const auto remainder = []<class T>(T a, T b) -> T {
    return b == 0 ? ~T{0} : a - b * decltype(quotient){}(a, b);
  };
  const Scalar type = decoder.take_type();
  emit_extended(
      decoder,
      decoder.opcode() == "div" ? by_width_and_sign(type, quotient) : by_width_and_sign(type, remainder),
      type);
}

void choose_extreme(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  const bool is_least = decoder.opcode() == "min";
  Handler run = is_least ? by_width_and_sign(type, []<class T>(T a, T b) { return a < b ? a : b; })
                         : by_width_and_sign(type, []<class T>(T a, T b) { return a > b ? a : b; });
  if (decoder.take("relu")) {
    run = is_least ? lanewise([](s32 a, s32 b) { return std::max(std::min(a, b), 0); })
                   : lanewise([](s32 a, s32 b) { return std::max({a, b, 0}); });
  }
  emit_extended(decoder, run, type);
}

template <class Function>
void signed_operation(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  emit_extended(decoder, by_width_and_sign(type, Function{}), type);
}

constexpr auto negative = []<class T>(T a) -> T { return -a; };
constexpr auto magnitude = []<class T>(T a) -> T { return a > 0 ? a : -a; };
constexpr auto add_distance = []<class T>(T a, T b, T c) -> T { return c + (a < b ? b - a : a - b); };

template <class A, class B>
constexpr auto dot_product = [](u32 a, u32 b, u32 c, Option<u32> skipped_bits) {
  for (unsigned term = 0; term < 4 / sizeof(A); ++term)
    c += static_cast<A>(a >> 8 * sizeof(A) * term) * static_cast<B>(b >> skipped_bits.value >> 8 * term);
  return c;
};

template <class Unsigned>
Handler dot_handler(bool a_is_signed, bool b_is_signed) {
  using Signed = std::make_signed_t<Unsigned>;
  if (a_is_signed) return b_is_signed ? lanewise(dot_product<Signed, s8>) : lanewise(dot_product<Signed, u8>);
  return b_is_signed ? lanewise(dot_product<Unsigned, s8>) : lanewise(dot_product<Unsigned, u8>);
}

void dot(Decoder& decoder) {
  const bool a_is_signed = decoder.take_type().is_signed();
  const bool b_is_signed = decoder.take_type().is_signed();
  const bool has_halves = decoder.opcode() == "dp2a";
  decoder
      .emit((has_halves ? dot_handler<u16> : dot_handler<u8>)(a_is_signed, b_is_signed), decoder.out(0, b32),
            decoder.sources(b32))
      .set(has_halves ? 16 * decoder.take_one({"lo", "hi"}) : 0);
}

const bool registered = register_opcodes({
    {"add", add_or_subtract, Opcode::integers},
    {"addc", add_or_subtract},
    {"sub", add_or_subtract, Opcode::integers},
    {"subc", add_or_subtract},
    {"mul", multiply, Opcode::integers},
    {"mad", multiply, Opcode::integers},
    {"madc", multiply},
    {"mul24", multiply},
    {"mad24", multiply},
    {"div", divide, Opcode::integers},
    {"rem", divide},
    {"min", choose_extreme, Opcode::integers},
    {"max", choose_extreme, Opcode::integers},
    {"neg", signed_operation<decltype(negative)>, Opcode::integers},
    {"abs", signed_operation<decltype(magnitude)>, Opcode::integers},
    {"sad", signed_operation<decltype(add_distance)>},
    {"dp4a", dot},
    {"dp2a", dot},
});

}  // namespace
}  // namespace pixelproof::sim::integers_instructions
