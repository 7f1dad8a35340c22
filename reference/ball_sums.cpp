#include "reference/ball_sums.hpp"

#include <algorithm>
#include <bit>

namespace pixelproof::reference {
namespace {

using std::int64_t;
using Doubles = std::vector<double>;

/// A row of sums. Each is a pair of doubles, so that terms spanning 100 bits still cancel to exactly 0.
class RowSums {
 public:
  explicit RowSums(int64_t length) : high_(length), low_(length), lost_(length) {}

  /// Each product must fit a double.
  [[gnu::target_clones("avx2", "default")]] void add(const double* samples, double weight) {
    double* __restrict high = high_.data();
    double* __restrict low = low_.data();
    double* __restrict lost = lost_.data();
    for (std::size_t at = 0, end = high_.size(); at < end; ++at) {
      const double term = weight * samples[at];
      const double new_high = high[at] + term;
      const double carry = lost_in_sum(high[at], term, new_high);
      const double new_low = low[at] + carry;
      lost[at] += std::fabs(lost_in_sum(low[at], carry, new_low));
      high[at] = new_high;
      low[at] = new_low;
    }
  }

  /// Starts again from 0.
  void move_to(Balls& sums) {
    for (std::size_t at = 0; at < high_.size(); ++at)
      sums.push_back(std::isfinite(high_[at]) ? Ball(high_[at]) + Ball(low_[at], lost_[at]) : high_[at]);
    for (Doubles* part : {&high_, &low_, &lost_}) std::ranges::fill(*part, 0);
  }

 private:
  Doubles high_, low_, lost_;
};

Doubles samples_of(const Image& image, Terms terms) {
  Doubles samples(image.samples());
  for (int64_t at = 0; at < image.samples(); ++at)
    samples[at] = terms == Terms::magnitudes ? std::fabs(image.get(at)) : image.get(at);
  return samples;
}

/// Arrays that add up to the samples, and whose products with any `f32` fit a double's 53 bits.
std::vector<Doubles> short_parts(const Image& image, Terms terms) {
  std::vector<Doubles> parts{samples_of(image, terms)};
  if (image.type != Type::s32) return parts;
  parts.emplace_back();
  for (double& sample : parts.front()) sample -= parts.back().emplace_back(std::fmod(sample, 65536));
  return parts;
}

}  // namespace

Balls box_sum_balls(const Image& padded, const Window& window, Terms terms) {
  const Doubles samples = samples_of(padded, terms);
  const int64_t pitch = padded.width * padded.channels;
  const int64_t length = pitch - (window.width - 1) * padded.channels;
  RowSums down(pitch);
  RowSums across(length);
  Balls columns;
  Balls sums;
  Doubles middles(pitch);
  for (int64_t y = 0; y + window.height <= padded.height; ++y) {
    for (int j = 0; j < window.height; ++j) down.add(&samples[(y + j) * pitch], 1);
    columns.clear();
    down.move_to(columns);
    std::ranges::transform(columns, middles.begin(), &Ball::middle);
    for (int i = 0; i < window.width; ++i) across.add(&middles[i * padded.channels], 1);
    across.move_to(sums);
    if (std::ranges::all_of(columns, [](const Ball& column) { return column.radius == 0; })) continue;
    for (int64_t at = 0; at < length; ++at) {
      for (int i = 0; i < window.width; ++i)
        sums[y * length + at].radius += columns[at + i * padded.channels].radius;
    }
  }
  return sums;
}

Balls weighted_sum_balls(const Image& padded, const Weights& weights, bool flip, Terms terms) {
  const std::vector<Doubles> parts = short_parts(padded, terms);
  const int width = weights.window.width;
  const int taps = width * weights.window.height;
  RowSums row((padded.width - width + 1) * padded.channels);
  Balls sums;
  for (int64_t y = 0; y + weights.window.height <= padded.height; ++y) {
    for (int tap = 0; tap < taps; ++tap) {
      const double weight = weights.values[flip ? taps - 1 - tap : tap];
      for (const Doubles& part : parts) {
        row.add(&part[padded.index(tap % width, y + tap / width, 0)],
                terms == Terms::magnitudes ? std::fabs(weight) : weight);
      }
    }
    row.move_to(sums);
  }
  return sums;
}

Balls separable_sum_balls(const Image& padded, const Weights& weights, bool flip, Terms terms) {
  const auto [width, height, x, y] = weights.window;
  const Balls columns = weighted_sum_balls(padded, {weights.values + width, {1, height}}, flip, terms);
  const int64_t pitch = padded.width * padded.channels;
  const int64_t length = pitch - (width - 1) * padded.channels;
  RowSums across(length);
  Balls sums;
  Doubles heads(pitch);
  Doubles tails(pitch);
  for (int64_t row = 0; row * pitch < std::ssize(columns); ++row) {
    // Halves of 27 bits or fewer, whose products with an `f32` fit a double.
    const Ball* column = &columns[row * pitch];
    for (int64_t at = 0; at < pitch; ++at) {
      const double middle = column[at].middle;
      heads[at] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(middle) & ~std::uint64_t{0} << 26);
      tails[at] = std::isfinite(middle) ? middle - heads[at] : 0;
    }
    Doubles radii(length);
    for (int i = 0; i < width; ++i) {
      const double weight = weights.values[flip ? width - 1 - i : i];
      for (const Doubles* part : {&heads, &tails})
        across.add(&(*part)[i * padded.channels], terms == Terms::magnitudes ? std::fabs(weight) : weight);
      for (int64_t at = 0; at < length; ++at)
        radii[at] += std::fabs(weight) * column[at + i * padded.channels].radius;
    }
    across.move_to(sums);
    for (int64_t at = 0; at < length; ++at) sums[row * length + at].radius += radii[at];
  }
  return sums;
}

}  // namespace pixelproof::reference
