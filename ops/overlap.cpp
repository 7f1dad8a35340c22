#include "ops/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace pixelproof {
namespace {

/// A plane's rows, in order of address.
struct Rows {
  std::int64_t first, pitch, bytes, count;

  [[nodiscard]] std::int64_t end() const { return first + (count - 1) * pitch + bytes; }

  /// Only the first row that ends after `begin` need be tried.
  [[nodiscard]] bool meets(std::int64_t begin, std::int64_t length) const {
    const std::int64_t row = begin < first + bytes ? 0 : (begin - first - bytes) / pitch + 1;
    return row < count && first + row * pitch < begin + length;
  }
};

Rows rows_of(const Plane& plane, Type type) {
  const std::int64_t bytes = plane.row_samples() * size_of(type);
  const auto top = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(plane.data));
  return {top + std::min<std::int64_t>(0, (plane.height - 1) * plane.pitch),
          plane.height > 1 ? std::abs(plane.pitch) : bytes, bytes, plane.height};
}

/// With one pitch, each row of `later` lies among those of `earlier` as its first does.
bool meet(const Rows& earlier, const Rows& later) {
  const std::int64_t distinct = earlier.pitch == later.pitch ? 1 : later.count;
  for (std::int64_t row = 0; row < distinct; ++row) {
    if (earlier.meets(later.first + row * later.pitch, later.bytes)) return true;
  }
  return false;
}

}  // namespace

bool images_overlap(const std::vector<const Batch*>& batches) {
  std::vector<Rows> planes;
  for (const Batch* batch : batches) {
    for (int index = 0; index < batch->planes(); ++index)
      planes.push_back(rows_of(batch->host_plane(index), batch->type));
  }
  std::ranges::sort(planes, {}, &Rows::first);
  for (auto one = planes.begin(); one != planes.end(); ++one) {
    for (auto other = one + 1; other != planes.end() && other->first < one->end(); ++other) {
      if (meet(*one, *other)) return true;
    }
  }
  return false;
}

}  // namespace pixelproof
