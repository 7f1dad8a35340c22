#include "reference/label.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ops/operators/label.hpp"
#include "ops/refuse.hpp"
#include "ops/volume.hpp"
#include "reference/definition.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {
namespace {

struct Step {
  int x, y, z;
};

/// Those that change at most one coordinate, two or three.
std::vector<Step> steps_to_neighbours(int connectivity) {
  const int most = connectivity <= 6 ? 1 : (connectivity <= 18 ? 2 : 3);
  const int reach = label_op::is_of_volumes(connectivity) ? 1 : 0;
  std::vector<Step> steps;
  for (int z = -reach; z <= reach; ++z) {
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x) {
        if (const int changed = x * x + y * y + z * z; changed > 0 && changed <= most)
          steps.push_back({x, y, z});
      }
    }
  }
  return steps;
}

std::vector<VolumeStats> volume_stats(const Image& labels, int depth) {
  std::map<std::uint32_t, VolumeStats> by_label;
  const auto widen = [](std::int32_t& start, std::int32_t& length, std::int32_t at) {
    length = std::max(start + length, at + 1) - std::min(start, at);
    start = std::min(start, at);
  };
  for (std::int32_t z = 0, pixel = 0; z < depth; ++z) {
    for (std::int32_t y = 0; y < labels.height / depth; ++y) {
      for (std::int32_t x = 0; x < labels.width; ++x, ++pixel) {
        const auto label = static_cast<std::uint32_t>(static_cast<std::int64_t>(labels.get(pixel)));
        if (label == 0) continue;
        VolumeStats& row =
            by_label
                .try_emplace(label,
                             VolumeStats{.label = label, .left = x, .top = y, .first = pixel, .front = z})
                .first->second;
        widen(row.left, row.width, x), widen(row.top, row.height, y), widen(row.front, row.depth, z);
        ++row.area, row.sum_x += x, row.sum_y += y, row.sum_z += z;
      }
    }
  }
  std::vector<VolumeStats> rows;
  for (auto& [label, row] : by_label) {
    row.centroid_x = nearest_double(Rational(row.sum_x) / row.area);
    row.centroid_y = nearest_double(Rational(row.sum_y) / row.area);
    row.centroid_z = nearest_double(Rational(row.sum_z) / row.area);
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

Image label(const Image& in, int connectivity, Join join, int min_area, int depth) {
  const std::vector<Step> steps = steps_to_neighbours(connectivity);
  const std::int64_t slices = std::max(depth, 1);
  const std::int64_t height = in.height / slices;
  Image labels({Type::s32, in.width, in.height, 1});
  std::vector<bool> reached(in.pixels());
  std::vector<std::uint32_t> members;
  int count = 0;
  for (std::uint32_t start = 0; start < in.pixels(); ++start) {
    if (in.get(start) == 0 || reached[start]) continue;
    reached[start] = true;
    members = {start};
    for (std::size_t next = 0; next < members.size(); ++next) {
      const auto [row, column] = std::div(std::int64_t{members[next]}, in.width);
      const auto [slice, line] = std::div(row, height);
      for (const Step step : steps) {
        const std::int64_t x = column + step.x;
        const std::int64_t y = line + step.y;
        const std::int64_t z = slice + step.z;
        if (x < 0 || y < 0 || z < 0 || x >= in.width || y >= height || z >= slices) continue;
        const std::int64_t other = in.index(x, z * height + y, 0);
        if (reached[other] || (join == Join::equal ? in.get(other) != in.get(start) : in.get(other) == 0))
          continue;
        reached[other] = true;
        members.push_back(other);
      }
    }
    if (std::ssize(members) < min_area) continue;
    ++count;
    for (const std::uint32_t pixel : members) labels.set(pixel, count);
  }
  return labels;
}

std::vector<ComponentStats> label_stats(const Image& labels) {
  std::vector<ComponentStats> rows;
  for (const VolumeStats& row : volume_stats(labels, 1))
    rows.push_back({0, row.label, row.area, row.left, row.top, row.width, row.height, row.first, row.sum_x,
                    row.sum_y, row.centroid_x, row.centroid_y});
  return rows;
}

Table stats_table(const Image& labels, int depth) {
  return depth == 0 ? label_op::components.table_of(label_stats(labels))
                    : label_op::volume_components.table_of(volume_stats(labels, depth));
}

void require_labels(const Image& labels, const Flags& flags) {
  const double most = label_op::largest_of(flags).value_or(UINT32_MAX);
  for (std::int64_t pixel = 0; pixel < labels.pixels(); ++pixel) {
    if (labels.get(pixel) < 0 || labels.get(pixel) > most)
      refuse("it has a label that is negative, or above the largest");
  }
}

}  // namespace pixelproof::reference

namespace pixelproof::label_op {
namespace {

class LabelDefinition final : public Definition {
 public:
  LabelDefinition() : Definition(LabelProblem::op) {}

  [[nodiscard]] Answer answer(const Job& job) const override {
    const LabelParameters parameters = parameters_of(job.flags);
    const int depth = depth_of(op, job.flags);
    Answer right{reference::label(job.inputs[0], parameters.connectivity, parameters.join,
                                  parameters.min_area, depth)};
    for (std::int64_t pixel = 0; pixel < right.image.pixels(); ++pixel)
      right.components = std::max(right.components, static_cast<std::int64_t>(right.image.get(pixel)));
    if (stats.is_in(job.flags)) right.table = reference::stats_table(right.image, depth);
    return right;
  }
};

class StatsDefinition final : public Definition {
 public:
  StatsDefinition() : Definition(LabelStatsProblem::op) {}

  [[nodiscard]] Answer answer(const Job& job) const override {
    reference::require_labels(job.inputs[0], job.flags);
    return {.table = reference::stats_table(job.inputs[0], depth_of(op, job.flags))};
  }
};

const bool defined =
    define(std::make_unique<LabelDefinition>()) && define(std::make_unique<StatsDefinition>());

}  // namespace
}  // namespace pixelproof::label_op
