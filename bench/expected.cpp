#include "bench/expected.hpp"

#include <set>

#include <fmt/format.h>

#include "bench/dice.hpp"
#include "harness/compare/compare.hpp"
#include "harness/compare/pixels.hpp"
#include "ops/volume.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {
namespace {

std::set<std::size_t> first_and_last(const Case& test) { return {0, test.items.size() - 1}; }

}  // namespace

Expected::Expected(const Case& test) { add_whole_images(test); }

Expected::Expected(const Case& test, double taps) {
  if (const Operator& op = test.descriptor(); !op.has_image() || op.output == Holds::labels) {
    add_whole_images(test);
    return;
  }
  for (const std::size_t item : first_and_last(test)) add_patches(test, item, taps);
}

void Expected::add_whole_images(const Case& test) {
  if (has_slices(test)) {
    volume_ = reference_answers(test);
    return;
  }
  for (const std::size_t item : first_and_last(test))
    whole_[item] = definition_of(test.op).answer(test.job(item));
}

void Expected::add_patches(const Case& test, std::size_t item, double taps) {
  constexpr double most_taps = 1 << 22;  // About a second, should every sample need rationals.
  constexpr int corners = 4;
  constexpr int most_patches = 512;
  const PixelDefinition& definition = pixel_definition_of(test.op);
  const Job job = test.job(item);
  const Shape output = test.output_shape(item);
  const std::int64_t width = std::min<std::int64_t>(output.width, 32);
  const std::int64_t height = std::min<std::int64_t>(output.height, 4);
  const double patch_taps = std::max(taps, static_cast<double>(definition.taps(job))) *
                            static_cast<double>(width * height * output.channels);
  const double enough = static_cast<double>(output.pixels()) / static_cast<double>(width * height);
  const int count =
      std::clamp(static_cast<int>(std::min(most_taps / patch_taps, enough)), corners + 1, most_patches);
  Dice dice(item);
  for (int index = 0; index < count; ++index) {
    const auto place = [&](std::int64_t last, int corner_bit) -> std::int64_t {
      if (index >= corners) return dice.between(0, static_cast<int>(last));
      return (index & corner_bit) != 0 ? last : 0;
    };
    const Region region{place(output.width - width, 1), place(output.height - height, 2), width, height};
    patches_.push_back({item, region, definition.rounded(job, region)});
  }
}

std::optional<std::string> Expected::fault_in(const Case& test, const std::vector<Answer>& got) const {
  if (!volume_.empty()) {
    if (const auto mismatch = judge_case(test, volume_, got, Accuracy::exact)) return describe(*mismatch);
  }
  for (const auto& [item, right] : whole_) {
    if (right == got[item]) continue;
    if (const auto mismatch =
            judge_item(test.descriptor(), test.job(item), right, got[item], Accuracy::exact))
      return describe(*mismatch);
  }
  for (const auto& [item, region, right] : patches_) {
    const Image part = got[item].image.cropped(region);
    if (part == right) continue;
    const std::int64_t sample =
        (std::ranges::mismatch(part.bytes, right.bytes).in1 - part.bytes.begin()) / size_of(part.type);
    const SamplePlace place(part, sample);
    return fmt::format("image {}, x {}, y {}, channel {} is {} but should be {}", item, region.x + place.x,
                       region.y + place.y, place.channel, sample_text(part, sample),
                       sample_text(right, sample));
  }
  return std::nullopt;
}

}  // namespace pixelproof
