#include "harness/compare/error_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "ops/shared_parameters.hpp"
#include "reference/tiles.hpp"

namespace pixelproof {
namespace {

using reference::Ball;
using reference::Balls;
using reference::Exact;
using reference::Rational;
using reference::round_once;
using std::int64_t;

/// What an infinity or a NaN becomes in a store, by any of the usual clamps.
bool shows_overflow(double sample, Type type) {
  return !std::isfinite(sample) || sample == lowest_of(type) || sample == highest_of(type) ||
         (sample == 0 && !is_floating(type));
}

class TileJudge {
 public:
  TileJudge(const PixelDefinition& definition, const Job& job, const Region& tile, Image got)
      : definition_(definition),
        job_(job),
        tile_(tile),
        got_(std::move(got)),
        rounding_(parameter::rounding(job.flags)) {}

  [[nodiscard]] std::optional<int64_t> first_outside(const Image& right) const {
    std::optional<int64_t> found;
    // Pixel by pixel, since the first one in doubt nearly always ends the search.
    for_each_part(tile_, got_.channels, in_doubt(differing_from(right)), 1,
                  [&](const Region& pixel, std::span<const int64_t> samples, int64_t shift) {
                    const std::vector<Exact> values = definition_.exact(job_, pixel);
                    const std::vector<Exact> bounds = definition_.error_bound(job_, pixel);
                    const auto outside = std::ranges::find_if(samples, [&](int64_t sample) {
                      return !is_inside(got_.get(sample), values[sample - shift], bounds[sample - shift]);
                    });
                    if (outside != samples.end()) found = *outside;
                    return !found;
                  });
    return found;
  }

 private:
  /// By value, so any NaN is a NaN and any zero a zero.
  [[nodiscard]] Samples differing_from(const Image& right) const {
    Samples samples;
    if (right == got_) return samples;
    for (int64_t sample = 0; sample < got_.samples(); ++sample) {
      const double one = right.get(sample);
      const double other = got_.get(sample);
      if (one != other && !(std::isnan(one) && std::isnan(other))) samples.push_back(sample);
    }
    return samples;
  }

  /// Those that doubles cannot prove to be inside their interval.
  [[nodiscard]] Samples in_doubt(const Samples& suspects) const {
    Samples doubtful;
    for_each_part(tile_, got_.channels, suspects, 256,
                  [&](const Region& part, std::span<const int64_t> samples, int64_t shift) {
                    const Balls values = definition_.balls(job_, part);
                    const Balls bounds = definition_.error_bound_balls(job_, part);
                    std::ranges::copy_if(samples, std::back_inserter(doubtful), [&](int64_t sample) {
                      return bounds.empty() || !is_surely_inside(got_.get(sample), values[sample - shift],
                                                                 bounds[sample - shift]);
                    });
                    return true;
                  });
    return doubtful;
  }

  [[nodiscard]] bool is_surely_inside(double sample, Ball value, Ball bound) const {
    const double from = (value - bound).high();
    const double to = (value + bound).low();
    return std::isfinite(from) && std::isfinite(to) && sample >= round_once(from, got_.type, rounding_) &&
           sample <= round_once(to, got_.type, rounding_);
  }

  [[nodiscard]] bool is_inside(double sample, const Exact& value, const Exact& bound) const {
    if (bound.non_finite(0, 0) != 0 && shows_overflow(sample, got_.type)) return true;
    return value.non_finite(0, 0) == 0 &&
           sample >= round_once(Rational(value.finite(0, 0) - bound.finite(0, 0)), got_.type, rounding_) &&
           sample <= round_once(Rational(value.finite(0, 0) + bound.finite(0, 0)), got_.type, rounding_);
  }

  const PixelDefinition& definition_;
  const Job& job_;
  Region tile_;
  Image got_;
  Rounding rounding_;
};

}  // namespace

std::optional<int64_t> find_out_of_bounds(const PixelDefinition& definition, const Job& job,
                                          const Image& right, const Image& got) {
  std::mutex mutex;
  int64_t first_tile = INT64_MAX;
  std::optional<int64_t> culprit;
  for_each_tile(got, definition.taps(job), [&](const Region& tile) {
    const int64_t place = got.index(tile.x, tile.y, 0);
    if (const std::scoped_lock lock(mutex); place > first_tile) return;
    const std::optional<int64_t> found =
        TileJudge(definition, job, tile, got.cropped(tile)).first_outside(right.cropped(tile));
    const std::scoped_lock lock(mutex);
    if (!found || place > first_tile) return;
    const int64_t row = tile.width * got.channels;
    first_tile = place;
    culprit = got.index(tile.x, tile.y + *found / row, 0) + *found % row;
  });
  return culprit;
}

}  // namespace pixelproof
