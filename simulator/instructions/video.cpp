// The video instructions, on whole words or on their halves or bytes, without selectors.
#include <algorithm>

#include "simulator/instructions/lanewise.hpp"

namespace pixelproof::sim::video_instructions {
namespace {

enum Operation : u8 { add, subtract, distance, least, most, average, left, right, compare };

struct Form {
  Operation operation : 4;
  u32 bits : 6;
  u32 outcomes : 3;  ///< Of a comparison, those that give 1: less, equal and greater.
  bool a_is_signed : 1, b_is_signed : 1, d_is_signed : 1, saturates : 1, wraps : 1, accumulates : 1;
  u32 unused : 13;
};

s64 part_of(u32 word, unsigned start, unsigned bits, bool is_signed) {
  const u64 top = u64{word} >> start << (64 - bits);
  return is_signed ? static_cast<s64>(top) >> (64 - bits) : static_cast<s64>(top >> (64 - bits));
}

s64 operate(const Form& form, s64 a, s64 b) {
  const s64 count = form.wraps ? b & 31 : std::min<s64>(b, 32);
  switch (form.operation) {
    case add:
      return a + b;
    case subtract:
      return a - b;
    case distance:
      return std::abs(a - b);
    case least:
      return std::min(a, b);
    case most:
      return std::max(a, b);
    case average:
      return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case left:
      return a << count << 30 >> 30;  // The hardware keeps 34 bits.
    case right:
      return a >> count;
    default:
      return form.outcomes >> (a < b ? 0 : (a == b ? 1 : 2)) & 1;
  }
}

u32 run(u32 a, u32 b, u32 c, Form form) {
  const s64 span = s64{1} << form.bits;
  u32 result = form.accumulates ? c : 0;
  for (unsigned start = 0; start < 32; start += form.bits) {
    s64 value = operate(form, part_of(a, start, form.bits, form.a_is_signed),
                        part_of(b, start, form.bits, form.b_is_signed));
    // On whole unsigned words, an H100's sums and distances wrap above.
    const bool wraps_above =
        form.bits == 32 && !form.d_is_signed && form.operation <= distance && value >= span;
    if (form.saturates && !wraps_above)
      value =
          form.d_is_signed ? std::clamp(value, -span / 2, span / 2 - 1) : std::clamp<s64>(value, 0, span - 1);
    result += form.accumulates ? value : (value & (span - 1)) << start;
  }
  return result;
}

template <Operation operation>
void video(Decoder& decoder) {
  const char last = decoder.opcode().back();
  Form form{.operation = operation};
  form.bits = last == '4' ? 8 : (last == '2' ? 16 : 32);
  form.d_is_signed = operation != compare && decoder.take_type().is_signed();
  form.a_is_signed = decoder.take_type().is_signed();
  form.b_is_signed = decoder.take_type().is_signed();
  form.saturates = decoder.take("sat");
  if (operation == left || operation == right) form.wraps = decoder.take_one({"clamp", "wrap"}) == 1;
  if (operation == compare) form.outcomes = 1 + decoder.take_one({"lt", "eq", "le", "gt", "ne", "ge"});
  form.accumulates = decoder.take("add");
  const bool has_c = form.bits < 32 || form.accumulates;
  decoder
      .emit(each_lane([](u32 a, u32 b, u32 c, Option<Form> option) { return run(a, b, c, option.value); }),
            decoder.out(0, b32),
            decoder.in(1, b32) + decoder.in(2, b32) + (has_c ? decoder.in(3, b32) : decoder.constant(0)))
      .set(form);
}

const bool registered = register_opcodes({
    {"vadd", video<add>},          {"vadd2", video<add>},          {"vadd4", video<add>},
    {"vsub", video<subtract>},     {"vsub2", video<subtract>},     {"vsub4", video<subtract>},
    {"vabsdiff", video<distance>}, {"vabsdiff2", video<distance>}, {"vabsdiff4", video<distance>},
    {"vmin", video<least>},        {"vmin2", video<least>},        {"vmin4", video<least>},
    {"vmax", video<most>},         {"vmax2", video<most>},         {"vmax4", video<most>},
    {"vset", video<compare>},      {"vset2", video<compare>},      {"vset4", video<compare>},
    {"vavrg2", video<average>},    {"vavrg4", video<average>},     {"vshl", video<left>},
    {"vshr", video<right>},
});

}  // namespace
}  // namespace pixelproof::sim::video_instructions
