// Floating-point arithmetic, in every format.
#include <cmath>
#include <limits>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/instructions/reals.hpp"

namespace pixelproof::sim::floats_instructions {
namespace {

/// The narrow formats are computed in f64, which has enough bits for a second rounding to do no harm.
struct Operation {
  Handler single, twice, small = twice;
};

template <Lanes which = Lanes::all, class Function>
constexpr Operation operation(Function function) {
  return {lanewise_in<float, which>(function), lanewise_in<double, which>(function)};
}

/// An f64 NaN keeps its bits. Of several, an H100 gives the second operand's, and else the third's.
template <class T>
T unless_nan(T operand, T result) {
  return std::is_same_v<T, double> && std::isnan(operand) ? operand + operand : result;
}

constexpr Operation fused{
    lanewise([](float a, float b, float c) { return std::fma(a, b, c); }),
    lanewise([](double a, double b, double c) { return unless_nan(b, unless_nan(c, std::fma(a, b, c))); }),
    each_lane([](double a, double b, double c) { return sum_rounded_to_odd(a * b, c); })};

void emit_real(Decoder& decoder, const Operation& run, Scalar type, const std::vector<Slots>& operands) {
  const RealModifiers modifiers = take_real_modifiers(decoder);
  if (is_small(type) && modifiers.rounding != Rounding::nearest) decoder.refuse();
  Slots results;
  for (unsigned element = 0; element < type.count; ++element) {
    Slots inputs;
    for (const Slots& operand : operands)
      inputs = inputs + real_input(decoder, operand, type, element, modifiers.flushes);
    if (!is_small(type))
      return emit_finished(decoder, type == f32 ? run.single : run.twice, modifiers, decoder.out(0, type),
                           inputs);
    results = results + narrowed(decoder, decoder.computed(run.small, inputs, 2), type, modifiers);
  }
  decoder.copy(decoder.out(0, type), packed(decoder, results, type.bits));
}

void emit_real(Decoder& decoder, const Operation& run, std::size_t sources) {
  const Scalar type = decoder.take_type();
  std::vector<Slots> operands;
  for (std::size_t index = 1; index <= sources; ++index) operands.push_back(decoder.in(index, type));
  emit_real(decoder, run, type, operands);
}

u64 sign_bits(Scalar type) { return type.count == 2 ? 0x80008000 : u64{1} << (type.bits - 1); }

Slots negated(Decoder& decoder, const Slots& value, Scalar type) {
  if (type == f64) return decoder.computed(lanewise([](double a) { return unless_nan(a, -a); }), value, 2);
  return decoder.computed(by_width(type, []<class T>(T a, T b) -> T { return a ^ b; }),
                          value + decoder.constant(sign_bits(type), type.words()), type.words());
}

void multiply(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  const std::vector factors{decoder.in(1, type), decoder.in(2, type)};
  if (decoder.result_is_in(decoder.draft().usage.is_fused)) {
    const Slots kept = decoder.temporary(2 * type.words());
    decoder.copy(kept, factors[0] + factors[1]);
    decoder.draft().factors[decoder.operand(0).symbol] = kept;
  }
  emit_real(decoder, operation([]<class T>(T a, T b) { return unless_nan(b, a * b); }), type, factors);
}

/// ptxas may fuse a product with the addition that takes it, unless either names a rounding mode.
void add_or_subtract(Decoder& decoder) {
  const bool subtracts = decoder.opcode() == "sub";
  const Scalar type = decoder.take_type();
  const Draft& draft = decoder.draft();
  for (const std::size_t side : {1, 2}) {
    const int symbol = decoder.operand(side).symbol;
    if (symbol >= 0 && draft.usage.is_loose_product[symbol] && !decoder.has("rn")) decoder.note_inexact();
    const auto product = draft.factors.find(symbol);
    if (product == draft.factors.end()) continue;
    const auto middle = product->second.begin() + type.words();
    std::vector<Slots> operands{
        {product->second.begin(), middle}, {middle, product->second.end()}, decoder.in(3 - side, type)};
    Slots& subtracted = operands[side == 1 ? 2 : 0];
    if (subtracts) subtracted = negated(decoder, subtracted, type);
    return emit_real(decoder, fused, type, operands);
  }
  emit_real(decoder,
            subtracts ? operation([]<class T>(T a, T b) { return unless_nan(b, a - b); })
                      : operation([]<class T>(T a, T b) { return unless_nan(b, a + b); }),
            type, {decoder.in(1, type), decoder.in(2, type)});
}

void multiply_and_add(Decoder& decoder) { emit_real(decoder, fused, 3); }

/// -0 is below +0. A NaN is passed over, unless `.NaN` says otherwise.
template <bool is_least, bool keeps_nan>
constexpr auto extreme = []<class T>(T a, T b) -> T {
  if (std::isnan(a) || std::isnan(b))
    return keeps_nan || (std::isnan(a) && std::isnan(b)) ? b + a : (std::isnan(a) ? b : a);
  return (a < b || (a == b && std::signbit(a))) == is_least ? a : b;
};

template <bool is_least>
void choose_extreme(Decoder& decoder) {
  emit_real(decoder,
            decoder.take("NaN") ? operation(extreme<is_least, true>) : operation(extreme<is_least, false>),
            2);
}

/// The hardware adds to zero, so a NaN does not keep its bits.
void negate(Decoder& decoder) {
  emit_real(decoder, operation([]<class T>(T a) -> T { return std::isnan(a) ? a + a : -a; }), 1);
}

void magnitude(Decoder& decoder) {
  emit_real(decoder, operation([]<class T>(T a) -> T { return std::isnan(a) ? a + a : std::abs(a); }), 1);
}

void copy_sign(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(by_width(type, []<class T>(T a, T b, T sign) -> T { return (a & sign) | (b & ~sign); }),
               decoder.out(0, type), decoder.sources(type) + decoder.constant(sign_bits(type), type.words()));
}

/// These get the nearest value, which is within every documented bound.
bool take_approximate(Decoder& decoder) {
  const bool is_approximate = decoder.take_any({"approx", "full"}).has_value();
  if (is_approximate) decoder.note_inexact();
  return is_approximate;
}

void divide(Decoder& decoder) {
  Operation run = operation([]<class T>(T a, T b) { return a / b; });
  // It multiplies by a reciprocal, which is flushed.
  if (decoder.has("approx"))
    run.single = lanewise(
        [](float a, float b) { return std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; });
  take_approximate(decoder);
  emit_real(decoder, run, 2);
}

/// With `.approx.ftz.f64`, only the high words count.
void emit_root_or_reciprocal(Decoder& decoder, const Operation& run) {
  if (!take_approximate(decoder) || !decoder.has("f64") || !decoder.take("ftz"))
    return emit_real(decoder, run, 1);
  const Handler high_word = lanewise([](double value) {
    const double normal = std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0, value) : value;
    return std::isnan(value) ? u64{canonical_nan} << 32 : std::bit_cast<u64>(normal) >> 32 << 32;
  });
  const Slots operand = decoder.computed(high_word, decoder.in(1, decoder.take_type()), 2);
  decoder.emit(high_word, decoder.out(0, f64), decoder.computed(run.twice, operand, 2));
}

void reciprocal(Decoder& decoder) {
  emit_root_or_reciprocal(decoder, operation([]<class T>(T a) { return 1 / a; }));
}
void root(Decoder& decoder) {
  emit_root_or_reciprocal(decoder, operation([]<class T>(T a) { return std::sqrt(a); }));
}
void reciprocal_root(Decoder& decoder) {
  emit_root_or_reciprocal(decoder, operation([]<class T>(T a) -> T { return 1 / std::sqrt(double{a}); }));
}

template <double (*function)(double)>
void transcendental(Decoder& decoder) {
  take_approximate(decoder);
  emit_real(decoder, operation<Lanes::active>([]<class T>(T a) -> T { return function(a); }), 1);
}

void classify(Decoder& decoder) {
  enum : u32 { zero = 1, subnormal = 2, normal = 4, infinite = 8, nan = 16 };
  const auto test = []<class T>(T a, Option<u32> wanted) {
    const u32 finite = a == 0 ? zero : (std::abs(a) < std::numeric_limits<T>::min() ? subnormal : normal);
    return ((std::isnan(a) ? nan : (std::isinf(a) ? infinite : finite)) & wanted.value) != 0;
  };
  constexpr std::array<u32, 6> classes{
      zero | subnormal | normal, infinite, ~nan, nan, zero | normal, subnormal};
  const Scalar type = decoder.take_type();
  decoder
      .emit(type == f32 ? lanewise_in<float>(test) : lanewise_in<double>(test), decoder.out(0, pred),
            decoder.in(1, type))
      .set(classes[decoder.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})]);
}

const bool registered = register_opcodes({
    {"add", add_or_subtract, Opcode::reals},
    {"sub", add_or_subtract, Opcode::reals},
    {"mul", multiply, Opcode::reals},
    {"mad", multiply_and_add, Opcode::reals},
    {"fma", multiply_and_add},
    {"div", divide, Opcode::reals},
    {"min", choose_extreme<true>, Opcode::reals},
    {"max", choose_extreme<false>, Opcode::reals},
    {"neg", negate, Opcode::reals},
    {"abs", magnitude, Opcode::reals},
    {"copysign", copy_sign},
    {"rcp", reciprocal},
    {"sqrt", root},
    {"rsqrt", reciprocal_root},
    {"sin", transcendental<sin>},
    {"cos", transcendental<cos>},
    {"tanh", transcendental<tanh>},
    {"lg2", transcendental<log2>},
    {"ex2", transcendental<exp2>},
    {"testp", classify},
});

}  // namespace
}  // namespace pixelproof::sim::floats_instructions
