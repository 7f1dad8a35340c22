// The sample that a letterbox's value becomes.
#include "variants/resize/resizing.cuh"

namespace pixelproof {
namespace padding_resize {
namespace {

/// A double that rounds to any sample as (value - mean) / deviation does.
double normalised(double value, double mean, double deviation) {
  const double top = value - mean;
  if (!std::isfinite(top)) return top / deviation;
  const double from_mean = top - value;
  const double lost = (value - (top - from_mean)) - (mean + from_mean);
  const double near = nearest_of_40_bits(top / deviation + 0.0);
  // The product has 64 bits, of which the first 38 cancel, so only the last addition rounds.
  const double excess = std::fma(-near, deviation, top) + lost;
  return excess == 0 ? near : std::nextafter(near, (excess > 0) == (deviation > 0) ? HUGE_VAL : -HUGE_VAL);
}

template <class T>
unsigned bits_of_level(double level, Rounding rounding) {
  if constexpr (is_float<T>) {
    return bits_of(static_cast<T>(std::isnan(level) ? NAN : level));
  } else {
    if (std::isnan(level)) return 0;
    if (rounding == Rounding::nearest_even) level = std::nearbyint(level);
    return bits_of(clamp_to<T>(rounding == Rounding::nearest_away ? std::round(level) : level));
  }
}

}  // namespace
}  // namespace padding_resize

unsigned padding_bits(const ResizeProblem& problem, int channel) {
  using namespace padding_resize;
  const double level = normalised(problem.value[channel], problem.mean[channel], problem.std[channel]);
  return with_type(problem.out.type, [&]<class T>(T) { return bits_of_level<T>(level, problem.rounding); });
}

}  // namespace pixelproof
