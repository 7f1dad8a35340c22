#include "bench/content.hpp"

#include <algorithm>
#include <cmath>

#include "bench/workload.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

/// From 0 up to 1.
double level_of(std::uint64_t hash) { return static_cast<double>(hash >> 40) * 0x1p-24; }

/// Calls `fill(run, x, y, channel)` for each run of a row's samples that lies in one cell, and stores them.
/// An integer type truncates.
template <class Fill>
Image filled_by_cells(const Shape& shape, std::int64_t cell, Fill fill) {
  Image image(shape);
  std::vector<double> values(cell);
  with_any_type(shape.type, [&]<class T>(T) {
    for (std::int64_t y = 0; y < shape.height; ++y) {
      for (std::int64_t x = 0; x < shape.width; x += cell) {
        const std::span<double> run(values.data(), std::min(cell, shape.width - x));
        for (int channel = 0; channel < shape.channels; ++channel) {
          fill(run, x, y, channel);
          std::uint8_t* to = image.address(image.index(x, y, channel));
          for (const double value : run) {
            const auto sample = static_cast<T>(value);
            std::memcpy(to, &sample, sizeof sample);
            to += shape.channels * sizeof sample;
          }
        }
      }
    }
  });
  return image;
}

constexpr std::int64_t slope_cell = 64;

/// Bilinear between random levels at the corners of cells.
void fill_with_slope(std::span<double> run, std::int64_t x, std::int64_t y, std::uint64_t seed) {
  const auto edge = [&](std::int64_t column) {
    const double top = level_of(fold(fold(seed, y / slope_cell), column));
    const double bottom = level_of(fold(fold(seed, y / slope_cell + 1), column));
    return top + (bottom - top) * static_cast<double>(y % slope_cell) / slope_cell;
  };
  const double left = edge(x / slope_cell);
  const double step = (edge(x / slope_cell + 1) - left) / slope_cell;
  for (std::size_t at = 0; at < run.size(); ++at) run[at] = left + step * static_cast<double>(at);
}

Image smooth_image(const Shape& shape, std::uint64_t seed, bool with_holes) {
  constexpr double grain = 0.03;
  const double white = white_of(shape.type);
  Random random(seed);
  return filled_by_cells(shape, slope_cell,
                         [&](std::span<double> run, std::int64_t x, std::int64_t y, int channel) {
                           fill_with_slope(run, x, y, seed + channel);
                           for (double& value : run) {
                             const std::uint64_t word = random.next();
                             value = white * ((1 - grain) * value + grain * level_of(word));
                             if (with_holes && word % 10000 == 0) value = NAN;
                           }
                         });
}

Image flat_image(const Shape& shape, std::uint64_t seed) {
  constexpr std::int64_t cell = 200;
  const double white = white_of(shape.type);
  Random random(seed);
  return filled_by_cells(shape, cell, [&](std::span<double> run, std::int64_t x, std::int64_t y, int) {
    const std::uint64_t area = fold(fold(seed, y / cell), x / cell);
    const std::uint64_t tenth = area % 10;
    if (tenth == 0) return std::ranges::generate(run, [&] { return white * level_of(random.next()); });
    return std::ranges::fill(run, tenth == 1 ? 0 : white * (tenth < 4 ? level_of(area) : 1));
  });
}

Image tied_image(const Shape& shape, std::uint64_t seed) {
  constexpr std::int64_t cell = 256;
  // Floats from a half to 1 are evenly spaced.
  const double step = is_floating(shape.type) ? std::ldexp(1.0, -traits_of(shape.type).digits) : 1;
  const double steps = white_of(shape.type) / step;
  return filled_by_cells(shape, cell, [&](std::span<double> run, std::int64_t x, std::int64_t y, int) {
    const double lower = std::floor(steps * (1 + level_of(fold(fold(seed, y / cell), x / cell))) / 2);
    for (std::size_t at = 0; at < run.size(); ++at)
      run[at] = step * (lower + static_cast<double>((at + y) % 2));
  });
}

}  // namespace

double white_of(Type type) { return is_floating(type) ? 1 : std::min(highest_of(type), 0x1p20); }

Image image_of(Content content, const Shape& shape, std::uint64_t seed) {
  if (content == Content::noise) return random_image(shape, seed);
  if (content == Content::flat) return flat_image(shape, seed);
  if (content == Content::ties) return tied_image(shape, seed);
  return smooth_image(shape, seed, content == Content::holes);
}

Image contours(const Shape& shape, int levels, std::uint64_t seed) {
  return filled_by_cells(shape, slope_cell, [&](std::span<double> run, std::int64_t x, std::int64_t y, int) {
    fill_with_slope(run, x, y, seed);
    for (double& value : run) value *= levels;
  });
}

}  // namespace pixelproof
