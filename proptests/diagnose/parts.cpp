#include "proptests/diagnose/parts.hpp"

#include <fmt/format.h>

#include "runtime/random.hpp"

namespace pixelproof::parts {
namespace {

using std::int64_t;

constexpr double usual_bits = 5;

void add_with_opposite(const Part& part, std::vector<Part>& all) {
  all.push_back(part);
  all.push_back({part.outside, part.inside, std::not_fn(part.holds), part.bits});
}

Part frame_of(const Shape& shape, const Window& window) {
  return {"in the frame", "in the interior",
          [=](int64_t x, int64_t y, int) { return in_frame(shape, window, x, y); }, usual_bits};
}

Part all_but_channel(int one) {
  return {fmt::format("outside channel {}", one), fmt::format("in channel {}", one),
          [=](int64_t, int64_t, int channel) { return channel != one; }, usual_bits};
}

void add_sides(const Shape& shape, const Window& window, std::vector<Part>& all) {
  const int64_t left = window.anchor_x;
  const int64_t top = window.anchor_y;
  const int64_t right = shape.width - window.width + left;
  const int64_t bottom = shape.height - window.height + top;
  const auto side = [&](const char* name, auto holds) {
    all.push_back({fmt::format("at the {}", name), fmt::format("away from the {}", name), holds, usual_bits});
  };
  side("left side", [=](int64_t x, int64_t, int) { return x < left; });
  side("right side", [=](int64_t x, int64_t, int) { return x > right; });
  side("top", [=](int64_t, int64_t y, int) { return y < top; });
  side("bottom", [=](int64_t, int64_t y, int) { return y > bottom; });
  side("left and right sides", [=](int64_t x, int64_t, int) { return x < left || x > right; });
  side("top and bottom", [=](int64_t, int64_t y, int) { return y < top || y > bottom; });
  side("left side and the top", [=](int64_t x, int64_t y, int) { return x < left || y < top; });
  side("right side and the bottom", [=](int64_t x, int64_t y, int) { return x > right || y > bottom; });
  add_with_opposite(frame_of(shape, window), all);
}

/// What whole vectors, or whole blocks of threads, do not cover.
void add_tails(const Shape& shape, std::vector<Part>& all) {
  const auto tail = [&](const std::string& name, auto holds) {
    add_with_opposite({"in " + name, "outside " + name, holds, usual_bits + 2}, all);
  };
  for (int64_t unit = 256; unit >= 2; unit /= 2) {
    const auto whole = [&](int64_t count) { return count / unit * unit; };
    const int64_t across = whole(shape.width);
    const int64_t down = whole(shape.height);
    const int64_t in_row = whole(shape.width * shape.channels);
    const int64_t in_all = whole(shape.samples());
    tail(fmt::format("the tail of each row, from x {}", across),
         [=](int64_t x, int64_t, int) { return x >= across; });
    if (shape.channels > 1)
      tail(fmt::format("the tail of each row, from sample {}", in_row),
           [=](int64_t x, int64_t, int channel) { return x * shape.channels + channel >= in_row; });
    tail(fmt::format("the tail of the image, from sample {}", in_all),
         [=](int64_t x, int64_t y, int channel) { return shape.index(x, y, channel) >= in_all; });
    tail(fmt::format("what whole blocks leave, from x {} and from y {}", across, down),
         [=](int64_t x, int64_t y, int) { return x >= across || y >= down; });
  }
}

/// Where the samples' box reaches an edge of the image, from there to its far side.
void add_bands(const Shape& shape, const Region& box, std::vector<Part>& all) {
  const auto band = [&](const char* axis, bool is_after, int64_t edge) {
    const std::string after = fmt::format("from {} {} on", axis, edge);
    const std::string before = fmt::format("before {} {}", axis, edge);
    all.push_back(
        {is_after ? after : before, is_after ? before : after,
         [=, is_x = *axis == 'x'](int64_t x, int64_t y, int) { return ((is_x ? x : y) >= edge) == is_after; },
         usual_bits + 9});
  };
  const auto along = [&](const char* axis, int64_t first, int64_t count, int64_t length) {
    if (length - first - count <= count / 8) band(axis, true, first);
    if (first <= count / 8) band(axis, false, first + count);
  };
  along("x", box.x, box.width, shape.width);
  along("y", box.y, box.height, shape.height);
}

std::vector<Part> all_for(const Scene& scene, const Region& box) {
  std::vector<Part> all;
  if (scene.definition.op.window != nullptr) add_sides(scene.got, scene.window, all);
  for (int one = 0; scene.got.channels > 1 && one < scene.got.channels; ++one)
    add_with_opposite(all_but_channel(one), all);
  add_tails(scene.got, all);
  add_bands(scene.got, box, all);
  return all;
}

/// All of a small scope, and a sample of a large one.
std::vector<SamplePlace> census_of(const Shape& shape, const Scope& scope) {
  constexpr int64_t most = 1 << 17;
  std::vector<SamplePlace> places;
  Random random(1);
  for (int64_t index = 0; index < std::min(shape.samples(), most); ++index) {
    const int64_t sample =
        shape.samples() <= most ? index : static_cast<int64_t>(random.next() % shape.samples());
    if (scope[sample] != 0) places.emplace_back(shape, sample);
  }
  return places;
}

}  // namespace
}  // namespace pixelproof::parts

