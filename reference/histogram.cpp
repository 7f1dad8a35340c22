#include "reference/histogram.hpp"

#include <cmath>

#include "ops/operators/histogram.hpp"
#include "reference/definition.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {

BinOf exact_bins(const Job& job) {
  const HistogramParameters parameters = histogram_op::parameters_of(job.flags);
  const auto range = histogram_op::range_for(parameters, job.inputs[0].type);
  return [bins = parameters.bins, low = double{range.low}, high = double{range.high}](double sample) {
    if (std::isnan(sample) || sample < low || sample > high) return -1;
    if (sample == high) return bins - 1;
    // Four roundings move a place below 2^16 by less than 2^-34.
    const double place = (sample - low) * bins / (high - low);
    if (std::fabs(place - std::round(place)) > 0x1p-20) return static_cast<int>(place);
    const Rational exact = (Rational(sample) - low) * bins / (Rational(high) - low);
    return static_cast<int>(round_to_integer(exact, Rounding::toward_zero).get_si());
  };
}

Table histogram_table(const Job& job, const BinOf& bin_of) {
  const Image& image = job.inputs[0];
  const int bins = histogram_op::bins(job.flags);
  const int bytes = size_of(image.type);
  Table table;
  for (int channel = 0; channel < image.channels; ++channel) {
    std::vector<std::int64_t> counts(bins);
    const auto count = [&](std::int64_t sample, std::int64_t times) {
      if (const int bin = bin_of(image.get(sample)); bin >= 0) counts.at(bin) += times;
    };
    // A narrow type has few values, so each is placed once: here are its last sample, and how many there are.
    std::vector<std::pair<std::int64_t, std::int64_t>> by_bits(
        bytes <= 2 && image.pixels() > 1 << 16 ? 1 << 16 : 0);
    for (std::int64_t sample = channel; sample < image.samples(); sample += image.channels) {
      if (by_bits.empty()) {
        count(sample, 1);
      } else {
        auto& alike = by_bits[image.bytes[sample * bytes] << 8 | image.bytes[sample * bytes + bytes - 1]];
        alike = {sample, alike.second + 1};
      }
    }
    for (const auto& [sample, times] : by_bits) {
      if (times > 0) count(sample, times);
    }
    for (int bin = 0; bin < bins; ++bin) table.add(std::array<std::int64_t, 4>{0, channel, bin, counts[bin]});
  }
  return table;
}

}  // namespace pixelproof::reference

namespace pixelproof::histogram_op {
namespace {

class HistogramDefinition final : public Definition {
 public:
  HistogramDefinition() : Definition(HistogramProblem::op) {}

  [[nodiscard]] Answer answer(const Job& job) const override {
    return {.table = reference::histogram_table(job, reference::exact_bins(job))};
  }
};

const bool defined = define(std::make_unique<HistogramDefinition>());

}  // namespace
}  // namespace pixelproof::histogram_op
