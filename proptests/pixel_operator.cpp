#include "proptests/pixel_operator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "proptests/parallel.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

using reference::Exact;
using reference::Rational;

/// The reference is slow by design, so beyond this many samples only some suspects get their interval.
constexpr std::int64_t affordable_samples = 1 << 18;
constexpr std::int64_t affordable_suspects = 16;

struct Place {
  Place(const Shape& shape, std::int64_t sample)
      : x(sample / shape.channels % shape.width),
        y(sample / shape.channels / shape.width),
        channel(static_cast<int>(sample % shape.channels)) {}
  std::int64_t x, y;
  int channel;
};

std::string exact_text(const Exact& pixel) {
  if (pixel.non_finite(0, 0) != 0) return fmt::format("{}", pixel.non_finite(0, 0));
  const Rational& value = pixel.finite(0, 0);
  return value.get_den() == 1 ? value.get_str() : fmt::format("{} = {:.10g}", value.get_str(), value.get_d());
}

/// A float's place among all floats.
double rank_of(float value) { return std::copysign(std::bit_cast<std::int32_t>(std::fabs(value)), value); }

template <class T>
double error_between(T right, T got) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<double>(got) - right;
  } else if (std::isnan(right) || std::isnan(got)) {
    return std::isnan(right) && std::isnan(got) ? 0 : NAN;
  } else {
    return rank_of(got) - rank_of(right);
  }
}

/// Counts the samples whose bits differ, and returns some: all of a small image's, and a spread of a large
/// one's.
template <class T>
std::vector<std::int64_t> tally_differences(const Image& right, const Image& got, Mismatch& mismatch) {
  using Bits = std::conditional_t<std::is_integral_v<T>, T, std::uint32_t>;
  const std::int64_t samples = right.samples();
  const std::int64_t gap = samples <= affordable_samples ? 1 : samples / affordable_suspects;
  const std::uint8_t* right_bytes = right.bytes.data();
  const std::uint8_t* got_bytes = got.bytes.data();
  std::vector<std::int64_t> suspects;
  std::int64_t wrong = 0;
  std::int64_t next_suspect = 0;
  std::int64_t worst_sample = 0;
  double worst = 0;
  double total = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    T one;
    T other;
    std::memcpy(&one, right_bytes + sample * sizeof(T), sizeof(T));
    std::memcpy(&other, got_bytes + sample * sizeof(T), sizeof(T));
    const bool differs = std::bit_cast<Bits>(one) != std::bit_cast<Bits>(other);
    const double error = error_between(one, other);
    wrong += differs ? 1 : 0;
    if (sample >= next_suspect && differs) next_suspect = suspects.emplace_back(sample) + gap;
    if (std::isnan(error)) continue;
    total += error;
    if (std::fabs(error) > worst) std::tie(worst, worst_sample) = std::pair(std::fabs(error), sample);
  }
  if (worst > 0) suspects.push_back(worst_sample);
  mismatch.wrong = wrong;
  mismatch.worst = worst;
  mismatch.bias = total / static_cast<double>(samples);
  return suspects;
}

}  // namespace

double sample_error(Type type, double right, double got) {
  return type == Type::f32 ? error_between(static_cast<float>(right), static_cast<float>(got)) : got - right;
}

Exact bound_from(const reference::Rationals& magnitudes, int divisor, float offset, std::int64_t steps) {
  const Rational growth = Rational(steps) / ((1 << 24) - steps);  // n u / (1 - n u)
  const Rational underflow = Rational(steps) >> 149;
  const Rational shift = std::fabs(offset);
  Exact bound(magnitudes.rows(), magnitudes.cols());
  bound.finite = (magnitudes / Rational(divisor) + shift) * growth + underflow;
  // Rounding adds less than 1% to a partial sum of 2^16 terms.
  const Rational safe = 0.99 * 0x1p128 - shift;
  bound.non_finite =
      magnitudes.unaryExpr([&](const Rational& total) { return total > safe ? HUGE_VAL : 0.0; });
  return bound;
}

