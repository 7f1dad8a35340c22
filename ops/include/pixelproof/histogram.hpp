#pragma once

#include <optional>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

struct HistogramParameters {
  struct Range {
    float low, high;
  };

  int bins = 256;                ///< 1 to 65,536.
  std::optional<Range> range{};  ///< Only `u8` has a default, which is 0 to 256.
};

/// Counts each sample v of the range in bin floor((v - low) bins / (high - low)), and `high` in the last.
/// `counts` is device memory for images x channels x bins numbers, in that order. The call clears it.
PIXELPROOF_API CallInfo histogram(const Images& in, std::int64_t* counts,
                                  const HistogramParameters& parameters = {}, const Options& options = {});

/// What a histogram variant is given.
struct HistogramProblem {
  static constexpr const char* op = "histogram";

  [[nodiscard]] PIXELPROOF_HOST_DEVICE std::int64_t* counts_of(int image, int channel) const {
    return counts + (std::int64_t{image} * in.channels + channel) * bins;
  }
  [[nodiscard]] std::size_t count_bytes() const {
    return sizeof(std::int64_t) * in.images * in.channels * bins;
  }

  Batch in;
  int bins;
  float low, high;
  std::int64_t* counts;  ///< Not yet cleared.
};

}  // namespace pixelproof
