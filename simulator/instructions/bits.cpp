// Logic, shifts and bit fields.
#include <algorithm>

#include "simulator/instructions/halves.hpp"

namespace pixelproof::sim::bits_instructions {
namespace {

template <class T>
constexpr u32 bits_in = 8 * sizeof(T);

template <class T>
T low_bits(u32 count) {
  return count >= bits_in<T> ? ~T{0} : (T{1} << count) - 1;
}

template <class Function>
void logic(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(by_words(type, Function{}), decoder.out(0, type), decoder.sources(type));
}

constexpr auto both = []<class T>(T a, T b) -> T { return a & b; };
constexpr auto either = []<class T>(T a, T b) -> T { return a | b; };
constexpr auto just_one = []<class T>(T a, T b) -> T { return a ^ b; };
constexpr auto complement = []<class T>(T a) -> T { return ~a; };

constexpr auto reversed = []<class T>(T a) -> T {
  T mask = ~T{0};
  for (u32 width = bits_in<T> / 2; width > 0; width /= 2) {
    mask ^= mask << width;
    a = (a >> width & mask) | (a << width & ~mask);
  }
  return a;
};

void reverse(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(by_width(type, reversed), decoder.out(0, type), decoder.in(1, type));
}

void logical_not(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(by_width(type, []<class T>(T a) -> T { return a == 0; }), decoder.out(0, type),
               decoder.extended(1, type));
}

void by_truth_table(Decoder& decoder) {
  const auto look_up = [](u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (u32 row = 0; row < 8; ++row)
      result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
  };
  decoder.emit(lanewise(look_up), decoder.out(0, decoder.take_type()), decoder.sources(b32));
}

/// By 1 to 31 places, or 32 to 63, each the same in all lanes.
template <class High>
Handler shift_halves(bool is_left, bool is_far) {
  using Count = Option<u32>;
  if (is_left) {
    return is_far ? lanewise([](Halves a, Count by) { return Halves{0, a.low << by.value}; })
                  : lanewise([](Halves a, Count by) {
                      return Halves{a.low << by.value, a.high << by.value | a.low >> (32 - by.value)};
                    });
  }
  return is_far
             ? lanewise([](u32 /*low*/, High high, Count by) {
                 return Halves{static_cast<u32>(high >> by.value), static_cast<u32>(high >> 31 >> 1)};
               })
             : lanewise([](u32 low, High high, Count by) {
                 return Halves{low >> by.value | high << (32 - by.value), static_cast<u32>(high >> by.value)};
               });
}

/// A count above the width acts as the width.
void shift(Decoder& decoder) {
  const auto left = []<class T>(T a, u32 count) -> T {
    return count < bits_in<T> ? a << count % bits_in<T> : 0;
  };
  const auto right = []<class T>(T a, u32 count) -> T {
    return std::is_signed_v<T> || count < bits_in<T> ? a >> std::min(count, bits_in<T> - 1) : 0;
  };
  const Scalar type = decoder.take_type();
  const bool is_left = decoder.opcode() == "shl";
  if (const Operand& count = decoder.operand(2);
      type.bits == 64 && count.kind == Operand::integer && count.value > 0 && count.value < 64) {
    decoder
        .emit((type.is_signed() ? shift_halves<s32> : shift_halves<u32>)(is_left, count.value >= 32),
              decoder.out(0, type), decoder.in(1, type))
        .set(static_cast<u32>(count.value % 32));
    return;
  }
  decoder.emit(is_left ? by_width(type, left) : by_width_and_sign(type, right), decoder.out(0, type),
               (is_left ? decoder.in(1, type) : decoder.extended(1, type)) + decoder.in(2, b32));
}

/// A count under `.clamp` or `.wrap`.
Slots limited(Decoder& decoder, std::size_t operand, bool clamps) {
  return decoder.computed(clamps ? lanewise([](u32 count) { return std::min(count, 32U); })
                                 : lanewise([](u32 count) { return count & 31; }),
                          decoder.in(operand, b32));
}

void funnel_shift(Decoder& decoder) {
  const Handler run = decoder.take_one({"l", "r"}) == 0
                          ? lanewise([](u64 pair, u32 count) -> u32 { return pair << count % 64 >> 32; })
                          : lanewise([](u64 pair, u32 count) -> u32 { return pair >> count % 64; });
  decoder.emit(run, decoder.out(0, decoder.take_type()),
               decoder.in(1, b32) + decoder.in(2, b32) +
                   limited(decoder, 3, decoder.take_one({"wrap", "clamp"}) == 1));
}

void make_mask(Decoder& decoder) {
  const bool clamps = decoder.take_one({"wrap", "clamp"}) == 1;
  decoder.emit(
      lanewise([](u32 start, u32 count) { return low_bits<u32>(start + count) & ~low_bits<u32>(start); }),
      decoder.out(0, decoder.take_type()), limited(decoder, 1, clamps) + limited(decoder, 2, clamps));
}

constexpr auto field_of = []<class T>(T a, u32 start, u32 count) -> T {
  using Unsigned = std::make_unsigned_t<T>;
  if (count == 0) return 0;
  const u32 inside = start < bits_in<T> ? std::min(count, bits_in<T> - start) : 0;
  const bool is_negative =
      std::is_signed_v<T> && (a >> (inside == 0 ? bits_in<T> - 1 : start + inside - 1) & 1) != 0;
  return (a >> start % bits_in<T> & low_bits<Unsigned>(inside)) |
         (is_negative ? ~low_bits<Unsigned>(inside) : 0);
};

void extend_field(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(by_width_and_sign(type, field_of), decoder.out(0, type),
               decoder.in(1, type) + decoder.constant(0) +
                   limited(decoder, 2, decoder.take_one({"wrap", "clamp"}) == 1));
}

/// The 32-bit forms look only at the low byte of a start or a length.
Slots place_of_field(Decoder& decoder, std::size_t first, Scalar type) {
  const Scalar seen{Scalar::unsigned_integer, static_cast<u8>(type.bits == 64 ? 32 : 8)};
  return decoder.extended(first, seen) + decoder.extended(first + 1, seen);
}

void extract_field(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(by_width_and_sign(type, field_of), decoder.out(0, type),
               decoder.in(1, type) + place_of_field(decoder, 2, type));
}

void insert_field(Decoder& decoder) {
  const auto insert = []<class T>(T field, T into, u32 start, u32 count) -> T {
    const T mask = start < bits_in<T> ? low_bits<T>(count) << start : 0;
    return (into & ~mask) | (field << start % bits_in<T> & mask);
  };
  const Scalar type = decoder.take_type();
  decoder.emit(by_width(type, insert), decoder.out(0, type),
               decoder.in(1, type) + decoder.in(2, type) + place_of_field(decoder, 3, type));
}

void count_bits(Decoder& decoder) {
  const Scalar type = decoder.take_type();
  decoder.emit(decoder.opcode() == "popc"
                   ? by_width(type, []<class T>(T a) -> u32 { return std::popcount(a); })
                   : by_width(type, []<class T>(T a) -> u32 { return std::countl_zero(a); }),
               decoder.out(0, b32), decoder.in(1, type));
}

void find_top_bit(Decoder& decoder) {
  const auto find = []<class T>(T a, Option<u32> as_shift) -> u32 {
    const std::make_unsigned_t<T> bits = std::cmp_less(a, 0) ? ~a : a;
    if (bits == 0) return ~0U;
    return as_shift.value != 0 ? std::countl_zero(bits) : std::bit_width(bits) - 1;
  };
  const Scalar type = decoder.take_type();
  decoder.emit(by_width_and_sign(type, find), decoder.out(0, b32), decoder.in(1, type))
      .set(u32{decoder.take("shiftamt")});
}

void find_nth_bit(Decoder& decoder) {
  const auto find = [](u32 mask, u32 base, s32 offset) -> u32 {
    if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    s64 left = std::abs(s64{offset});
    for (u32 at = base; at < 32; at += offset > 0 ? 1 : -1) {
      if ((mask >> at & 1) != 0 && --left == 0) return at;
    }
    return ~0U;
  };
  decoder.emit(each_lane(find), decoder.out(0, decoder.take_type()), decoder.sources(b32));
}

void permute_bytes(Decoder& decoder) {
  const auto permute = [](u32 low, u32 high, u32 selectors) {
    u32 result = 0;
    for (u32 place = 0; place < 4; ++place) {
      const u32 selector = selectors >> 4 * place;
      const u32 byte = ((selector & 4) != 0 ? high : low) >> 8 * (selector & 3) & 0xff;
      result |= ((selector & 8) != 0 ? -(byte >> 7) & 0xff : byte) << 8 * place;
    }
    return result;
  };
  // For each mode, the selectors that c's two low bits choose among.
  constexpr std::array<u64, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                     0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  Slots selectors = decoder.in(3, b32);
  if (const std::optional<u32> mode = decoder.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    selectors = decoder.computed(lanewise([](u64 table, u32 c) -> u32 { return table >> 16 * (c & 3); }),
                                 decoder.constant(modes[*mode], 2) + selectors);
  }
  decoder.emit(lanewise(permute), decoder.out(0, decoder.take_type()),
               decoder.in(1, b32) + decoder.in(2, b32) + selectors);
}

const bool registered = register_opcodes({
    {"and", logic<decltype(both)>},
    {"or", logic<decltype(either)>},
    {"xor", logic<decltype(just_one)>},
    {"not", logic<decltype(complement)>},
    {"brev", reverse},
    {"cnot", logical_not},
    {"lop3", by_truth_table},
    {"shl", shift},
    {"shr", shift},
    {"shf", funnel_shift},
    {"bmsk", make_mask},
    {"szext", extend_field},
    {"bfe", extract_field},
    {"bfi", insert_field},
    {"popc", count_bits},
    {"clz", count_bits},
    {"bfind", find_top_bit},
    {"fns", find_nth_bit},
    {"prmt", permute_bytes},
});

}  // namespace
}  // namespace pixelproof::sim::bits_instructions