Shape retyped_shape(const Job& job) {
  Shape shape = job.inputs[0];
  shape.type = enum_flag(job.flags, "to", shape.type);
  return shape;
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

std::optional<std::int64_t> PixelOperator::first_out_of_bounds(
    const Job& job, const Image& got, const std::vector<std::int64_t>& suspects) const {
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

std::optional<Mismatch> PixelOperator::compare(const Job& job, const Region& region, const Image& right,
                                               const Image& got, Accuracy claim) const {
  Mismatch mismatch{.total = right.samples(), .unit = right.type == Type::f32 ? "ULP" : "LSB"};
  const std::vector<std::int64_t> suspects =
      with_any_type(right.type, [&]<class T>(T) { return tally_differences<T>(right, got, mismatch); });
  if (suspects.empty()) return std::nullopt;
  const std::optional<std::int64_t> culprit =
      claim == Accuracy::exact ? suspects.front() : first_out_of_bounds(job, got, suspects);
  if (!culprit) return std::nullopt;

  const Place place(right, *culprit);
  const Region pixel{region.x + place.x, region.y + place.y, 1, 1};
  mismatch.first = fmt::format("x {}, y {}, channel {} is {} but should be {} (exactly {}){}", pixel.x,
                               pixel.y, place.channel, sample_text(got, *culprit),
                               sample_text(right, *culprit), exact_text(exact(job, pixel)[place.channel]),
                               claim == Accuracy::exact ? "" : ", beyond its error bound");
  return mismatch;
}

std::optional<Mismatch> PixelOperator::judge(const Job& job, const Answer& right, const Answer& got,
                                             Accuracy claim) const {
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
  constexpr std::int64_t piece = 512;
  std::vector<Region> regions;
  for (std::int64_t x = std::max<std::int64_t>(image.width - longest_line, 0); x < image.width; x += piece)
    regions.push_back({x, image.height / 2, std::min(piece, image.width - x), 1});
  for (std::int64_t y = std::max<std::int64_t>(image.height - longest_line, 0); y < image.height; y += piece)
    regions.push_back({image.width / 2, y, 1, std::min(piece, image.height - y)});
  for (const std::int64_t y : {std::int64_t{0}, last_y / 2, last_y}) {
    for (const std::int64_t x : {std::int64_t{0}, last_x / 2, last_x})
      regions.push_back({x, y, patch_width, patch_height});
  }
  Random random(image.samples());
  for (int count = 0; count < 8; ++count) {
    regions.push_back({static_cast<std::int64_t>(random.below(last_x + 1)),
                       static_cast<std::int64_t>(random.below(last_y + 1)), patch_width, patch_height});
  }
  std::vector<std::optional<Mismatch>> found(regions.size());
  for_each_in_parallel(regions.size(), image.byte_count(), [&](std::size_t index) {
    const Region& region = regions[index];
    found[index] = compare(job, region, rounded(job, region), image.cropped(region), Accuracy::exact);
  });
  const auto first = std::ranges::find_if(found, &std::optional<Mismatch>::has_value);
  return first == found.end() ? std::nullopt : *first;
}

FlagSpec rounding_spec() {
  return {"rounding", "MODE", "nearest-even (default), nearest-away or toward-zero"};
}
FlagSpec border_spec() {
  return {"border", "MODE", "constant (default), replicate, reflect, wrap or reflect101"};
}
FlagSpec value_spec() {
  return {"value", "V[,V...]", "The constant border: one number, or one for each channel (default 0)"};
}
FlagSpec divisor_spec() { return {"divisor", "N", "From 1 (default) to 2147483647"}; }
FlagSpec to_spec() { return {"to", "TYPE", "u8, u16, s16, s32 or f32 (default: the input's)"}; }
FlagSpec anchor_spec() {
  return {"anchor", "X,Y", "The output's place in the window (default -1,-1: the centre)"};
}

std::vector<double> pixel_errors(const Image& right, const Image& got) {
  std::vector<double> errors(right.pixels());
  for (std::int64_t sample = 0; sample < right.samples(); ++sample) {
    const double error = sample_error(right.type, right.get(sample), got.get(sample));
    double& worst = errors[sample / right.channels];
    if (std::isnan(error) || std::fabs(error) > std::fabs(worst)) worst = error;
  }
  return errors;
}

Rational in_16_bits(const Rational& sum, bool is_signed) {
  const int lowest = is_signed ? INT16_MIN : 0;
  const mpz_class whole = reference::round_to_integer(sum, Rounding::toward_zero) - lowest;
  return static_cast<long>(mpz_fdiv_ui(whole.get_mpz_t(), 1 << 16)) + lowest;
}

Window centred(Window window) {
  return {window.width, window.height, window.anchor_x == -1 ? window.width / 2 : window.anchor_x,
          window.anchor_y == -1 ? window.height / 2 : window.anchor_y};
}

}  // namespace pixelproof
