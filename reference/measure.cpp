#include "reference/measure.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/operators/measure.hpp"
#include "reference/definition.hpp"
#include "reference/label.hpp"

namespace pixelproof::reference {
namespace {

struct PixelRun {
  std::uint32_t label;
  std::int64_t first, end;
};

/// By label.
std::vector<PixelRun> pixel_runs(const Job& job) {
  if (job.inputs.size() == 1) return {{1, 0, job.inputs[0].pixels()}};
  require_labels(job.inputs[1], job.flags);
  std::vector<PixelRun> runs;
  for (std::int64_t pixel = 0; pixel < job.inputs[1].pixels(); ++pixel) {
    const auto label = static_cast<std::uint32_t>(job.inputs[1].get(pixel));
    if (runs.empty() || runs.back().label != label) runs.push_back({label, pixel, pixel});
    ++runs.back().end;
  }
  std::erase_if(runs, [](const PixelRun& run) { return run.label == 0; });
  std::ranges::sort(runs, {}, &PixelRun::label);
  return runs;
}

/// A sample is a whole number of 32 bits times a power of two. Those with one power add up as whole numbers.
class SumsByPower {
 public:
  void add(double sample) {
    if (sample == 0) return;
    const auto bits = std::bit_cast<std::uint64_t>(sample);
    const std::uint64_t whole = (bits >> 21 & 0x7fffffff) | 0x80000000;
    Sums& sums = sums_[bits >> 52 & 0x7ff];
    if (sums.squares == 0) used_.push_back(static_cast<int>(bits >> 52 & 0x7ff));
    sums.sum += static_cast<std::int64_t>(sample < 0 ? -whole : whole);
    sums.squares += whole * whole;
  }

  void move_into(Moments& moments) {
    for (const int exponent : std::exchange(used_, {})) {
      const auto [sum, squares] = std::exchange(sums_[exponent], {});
      const Rational power(std::ldexp(1.0, exponent - 1023 - 31));
      moments.sum += power * sum;
      moments.squares += power * power *
                         ((mpz_class(static_cast<std::uint64_t>(squares >> 64)) << 64) +
                          static_cast<std::uint64_t>(squares));
    }
  }

 private:
  struct Sums {
    std::int64_t sum;
    __uint128_t squares;
  };

  std::vector<Sums> sums_{2048};
  std::vector<int> used_;
};

}  // namespace

Measurement Moments::row() const {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  if (nans > 0) return {0, label, channel, count, nan, nan, nan, nan, nan};
  // A zero has no sign.
  Measurement made{0,
                   label,
                   channel,
                   count,
                   least + 0.0,
                   greatest + 0.0,
                   nearest_double(sum),
                   nearest_double(sum / count),
                   nearest_double(variance())};
  if (std::isinf(least) || std::isinf(greatest)) {
    made.sum = made.mean = std::isnan(least + greatest) ? nan : least + greatest;
    made.variance = nan;
  }
  return made;
}

std::vector<Moments> moments_of(const Job& job) {
  const Image& image = job.inputs[0];
  const std::vector<PixelRun> runs = pixel_runs(job);
  std::vector<Moments> all;
  SumsByPower sums;
  for (auto first = runs.begin(), end = first; first != runs.end(); first = end) {
    end = std::ranges::upper_bound(runs, first->label, {}, &PixelRun::label);
    for (int channel = 0; channel < image.channels; ++channel) {
      Moments& moments = all.emplace_back(Moments{first->label, channel});
      for (const PixelRun& run : std::span(first, end)) {
        for (std::int64_t pixel = run.first; pixel < run.end; ++pixel, ++moments.count) {
          const double sample = image.get(pixel * image.channels + channel);
          moments.nans += std::isnan(sample) ? 1 : 0;
          moments.least = std::min(moments.least, sample),
          moments.greatest = std::max(moments.greatest, sample);
          if (std::isfinite(sample)) sums.add(sample), moments.magnitudes += std::fabs(sample);
        }
      }
      sums.move_into(moments);
    }
  }
  return all;
}

}  // namespace pixelproof::reference

namespace pixelproof::measure_op {
namespace {

class MeasureDefinition final : public Definition {
 public:
  MeasureDefinition() : Definition(MeasureProblem::op) {}

  [[nodiscard]] Answer answer(const Job& job) const override {
    std::vector<Measurement> rows;
    for (const reference::Moments& moments : reference::moments_of(job)) rows.push_back(moments.row());
    return {.table = op.table->layout_for(job.flags).table_of(rows)};
  }

  /// What `f32` can lose. In any order, n terms add up to within (n - 1) 2^-24 of their magnitudes' sum; each
  /// may also be rounded or flushed to zero. The variance is the mean square less the square of the mean.
  [[nodiscard]] std::vector<double> tolerances(const Job& job) const override {
    const auto error_of_sum = [](double count, double magnitudes) {
      return magnitudes * (1 + 0x1p-24 * count) < 0x1p127 ? (count + 6) * (0x1p-24 * magnitudes + 0x1p-125)
                                                          : HUGE_VAL;
    };
    std::vector<double> cells;
    for (const reference::Moments& moments : reference::moments_of(job)) {
      const double count = moments.count;
      const double sum = error_of_sum(count, moments.magnitudes);
      const double mean = sum / count + 0x1p-126;
      const double reach = moments.magnitudes / count + mean;
      const bool is_finite = moments.nans == 0 && std::isfinite(moments.greatest - moments.least);
      cells.insert(cells.end(), {0, 0, 0, 0, 0, 0, is_finite || std::isinf(sum) ? sum : 0,
                                 is_finite || std::isinf(sum) ? mean : 0});
      if (variance(job.flags))
        cells.push_back(
            is_finite ? 2 * error_of_sum(count, moments.squares.get_d()) / count + 3 * reach * mean : 0);
    }
    return cells;
  }
};

const bool defined = define(std::make_unique<MeasureDefinition>());

}  // namespace
}  // namespace pixelproof::measure_op
