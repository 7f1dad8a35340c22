#include "proptests/pixel_operator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "runtime/random.hpp"

namespace pixelproof {
namespace {

using reference::Exact;
using reference::Rational;

/// The reference is slow by design, so beyond this many samples only some suspects get their interval.
constexpr std::int64_t affordable_samples = 1 << 18;
constexpr std::size_t affordable_suspects = 64;

struct Place {
  Place(const Shape& shape, std::int64_t sample)
      : x(sample / shape.channels % shape.width), y(sample / shape.channels / shape.width), channel(static_cast<int>(sample % shape.channels)) {}
  std::int64_t x, y;
  int channel;
};

std::string exact_text(const Exact& pixel) {
  if (pixel.non_finite(0, 0) != 0) return fmt::format("{}", pixel.non_finite(0, 0));
  const Rational& value = pixel.finite(0, 0);
  return value.get_den() == 1 ? value.get_str() : fmt::format("{} = {:.10g}", value.get_str(), value.get_d());
}

/// Calls `visit` with each sample whose bits differ.
template <class Visit>
void for_each_difference(const Image& right, const Image& got, Visit visit) {
  with_any_type(right.type, [&]<class T>(T) {
    for (std::size_t at = 0; at < right.bytes.size(); at += sizeof(T)) {
      if (std::memcmp(&right.bytes[at], &got.bytes[at], sizeof(T)) != 0) visit(static_cast<std::int64_t>(at / sizeof(T)));
    }
  });
}

}  // namespace

double sample_error(Type type, double right, double got) {
  if (type != Type::f32) return got - right;
  if (std::isnan(right) || std::isnan(got)) return std::isnan(right) && std::isnan(got) ? 0 : NAN;
  const auto rank = [](double value) { return std::copysign(std::bit_cast<std::int32_t>(std::fabs(static_cast<float>(value))), value); };
  return rank(got) - rank(right);
}

Rational rounding_growth(std::int64_t steps) { return Rational(steps) / ((1 << 24) - steps); }

Exact bound_from(const reference::Rationals& magnitudes, const Rational& relative, std::int64_t underflows) {
  Exact bound(magnitudes.rows(), magnitudes.cols());
  bound.finite = magnitudes * relative + Rational(Rational(underflows) >> 149);
  // Rounding adds less than 1% to a partial sum of 2^16 terms.
  bound.non_finite = (magnitudes > Rational(0.99 * 0x1p128)).select(Eigen::ArrayXXd::Constant(magnitudes.rows(), magnitudes.cols(), HUGE_VAL), 0.0);
  return bound;
}

std::vector<Exact> PixelOperator::error_bound(const Job& job, const Region& region) const {
  return {static_cast<std::size_t>(output_shape(job).channels), Exact(region.height, region.width)};
}

Image PixelOperator::rounded(const Job& job, const Region& region) const {
  return reference::round_once(exact(job, region), output_shape(job).type, rounding_flag(job.flags));
}

Answer PixelOperator::answer(const Job& job) const {
  // In bands, since a rational takes about 100 bytes.
  Image image(output_shape(job));
  const std::int64_t band = std::max<std::int64_t>(affordable_samples / image.width, 1);
  for (std::int64_t y = 0; y < image.height; y += band) {
    const Image part = rounded(job, {0, y, image.width, std::min(band, image.height - y)});
    std::ranges::copy(part.bytes, image.address(image.index(0, y, 0)));
  }
  return {std::move(image)};
}

std::optional<std::int64_t> PixelOperator::first_out_of_bounds(const Job& job, const Image& got, const std::vector<std::int64_t>& suspects) const {
  const Rounding rounding = rounding_flag(job.flags);
  Region region{};
  std::vector<Exact> values;
  std::vector<Exact> bounds;
  for (const std::int64_t sample : suspects) {
    const Place place(got, sample);
    if (values.empty() || got.samples() > affordable_samples) {
      region = got.samples() > affordable_samples ? Region{place.x, place.y, 1, 1} : got.whole();
      values = exact(job, region);
      bounds = error_bound(job, region);
    }
    const std::int64_t y = place.y - region.y;
    const std::int64_t x = place.x - region.x;
    if (bounds[place.channel].non_finite(y, x) != 0) continue;
    if (values[place.channel].non_finite(y, x) != 0) return sample;
    const Rational& value = values[place.channel].finite(y, x);
    const Rational& bound = bounds[place.channel].finite(y, x);
    const bool inside = got.get(sample) >= reference::round_once(value - bound, got.type, rounding) &&
                        got.get(sample) <= reference::round_once(value + bound, got.type, rounding);
    if (!inside) return sample;
  }
  return std::nullopt;
}

std::optional<Mismatch> PixelOperator::compare(const Job& job, const Region& region, const Image& right, const Image& got, Accuracy claim) const {
  Mismatch mismatch{.total = right.samples(), .unit = right.type == Type::f32 ? "ULP" : "LSB"};
  std::vector<std::int64_t> suspects;
  std::int64_t worst_sample = 0;
  for_each_difference(right, got, [&](std::int64_t sample) {
    // Each doubling of the count adds a few, so the suspects of a large image are spread over all of it.
    const bool kept = right.samples() <= affordable_samples || mismatch.wrong % (std::bit_floor<std::uint64_t>(mismatch.wrong) / 2 + 1) == 0;
    if (kept && (right.samples() <= affordable_samples || suspects.size() < affordable_suspects)) suspects.push_back(sample);
    ++mismatch.wrong;
    const double error = sample_error(right.type, right.get(sample), got.get(sample));
    if (std::isnan(error)) return;
    if (std::fabs(error) > mismatch.worst) worst_sample = sample;
    mismatch.worst = std::max(mismatch.worst, std::fabs(error));
    mismatch.bias += error / static_cast<double>(mismatch.total);
  });
  if (suspects.empty()) return std::nullopt;
  if (mismatch.worst > 0) suspects.push_back(worst_sample);
  const std::optional<std::int64_t> culprit = claim == Accuracy::exact ? suspects.front() : first_out_of_bounds(job, got, suspects);
  if (!culprit) return std::nullopt;

  const Place place(right, *culprit);
  const Region pixel{region.x + place.x, region.y + place.y, 1, 1};
  mismatch.first = fmt::format("x {}, y {}, channel {} is {} but should be {} (exactly {}){}", pixel.x, pixel.y, place.channel,
                               sample_text(got, *culprit), sample_text(right, *culprit), exact_text(exact(job, pixel)[place.channel]),
                               claim == Accuracy::exact ? "" : ", beyond its error bound");
  return mismatch;
}

std::optional<Mismatch> PixelOperator::judge(const Job& job, const Answer& right, const Answer& got, Accuracy claim) const {
  return compare(job, right.image.whole(), right.image, got.image, claim);
}

std::optional<Mismatch> PixelOperator::spot_check(const Job& job, const Answer& got) const {
  const Image& image = got.image;
  const std::int64_t patch_width = std::min<std::int64_t>(image.width, 8);
  const std::int64_t patch_height = std::min<std::int64_t>(image.height, 8);
  const std::int64_t last_x = image.width - patch_width;
  const std::int64_t last_y = image.height - patch_height;
  // A line across and a line down meet every seam between tiles, whatever their size.
  constexpr std::int64_t longest_line = 1 << 13;
  const std::int64_t across = std::min(image.width, longest_line);
  const std::int64_t down = std::min(image.height, longest_line);
  std::vector<Region> regions{{image.width - across, image.height / 2, across, 1}, {image.width / 2, image.height - down, 1, down}};
  for (const std::int64_t y : {std::int64_t{0}, last_y / 2, last_y}) {
    for (const std::int64_t x : {std::int64_t{0}, last_x / 2, last_x}) regions.push_back({x, y, patch_width, patch_height});
  }
  Random random(image.samples());
  for (int count = 0; count < 8; ++count) {
    regions.push_back({static_cast<std::int64_t>(random.below(last_x + 1)), static_cast<std::int64_t>(random.below(last_y + 1)), patch_width, patch_height});
  }
  for (const Region& region : regions) {
    if (auto mismatch = compare(job, region, rounded(job, region), image.cropped(region), Accuracy::exact)) return mismatch;
  }
  return std::nullopt;
}

FlagSpec rounding_spec() { return {"rounding", "MODE", "nearest-even (default), nearest-away or toward-zero"}; }
FlagSpec border_spec() { return {"border", "MODE", "constant (default), replicate, reflect, wrap or reflect101"}; }
FlagSpec value_spec() { return {"value", "V[,V...]", "The constant border: one number, or one for each channel (default 0)"}; }
FlagSpec anchor_spec() { return {"anchor", "X,Y", "The output's place in the window (default -1,-1: the centre)"}; }

}  // namespace pixelproof
