#include "reference/label.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "ops/operators/label.hpp"
#include "ops/refuse.hpp"
#include "reference/definition.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {
namespace {

/// The double nearest to a quotient that is not negative.
double nearest_double(std::int64_t sum, std::int64_t area) {
  const Rational exact = Rational(sum) / area;
  const double below = exact.get_d();  // It truncates.
  const double above = std::nextafter(below, HUGE_VAL);
  const int side = cmp(exact - below, above - exact);
  return side < 0 || (side == 0 && std::bit_cast<std::uint64_t>(below) % 2 == 0) ? below : above;
}

}  // namespace

Image label(const Image& in, int connectivity, Join join) {
  Image labels({Type::s32, in.width, in.height, 1});
  std::vector<std::int64_t> waiting;
  int count = 0;
  for (std::int64_t start = 0; start < in.pixels(); ++start) {
    if (in.get(start) == 0 || labels.get(start) != 0) continue;
    labels.set(start, ++count);
    for (waiting = {start}; !waiting.empty();) {
      const std::int64_t x = waiting.back() % in.width;
      const std::int64_t y = waiting.back() / in.width;
      waiting.pop_back();
      for (std::int64_t v = std::max<std::int64_t>(y - 1, 0); v <= std::min(y + 1, in.height - 1); ++v) {
        for (std::int64_t u = std::max<std::int64_t>(x - 1, 0); u <= std::min(x + 1, in.width - 1); ++u) {
          const std::int64_t next = in.index(u, v, 0);
          const bool touches = connectivity == 8 || u == x || v == y;
          if (!touches || labels.get(next) != 0 ||
              (join == Join::equal ? in.get(next) != in.get(start) : in.get(next) == 0))
            continue;
          labels.set(next, count);
          waiting.push_back(next);
        }
      }
    }
  }
  return labels;
}

std::vector<ComponentStats> label_stats(const Image& labels) {
  std::map<std::uint32_t, ComponentStats> by_label;
  for (std::int32_t y = 0, pixel = 0; y < labels.height; ++y) {
    for (std::int32_t x = 0; x < labels.width; ++x, ++pixel) {
      const auto label = static_cast<std::uint32_t>(static_cast<std::int64_t>(labels.get(pixel)));
      if (label == 0) continue;
      ComponentStats& row =
          by_label.try_emplace(label, ComponentStats{.label = label, .left = x, .top = y, .first = pixel})
              .first->second;
      const std::int32_t right = std::max(row.left + row.width, x + 1);
      row.left = std::min(row.left, x);
      row.width = right - row.left;
      row.height = y + 1 - row.top;
      ++row.area;
      row.sum_x += x;
      row.sum_y += y;
    }
  }
  std::vector<ComponentStats> rows;
  for (auto& [label, row] : by_label) {
    row.centroid_x = nearest_double(row.sum_x, row.area);
    row.centroid_y = nearest_double(row.sum_y, row.area);
    rows.push_back(row);
  }
  return rows;
}

Table stats_table(const Image& labels) { return label_op::components.table_of(label_stats(labels)); }

}  // namespace pixelproof::reference

namespace pixelproof::label_op {
namespace {

class LabelDefinition final : public Definition {
 public:
  LabelDefinition() : Definition(LabelProblem::op) {}

  [[nodiscard]] Answer answer(const Job& job) const override {
    const LabelParameters parameters = parameters_of(job.flags);
    Answer right{reference::label(job.inputs[0], parameters.connectivity, parameters.join)};
    for (std::int64_t pixel = 0; pixel < right.image.pixels(); ++pixel)
      right.components = std::max(right.components, static_cast<std::int64_t>(right.image.get(pixel)));
    if (stats.is_in(job.flags)) right.table = reference::stats_table(right.image);
    return right;
  }
};

class StatsDefinition final : public Definition {
 public:
  StatsDefinition() : Definition(LabelStatsProblem::op) {}

  [[nodiscard]] Answer answer(const Job& job) const override {
    const Image& labels = job.inputs[0];
    const double most = largest_of(job.flags).value_or(UINT32_MAX);
    for (std::int64_t pixel = 0; pixel < labels.pixels(); ++pixel) {
      if (labels.get(pixel) < 0 || labels.get(pixel) > most)
        refuse("it has a label that is negative, or above the largest");
    }
    return {.table = reference::stats_table(labels)};
  }
};

const bool defined =
    define(std::make_unique<LabelDefinition>()) && define(std::make_unique<StatsDefinition>());

}  // namespace
}  // namespace pixelproof::label_op
