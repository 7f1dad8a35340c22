#include "proptests/labeling.hpp"

#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "io/stats_table.hpp"
#include "proptests/patterns.hpp"

namespace pixelproof {
namespace {

/// The label of the other image that each label first met. Neither is ever 0.
class Partners {
 public:
  explicit Partners(std::int64_t pixels) : pixels_(static_cast<double>(pixels)) {}

  double meet(double label, double other) {
    double& partner = slot(label);
    if (partner == 0) partner = other;
    return partner;
  }

 private:
  /// Labels are nearly always counts or places of pixels. Hashing millions of them takes seconds.
  double& slot(double label) {
    const bool is_index = label > 0 && label <= pixels_ && label == std::floor(label);
    if (!is_index) return by_hash_[label];
    const auto index = static_cast<std::size_t>(label);
    if (index >= by_index_.size()) by_index_.resize(index + 1);
    return by_index_[index];
  }

  double pixels_;
  std::vector<double> by_index_;
  std::unordered_map<double, double> by_hash_;
};

}  // namespace

Image draw_mask(Draw& draw, Size size) {
  if (draw.one_in(3)) {
    const std::string name = draw.name<Pattern>();
    draw.aim(name);
    return pattern_mask(parse_enum<Pattern>(name, "pattern"), size.width, size.height);
  }
  const bool critical = draw.one_in(2);
  draw.aim(critical ? "near percolation" : "any density");
  const int density = critical ? draw.pick({41, 59}) + draw.between(-5, 10) : draw.between(0, 100);
  const int granularity = draw.pick({1, 1, 1, 2, 4, draw.between(1, 16)});
  return random_mask(size.width, size.height, granularity, density, draw.seed());
}

std::int64_t table_capacity(const Case& test) {
  std::int64_t runs = 0;
  for (const Item& item : test.items) {
    const Image& image = item.inputs.front();
    for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
      runs +=
          image.get(sample) != 0 && (sample % image.width == 0 || image.get(sample) != image.get(sample - 1))
              ? 1
              : 0;
    }
  }
  return runs;
}

std::optional<Mismatch> judge_stats(const std::vector<ComponentStats>& right,
                                    const std::vector<ComponentStats>& got) {
  if (right.size() != got.size())
    return Mismatch{"wrong-stats",
                    fmt::format("the table has {} rows but should have {}", got.size(), right.size())};
  const auto [one, other] = std::ranges::mismatch(right, got);
  if (one == right.end()) return std::nullopt;
  const auto right_cells = stats_cells(*one);
  const auto got_cells = stats_cells(*other);
  std::string cells;
  for (std::size_t column = 0; column < stats_columns.size(); ++column) {
    if (right_cells.at(column) == got_cells.at(column)) continue;
    cells += fmt::format("{}{} is {} but should be {}", cells.empty() ? "" : ", ", stats_columns.at(column),
                         got_cells.at(column), right_cells.at(column));
  }
  return Mismatch{"wrong-stats", fmt::format("label {}: {}", one->label, cells)};
}

PartitionFaults compare_partitions(const Image& right, const Image& got) {
  PartitionFaults faults;
  Partners got_for(right.pixels());
  Partners right_for(right.pixels());
  std::pair<double, double> agreed;  // Most pixels repeat the last pair, and need no lookup.
  for (std::int64_t pixel = 0; pixel < right.pixels(); ++pixel) {
    const double one = right.get(pixel);
    const double other = got.get(pixel);
    std::optional<std::int64_t>* fault = nullptr;
    if (one == 0 || other == 0) {
      if (one != other) fault = &faults.background;
    } else if (agreed != std::pair(one, other)) {
      const bool split = got_for.meet(one, other) != other;
      const bool merged = right_for.meet(other, one) != one;
      if (split && merged && !faults.merged) faults.merged = pixel;
      if (split || merged) {
        fault = split ? &faults.split : &faults.merged;
      } else {
        agreed = {one, other};
      }
    }
    if (fault == nullptr) continue;
    ++faults.wrong_pixels;
    if (!*fault) *fault = pixel;
  }
  return faults;
}

}  // namespace pixelproof
