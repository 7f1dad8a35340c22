#include <map>

#include <fmt/format.h>

#include "proptests/diagnose/suspects.hpp"

namespace pixelproof {

std::map<std::int64_t, std::string> likely_pitches(const Shape& shape) {
  const std::int64_t row = shape.width * shape.channels;
  const int bytes = size_of(shape.type);
  std::map<std::int64_t, std::string> all{{row, ""}};
  all.emplace(row * bytes, "its bytes, taken for samples");
  all.emplace(row / bytes, "its samples, taken for bytes");
  all.emplace(shape.width, "the width, without the channels");
  all.emplace(row * shape.channels, "its samples, taken for pixels");
  all.emplace(shape.height * shape.channels, "from the height");
  for (int unit = 2; unit <= 512; unit *= 2) {
    all.emplace((row * bytes + unit - 1) / unit * unit / bytes, fmt::format("rounded up to {} bytes", unit));
    all.emplace((shape.width + unit - 1) / unit * unit * shape.channels,
                fmt::format("rounded up to {} pixels", unit));
  }
  all.emplace(2 * row, "twice the row");
  all.emplace(row / 2, "half the row");
  for (int pixels = -4; pixels <= 16; ++pixels)
    all.emplace(row + pixels * shape.channels, fmt::format("{:+} pixels", pixels));
  std::erase_if(all, [&](const auto& each) { return each.first < 1 || each.first == row; });
  return all;
}

Suspects addressing_suspects(const Shape& input, const Shape& output) {
  Suspects all;
  const auto add = [&]<class Field>(Cause cause, Field Addressing::* field, Field value) {
    all.push_back({std::move(cause),
                   std::is_same_v<Field, Addressing::Bits> ? stage::decoding : stage::addressing,
                   [=](Model& model) { model.addressing.*field = value; }});
  };
  const std::int64_t row = input.width * input.channels;
  for (const auto& [pitch, why] : likely_pitches(input)) {
    add({"wrong-pitch", fmt::format("it reads rows {} samples apart, not {}: {}", pitch, row, why)},
        &Addressing::pitch, pitch);
    if (pitch > row)
      add({"wrong-pitch", fmt::format("it reads rows as if packed, but they are {} samples apart", pitch)},
          &Addressing::true_pitch, pitch);
  }
  for (const auto& [pitch, why] : likely_pitches(output)) {
    if (pitch % output.channels != 0) continue;
    add({"wrong-pitch", fmt::format("it writes rows {} samples apart, not {}: {}", pitch,
                                    output.width * output.channels, why)},
        &Addressing::output_pitch, pitch);
  }
  using Order = Addressing::Order;
  add({"flipped-image", "it reads the rows from the bottom up"}, &Addressing::order, Order::upside_down);
  add({"flipped-image", "it reads each row from the right"}, &Addressing::order, Order::mirrored);
  add({"other-layout", "it reads rows as columns"}, &Addressing::order, Order::by_columns);
  if (input.channels > 1) {
    add({"other-layout", "it reads interleaved channels as planes"}, &Addressing::order,
        Order::planes_for_pixels);
    add({"other-layout", "it reads planes as interleaved channels"}, &Addressing::order,
        Order::pixels_for_planes);
  }
  for (const int step : {1, 3, 4}) {
    if (step != input.channels)
      add({"other-layout", fmt::format("it reads pixels {} samples apart", step)}, &Addressing::pixel_step,
          step);
  }
  if (!is_floating(input.type)) {
    add({"other-sign",
         fmt::format("it reads samples as {}", lowest_of(input.type) < 0 ? "unsigned" : "signed")},
        &Addressing::bits, Addressing::Bits::other_sign);
  }
  if (size_of(input.type) > 1)
    add({"swapped-bytes", "it reads a sample's bytes in reverse"}, &Addressing::bits,
        Addressing::Bits::other_byte_order);
  return all;
}

}  // namespace pixelproof
