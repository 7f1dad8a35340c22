// The tensor cores' arithmetic.
#include <cmath>

#include "simulator/instructions/fragments.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/instructions/reals.hpp"
#include "simulator/schedule/warp.hpp"

namespace pixelproof::sim {
namespace {

struct Form {
  u32 m : 6, n : 6, log_k : 4, log_bits : 3, a_kind : 4, b_kind : 4, saturates : 1, counts_differences : 1,
      unused : 3;

  [[nodiscard]] Fragment fragment(Fragment::Role role) const {
    return {role, {m, n, 1U << log_k}, 1U << log_bits};
  }
};

constexpr unsigned most_cells = 16 * 256;

template <class T>
T value_of(u64 bits, unsigned width, Scalar::Kind kind) {
  if constexpr (std::is_integral_v<T>) {
    const u32 top = static_cast<u32>(bits) << (32 - width);
    return kind == Scalar::signed_integer ? static_cast<s32>(top) >> (32 - width) : top >> (32 - width);
  } else {
    if (width == 64) return std::bit_cast<double>(bits);
    if (kind == Scalar::tf32) return std::bit_cast<float>(static_cast<u32>(bits) & 0xffffe000);
    return widen(bits & ((1U << width) - 1), kind);
  }
}

/// Into rows of k: A as it is, and B transposed.
template <class T>
void unpack(const Step& step, unsigned first, const Fragment& fragment, Scalar::Kind kind, T* cells) {
  const unsigned run = std::max(32 / fragment.bits, 1U);
  for (unsigned element = 0; element < fragment.elements(); element += run) {
    const unsigned word = first + element * fragment.bits / 32;
    const auto [row, column] = fragment.cell(0, element);
    T* tile = cells + (fragment.role == Fragment::a ? row * fragment.shape.k + column
                                                    : column * fragment.shape.k + row);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const u64 bits = fragment.bits == 64 ? step.in64(word, lane) : step.in(word)[lane];
      T* own = tile + lane / 4 * fragment.shape.k + lane % 4 * run;
      for (unsigned part = 0; part < run; ++part)
        own[part] = value_of<T>(bits >> part * fragment.bits, fragment.bits, kind);
    }
  }
}

s32 accumulate(s32 start, const s16* a, const s16* b, unsigned count, Form form) {
  s32 sum = 0;
  if (form.counts_differences != 0) {
    for (unsigned index = 0; index < count; ++index) sum += a[index] ^ b[index];
  } else {
    for (unsigned index = 0; index < count; ++index) sum += a[index] * b[index];
  }
  return form.saturates != 0 ? static_cast<s32>(std::clamp<s64>(s64{start} + sum, INT32_MIN, INT32_MAX))
                             : start + sum;
}

double accumulate(double sum, const double* a, const double* b, unsigned count, Form /*form*/) {
  for (unsigned index = 0; index < count; ++index) sum = std::fma(a[index], b[index], sum);
  return sum;
}

/// The inputs are A, B and C. `Sum` is how C and D lie in rows.
template <class T, class Sum>
void multiply(const Step& step) {
  const auto form = step.instruction->get<Form>();
  const Fragment a = form.fragment(Fragment::a);
  const Fragment b = form.fragment(Fragment::b);
  const Fragment sum = form.fragment(Fragment::sum);
  std::array<T, most_cells> left;
  std::array<T, most_cells> right;
  unpack(step, 0, a, static_cast<Scalar::Kind>(form.a_kind), left.data());
  unpack(step, a.words(), b, static_cast<Scalar::Kind>(form.b_kind), right.data());
  constexpr unsigned rows = Layout<Sum>::rows;
  const unsigned depth = a.shape.k;
  std::array<Row, 8 * rows> results;
  for (unsigned element = 0; element < sum.elements(); ++element) {
    const unsigned first = a.words() + b.words() + element * rows;
    const std::array in{&step.in(first), &step.in(first + rows - 1)};
    const std::array out{&results[element * rows], &results[element * rows + rows - 1]};
    const auto [row, column] = sum.cell(0, element);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const Sum total = accumulate(Layout<Sum>::read(in.data(), lane, 0), &left[(row + lane / 4) * depth],
                                   &right[(column + lane % 4 * 2) * depth], depth, form);
      Layout<Sum>::write(out.data(), lane, total);
    }
  }
  for (unsigned row = 0; row < step.instruction->outputs; ++row) step.out(row, results[row]);
  step.warp->order.exchange();
}

