// When to stop sampling, and what the samples say. None of it needs a GPU.
#pragma once

#include <vector>

#include "bench/stopwatch.hpp"

namespace pixelproof {

/// Linear between the two nearest values: 0 gives the least, and 1 the greatest.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);

/// The spread over the median. It is the standard deviation for normal samples, but outliers do not move it.
double relative_noise(const std::vector<double>& values);

/// Whether the memory could not have moved the bytes in that time, even with a whole L2 cache of them spared.
bool is_impossibly_fast(std::int64_t bytes, double seconds, const GpuDescription& gpu);

/// One round of samples of one row.
class Round {
 public:
  struct Limits {
    std::size_t fewest = 5, most = 200;
    double precision = 0.002;  ///< The standard error of the median, over the median.
    double seconds = 0.02;     ///< The cap on the time sampled. It wins over `fewest`.
  };

  explicit Round(Limits limits) : limits_(limits) {}

  void add(const Sample& sample);
  [[nodiscard]] bool finished() const;
  /// Whether the stream was held for any sample. The others then have the host's time in them, and are
  /// dropped.
  [[nodiscard]] bool held() const;
  /// The times of the remaining samples whose clock was within 5% of the fastest among them.
  [[nodiscard]] std::vector<double> kept() const;
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

 private:
  Limits limits_;
  std::vector<Sample> samples_;
  double spent_ = 0;
};

}  // namespace pixelproof
