#include "bench/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace pixelproof {

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * (static_cast<double>(values.size()) - 1);
  return std::lerp(values.at(static_cast<std::size_t>(place)),
                   values.at(static_cast<std::size_t>(std::ceil(place))), place - std::floor(place));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double relative_noise(const std::vector<double>& values) {
  constexpr double deviations_per_median_deviation = 1.4826;
  const double centre = median(values);
  std::vector<double> distances = values;
  for (double& value : distances) value = std::fabs(value - centre);
  return deviations_per_median_deviation * median(distances) / centre;
}

bool is_impossibly_fast(std::int64_t bytes, double seconds, const GpuDescription& gpu) {
  return static_cast<double>(bytes - gpu.l2_bytes) > seconds * gpu.peak_bytes_per_second;
}

void Round::add(const Sample& sample) {
  samples_.push_back(sample);
  spent_ += sample.seconds;
}

bool Round::held() const { return std::ranges::any_of(samples_, &Sample::held); }

std::vector<double> Round::kept() const {
  std::vector<Sample> fair = samples_;
  if (held()) std::erase_if(fair, [](const Sample& sample) { return !sample.held; });
  double fastest_clock = 0;
  for (const Sample& sample : fair) fastest_clock = std::max(fastest_clock, sample.sm_hertz);
  std::vector<double> times;
  for (const Sample& sample : fair) {
    if (sample.sm_hertz >= 0.95 * fastest_clock) times.push_back(sample.seconds);
  }
  return times;
}

bool Round::finished() const {
  if (spent_ >= limits_.seconds || samples_.size() >= limits_.most) return true;
  const std::vector<double> times = kept();
  constexpr double median_inefficiency = 1.2533;  // sqrt(pi / 2)
  return times.size() >= limits_.fewest &&
         median_inefficiency * relative_noise(times) / std::sqrt(times.size()) <= limits_.precision;
}

}  // namespace pixelproof