/// A fragment of `wmma` may hold its elements several times over.
Slots fragment_in(Decoder& decoder, std::size_t operand, const Fragment& fragment) {
  Slots words = decoder.in(operand, fragment.bits == 64 ? b64 : b32);
  if (fragment.words() == 0 || words.size() < fragment.words()) decoder.refuse();
  words.resize(fragment.words());
  return words;
}

Slots as_doubles(Decoder& decoder, const Slots& words, Scalar type) {
  if (type == f64) return words;
  Slots doubles;
  for (const Slot word : words) {
    doubles =
        doubles + (type == f32 ? decoder.computed(lanewise([](float x) -> double { return x; }), {word}, 2)
                               : real_input(decoder, {word}, type, 0, false) +
                                     real_input(decoder, {word}, type, 1, false));
  }
  return doubles;
}

Slots from_doubles(Decoder& decoder, const Slots& doubles, Scalar type) {
  if (type == f64) return doubles;
  Slots elements;
  for (std::size_t row = 0; row < doubles.size(); row += 2) {
    const Slots value{doubles[row], doubles[row + 1]};
    elements = elements + (type == f32 ? decoder.computed(
                                             lanewise([](double x) { return static_cast<float>(x); }), value)
                                       : narrowed(decoder, value, type, {}));
  }
  return packed(decoder, elements, type.bits);
}

const bool matrix_products_registered = register_opcodes({{"mma", decode_matrix_product}});

}  // namespace

void decode_matrix_product(Decoder& decoder) {
  const bool is_wmma = decoder.opcode() == "wmma";
  decoder.take_one({"sync"});
  decoder.take("aligned");
  const u32 layouts = 2 * decoder.take_one({"row", "col"});
  if (layouts + decoder.take_one({"row", "col"}) != 1 && !is_wmma) decoder.refuse();
  const MatrixShape shape = take_shape(decoder);
  const bool saturates = decoder.take("satfinite");
  const bool counts_differences = decoder.take("popc") && decoder.take_one({"xor", "and"}) == 0;
  decoder.take("rn");
  const Scalar d_type = decoder.take_type();
  // `wmma` on f16 names only the types of its sums.
  const bool names_inputs = !is_wmma || decoder.modifiers_left() > 1;
  const Scalar a_type = names_inputs ? decoder.take_type() : Scalar{Scalar::ieee, 16};
  const Scalar b_type = names_inputs ? decoder.take_type() : a_type;
  const Scalar c_type = decoder.take_type();
  const Form form{shape.m,
                  shape.n,
                  static_cast<u32>(std::countr_zero(shape.k)),
                  static_cast<u32>(std::countr_zero(a_type.bits)),
                  a_type.kind,
                  b_type.kind,
                  saturates ? 1U : 0U,
                  counts_differences ? 1U : 0U,
                  0};
  if (a_type.bits != b_type.bits || (counts_differences && a_type.bits != 1) || shape.k * a_type.bits < 128 ||
      (saturates && d_type.is_real()))
    decoder.refuse();
  const Slots factors = fragment_in(decoder, 1, form.fragment(Fragment::a)) +
                        fragment_in(decoder, 2, form.fragment(Fragment::b));
  const Slots addend = fragment_in(decoder, 3, {Fragment::sum, shape, c_type.bits});
  const Slots to = decoder.out(0, d_type.bits == 64 ? b64 : b32);
  if (to.size() != Fragment{Fragment::sum, shape, d_type.bits}.words()) decoder.refuse();
  if (d_type.is_integer()) {
    decoder.emit_effect(multiply<s16, s32>, to, factors + addend, Flow::whole_warp).set(form).is_pure = true;
    return;
  }
  if (d_type != f64) decoder.note_inexact();
  const Slots start = as_doubles(decoder, addend, c_type);
  const Slots sums = decoder.temporary(start.size());
  decoder.emit_effect(multiply<double, double>, sums, factors + start, Flow::whole_warp).set(form).is_pure =
      true;
  decoder.copy(to, from_doubles(decoder, sums, d_type));
}

}  // namespace pixelproof::sim
