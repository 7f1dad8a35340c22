// `atom`, `red` and fences.
#include "simulator/instructions/atomics.hpp"

#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/small_floats.hpp"

namespace pixelproof::sim {
namespace {

using u128 = unsigned __int128;

enum Operation : u8 { add, least, most, both, either, differ, exchange, swap_if_equal, increment, decrement };

template <class T>
Handler on_bits(Operation operation) {
  if (operation == exchange) return atomically<T>([](Update<T> u) { return u.operand; });
  return operation == swap_if_equal
             ? atomically<T>([](Update<T> u) { return u.old == u.operand ? u.other : u.old; })
             : nullptr;
}

template <class T>
Handler on_integers(Operation operation) {
  using U = Update<T>;
  switch (operation) {
    case add:
      return atomically<T>([](U u) { return u.old + u.operand; });
    case least:
      return atomically<T>([](U u) { return std::min(u.old, u.operand); });
    case most:
      return atomically<T>([](U u) { return std::max(u.old, u.operand); });
    case both:
      return atomically<T>([](U u) { return u.old & u.operand; });
    case either:
      return atomically<T>([](U u) { return u.old | u.operand; });
    case differ:
      return atomically<T>([](U u) { return u.old ^ u.operand; });
    case increment:
      return atomically<T>([](U u) -> T { return u.old >= u.operand ? 0 : u.old + 1; });
    case decrement:
      return atomically<T>([](U u) -> T { return u.old == 0 || u.old > u.operand ? u.operand : u.old - 1; });
    default:
      return on_bits<T>(operation);
  }
}

/// The unit that adds in global memory flushes subnormals; shared memory has none, and uses a loop.
constexpr Handler add_singles = atomically<u32>([](Update<u32> u) {
  const auto flushed = [&](u32 bits) {
    return !u.is_shared && (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits;
  };
  const float sum = std::bit_cast<float>(flushed(u.old)) + std::bit_cast<float>(flushed(u.operand));
  return std::isnan(sum) ? canonical_nan : flushed(std::bit_cast<u32>(sum));
});

constexpr Handler add_doubles = atomically<u64>([](Update<u64> u) {
  const auto old = std::bit_cast<double>(u.old);
  const auto operand = std::bit_cast<double>(u.operand);
  if (!u.is_shared && (std::isnan(operand) || std::isnan(old)))
    return std::isnan(operand) ? u.operand : u.old;
  return std::bit_cast<u64>(std::isnan(old) ? old + old : old + operand);
});

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes `format` for one.
template <class T, Scalar::Kind format>
constexpr Handler add_halves = atomically<T>([](Update<T> u) {
  T sums = 0;
  for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 16) {
    const double old = widen(u.old >> shift & 0xffff, format);
    const double operand = widen(u.operand >> shift & 0xffff, format);
    sums |= narrow(sum_rounded_to_odd(old, operand), format) << shift;
  }
  return sums;
});
// NOLINTEND(modernize-avoid-c-style-cast)

Handler handler_for(Operation operation, Scalar type) {
  if (type.is_integer()) {
    if (type.bits == 16) return on_bits<u16>(operation);
    if (type.bits == 128) return on_bits<u128>(operation);
    if (type.bits == 64) return type.is_signed() ? on_integers<s64>(operation) : on_integers<u64>(operation);
    return type.is_signed() ? on_integers<s32>(operation) : on_integers<u32>(operation);
  }
  if (operation != add) return nullptr;
  if (type.bits != 16) return type == f32 ? add_singles : add_doubles;
  if (type.kind == Scalar::ieee)
    return type.count == 1 ? add_halves<u16, Scalar::ieee> : add_halves<u32, Scalar::ieee>;
  return type.count == 1 ? add_halves<u16, Scalar::bfloat> : add_halves<u32, Scalar::bfloat>;
}

/// A vector is atomic in each element, and not as a whole.
void decode_atomic(Decoder& decoder) {
  const bool has_result = decoder.opcode() == "atom";
  take_ordering(decoder);
  drop_cache_hints(decoder);
  decoder.take("noftz");
  const auto operation = static_cast<Operation>(
      decoder.take_one({"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"}));
  const std::size_t first = has_result ? 1 : 0;
  Address address = decoder.address(first, decoder.take_space());
  const unsigned count = decoder.take_vector();
  const Scalar type = decoder.take_type();
  const Usage& usage = decoder.draft().usage;
  decoder.site().polls =
      has_result && (decoder.result_is_in(usage.decides_branch) || decoder.result_is_in(usage.is_compared));
  Contested& prize = decoder.site().prize;
  if (has_result && decoder.result_is_in(usage.is_read)) prize = Contested::place;
  if (operation == exchange || operation == swap_if_equal) prize = Contested::last_word;
  if (type.is_real()) prize = Contested::sum;
  const Slots operands = decoder.in(first + 1, type);
  const Slots other = operation == swap_if_equal ? decoder.in(first + 2, type) : Slots{};
  if (decoder.count() == first + 3 && other.empty()) decoder.in(first + 2, b64);  // A cache policy.
  const Slots to = has_result ? decoder.out(0, type) : Slots{};
  if (operands.size() != count * type.words() || (has_result && to.size() != operands.size()))
    decoder.refuse();
  for (unsigned element = 0; element < count; ++element, address.offset += type.bytes()) {
    const auto part = [&](const Slots& all) {
      return all.empty()
                 ? all
                 : Slots(all.begin() + element * type.words(), all.begin() + (element + 1) * type.words());
    };
    emit_atomic(decoder, handler_for(operation, type), address, type.bytes(), part(to),
                part(operands) + other);
  }
}

void decode_fence(Decoder& decoder) {
  if (decoder.take("proxy")) return decoder.ignore_rest();  // The simulator has only one path to memory.
  decoder.take_any({"sc", "acq_rel", "acquire", "release"});
  decoder.take("mbarrier_init");
  const bool block_scope = decoder.take_one({"cta", "cluster", "gl", "gpu", "sys"}) < 2;
  const Handler fence = [](const Step& step) {
    step.warp->order.fence(step.lanes, step.instruction->option != 0);
  };
  decoder.emit_effect(fence, {}, {}).set(block_scope ? 1 : 0);
}

const bool atomics_registered = register_opcodes({
    {"atom", decode_atomic},
    {"red", decode_atomic},
    {"fence", decode_fence},
    {"membar", decode_fence},
});

}  // namespace

void emit_atomic(Decoder& decoder, Handler run, const Address& address, unsigned bytes, const Slots& to,
                 const Slots& operands) {
  if (run == nullptr) decoder.refuse();
  Site& site = decoder.site();
  site.action = Site::update;
  site.strength = Site::strong;
  site.bytes = bytes;
  decoder.emit_effect(run, to, address.base + operands, site.polls ? Flow::poll : Flow::next)
      .set(static_cast<u32>(address.space))
      .offset = address.offset;
}

}  // namespace pixelproof::sim
