#include "harness/compare/pixels.hpp"

#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "harness/compare/error_bounds.hpp"

namespace pixelproof {
namespace {

using reference::Exact;
using reference::Rational;

std::string exact_text(const Exact& pixel) {
  if (pixel.non_finite(0, 0) != 0) return fmt::format("{}", pixel.non_finite(0, 0));
  const Rational& value = pixel.finite(0, 0);
  return value.get_den() == 1 ? value.get_str() : fmt::format("{} = {:.10g}", value.get_str(), value.get_d());
}

/// A float's place among all those of its type.
template <class T>
double rank_of(T value) {
  return std::copysign(std::bit_cast<BitsOf<T>>(value) & (std::numeric_limits<BitsOf<T>>::max() >> 1),
                       float{value});
}

template <class T>
double error_between(T right, T got) {
  if constexpr (!is_float<T>) {
    return static_cast<double>(got) - right;
  } else if (std::isnan(float{right}) || std::isnan(float{got})) {
    return std::isnan(float{right}) && std::isnan(float{got}) ? 0 : NAN;
  } else {
    return rank_of(got) - rank_of(right);
  }
}

/// Counts the samples whose bits differ, and returns the first.
template <class T>
std::optional<std::int64_t> tally_differences(const Image& right, const Image& got, Mismatch& mismatch) {
  using Bits = BitsOf<T>;
  const std::int64_t samples = right.samples();
  const std::uint8_t* right_bytes = right.bytes.data();
  const std::uint8_t* got_bytes = got.bytes.data();
  std::int64_t first = samples;
  std::int64_t wrong = 0;
  double worst = 0;
  double total = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    T one;
    T other;
    std::memcpy(&one, right_bytes + sample * sizeof(T), sizeof(T));
    std::memcpy(&other, got_bytes + sample * sizeof(T), sizeof(T));
    const bool differs = std::bit_cast<Bits>(one) != std::bit_cast<Bits>(other);
    const double error = error_between(one, other);
    if (wrong == 0) first = sample;
    wrong += differs ? 1 : 0;
    if (std::isnan(error)) continue;
    total += error;
    worst = std::max(worst, std::fabs(error));
  }
  mismatch.wrong = wrong;
  mismatch.worst = worst;
  mismatch.bias = total / static_cast<double>(samples);
  return wrong == 0 ? std::nullopt : std::optional(first);
}

}  // namespace

std::optional<Mismatch> judge_pixels(const PixelDefinition& definition, const Job& job, const Image& right,
                                     const Image& got, Accuracy claim) {
  Mismatch mismatch{.total = right.samples(), .unit = is_floating(right.type) ? "ULP" : "LSB"};
  const auto tally = [&]<class T>(T) { return tally_differences<T>(right, got, mismatch); };
  const std::optional<std::int64_t> culprit = claim == Accuracy::exact
                                                  ? with_any_type(right.type, tally)
                                                  : find_out_of_bounds(definition, job, right, got);
  if (!culprit) return std::nullopt;
  if (claim != Accuracy::exact) with_any_type(right.type, tally);

  const SamplePlace place(right, *culprit);
  mismatch.first =
      fmt::format("x {}, y {}, channel {} is {} but should be {} (exactly {}){}", place.x, place.y,
                  place.channel, sample_text(got, *culprit), sample_text(right, *culprit),
                  exact_text(definition.exact(job, {place.x, place.y, 1, 1})[place.channel]),
                  claim == Accuracy::exact ? "" : ", beyond its error bound");
  return mismatch;
}

std::vector<double> pixel_errors(const Image& right, const Image& got) {
  std::vector<double> errors(right.pixels());
  with_any_type(right.type, [&]<class T>(T) {
    for (std::int64_t sample = 0; sample < right.samples(); ++sample) {
      const double error = error_between(static_cast<T>(right.get(sample)), static_cast<T>(got.get(sample)));
      double& worst = errors[sample / right.channels];
      if (std::isnan(error) || std::fabs(error) > std::fabs(worst)) worst = error;
    }
  });
  return errors;
}

std::string sample_text(const Image& image, std::int64_t sample) {
  const double value = image.get(sample);
  if (!std::isnan(value))
    return is_floating(image.type) ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value);
  std::uint32_t bits = 0;
  std::memcpy(&bits, image.address(sample), size_of(image.type));
  return fmt::format("NaN {:#x}", bits);
}

}  // namespace pixelproof