namespace pixelproof {

Region box_around(const Shape& shape, const SampleList& samples) {
  const std::int64_t row = shape.width * shape.channels;
  std::int64_t first = row;
  std::int64_t last = 0;
  std::int64_t start = 0;  // Of the sample's row. They come in order, which saves a division each.
  for (const std::int64_t sample : samples) {
    if (sample >= start + row) start = sample / row * row;
    first = std::min(first, sample - start);
    last = std::max(last, sample - start);
  }
  const std::int64_t left = first / shape.channels;
  const std::int64_t top = samples.front() / row;
  return {left, top, last / shape.channels - left + 1, samples.back() / row - top + 1};
}

std::optional<Part> part_around(const Scene& scene, const Scope& scope, const SampleList& samples) {
  const std::vector<SamplePlace> census = parts::census_of(scene.got, scope);
  std::optional<Part> tightest;
  double most_surprise = 0;
  for (Part& part : parts::all_for(scene, box_around(scene.got, samples))) {
    const auto holds = [&](const SamplePlace& place) { return part.holds(place.x, place.y, place.channel); };
    const auto holds_sample = [&](std::int64_t sample) { return holds({scene.got, sample}); };
    if (!holds_sample(samples.front()) || !holds_sample(samples.back())) continue;
    const auto size = static_cast<double>(std::max<std::int64_t>(std::ranges::count_if(census, holds), 1));
    part.share = size / static_cast<double>(std::max<std::size_t>(census.size(), 1));
    const double surprise = -static_cast<double>(samples.size()) * std::log2(part.share) - part.bits;
    if (surprise > most_surprise && std::ranges::all_of(samples, holds_sample))
      std::tie(most_surprise, tightest) = std::pair(surprise, std::move(part));
  }
  return tightest;
}

std::vector<Part> all_but_one_part(const Scene& scene, const Scope& scope) {
  const std::vector<SamplePlace> census = parts::census_of(scene.got, scope);
  if (census.empty()) return {};
  std::vector<Part> all{parts::all_but_channel(std::ranges::max(census, {}, &SamplePlace::channel).channel)};
  if (scene.definition.op.window != nullptr) all.push_back(parts::frame_of(scene.got, scene.window));
  std::erase_if(all, [&](const Part& part) {
    const auto holds = [&](const SamplePlace& place) { return part.holds(place.x, place.y, place.channel); };
    return std::ranges::all_of(census, holds) || std::ranges::none_of(census, holds);
  });
  return all;
}

std::pair<Scope, Scope> divided(const Shape& shape, const Scope& scope, const Part& part) {
  std::pair halves(scope, scope);
  std::int64_t sample = 0;
  for (std::int64_t y = 0; y < shape.height; ++y) {
    for (std::int64_t x = 0; x < shape.width; ++x) {
      for (int channel = 0; channel < shape.channels; ++channel)
        (part.holds(x, y, channel) ? halves.second : halves.first)[sample++] = 0;
    }
  }
  return halves;
}

}  // namespace pixelproof
