#include "harness/compare/labels.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "ops/operators/label.hpp"
#include "reference/label.hpp"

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

std::string place_of(const Shape& shape, int depth, std::int64_t pixel) {
  const auto [z, y] = std::div(pixel / shape.width, shape.height / std::max(depth, 1));
  return fmt::format("x {}, y {}{}", pixel % shape.width, y, depth > 0 ? fmt::format(", z {}", z) : "");
}

std::optional<Mismatch> judge_partition(const Image& right, const Image& got, int depth) {
  const PartitionFaults faults = compare_partitions(right, got);
  const auto fault = [&](std::int64_t pixel, const char* what) {
    return Mismatch{"wrong-partition",
                    fmt::format("{} {}; {} of {} pixels are misplaced", place_of(right, depth, pixel), what,
                                faults.wrong_pixels, right.pixels())};
  };
  if (faults.background)
    return fault(*faults.background, right.get(*faults.background) == 0 ? "is background, but has a label"
                                                                        : "is foreground, but has no label");
  if (faults.split) return fault(*faults.split, "is split from its component");
  if (faults.merged) return fault(*faults.merged, "shares its label with another component");
  return std::nullopt;
}

}  // namespace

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

std::optional<Mismatch> judge_labels(const Answer& right, const Answer& got, bool with_stats, int depth,
                                     Accuracy claim) {
  const bool same_labels = right.image == got.image;
  std::optional<Mismatch> partition =
      same_labels ? std::nullopt : judge_partition(right.image, got.image, depth);
  if (with_stats && !partition) {
    if (auto stats =
            judge_rows(depth > 0 ? label_op::volume_components : label_op::components,
                       same_labels ? right.table : reference::stats_table(got.image, depth), got.table))
      return stats;
  }
  if (partition || claim == Accuracy::bounded) return partition;
  if (!same_labels) {
    const auto pixel =
        (std::ranges::mismatch(right.image.bytes, got.image.bytes).in1 - right.image.bytes.begin()) /
        size_of(Type::s32);
    return Mismatch{"wrong-numbering", fmt::format("the partition is right, but {} has label {} and not {}",
                                                   place_of(right.image, depth, pixel), got.image.get(pixel),
                                                   right.image.get(pixel))};
  }
  if (right.components == got.components) return std::nullopt;
  return Mismatch{"wrong-numbering",
                  fmt::format("it counts {} components, and there are {}", got.components, right.components)};
}

}  // namespace pixelproof
