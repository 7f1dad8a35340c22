// What the variants whose nodes are pixels share. Their forest lies in the output, so they need little
// scratch.
#pragma once

#include "variants/label/numbering.cuh"
#include "variants/label/union_find.cuh"

namespace pixelproof {

/// Each pixel of the output holds its parent's raster index, or `background`.
constexpr int background = INT32_MIN;

struct PixelParents {
  Plane out;

  __device__ int* operator()(int node) const {
    if (out.pitch == int64_t{out.width} * static_cast<int>(sizeof(int))) return out.row<int>(0) + node;
    return out.row<int>(node / out.width) + node % out.width;
  }
  [[nodiscard]] __device__ int node(int64_t x, int64_t y) const {
    return static_cast<int>(y * out.width + x);
  }
};

/// Makes each foreground pixel its own root.
void start_forest(const LabelProblem& problem, Context& context);

enum class Order { raster, arrival };

/// Turns that forest into labels, counts and stats.
void number_forest(const LabelProblem& problem, Context& context, Order order = Order::raster);

/// An input's pixels, and which of them join.
class Mask {
 public:
  __device__ Mask(const LabelProblem& problem, int image)
      : in_(problem.in.plane(image)),
        bytes_(size_of(problem.in.type)),
        by_value_(problem.join == Join::equal),
        touching_(problem) {}

  /// Equal for pixels that join; 0 for background, and outside the image.
  __device__ unsigned operator()(int64_t x, int64_t y) const {
    if (x < 0 || y < 0 || x >= in_.width || y >= in_.height) return 0;
    const unsigned value = bytes_ == 1
                               ? in_.row<uint8_t>(y)[x]
                               : (bytes_ == 2 ? in_.row<std::uint16_t>(y)[x] : in_.row<unsigned>(y)[x]);
    return by_value_ || value == 0 ? value : 1;
  }

  /// Calls `visit(dx, dy)` for each earlier neighbour that the pixel joins.
  template <class Visit>
  __device__ void for_each_link(int64_t x, int64_t y, Visit visit) const {
    const unsigned own = (*this)(x, y);
    if (own == 0) return;
    const bool has_above = !touching_.starts_slice(y);
    const bool above = has_above && (*this)(x, y - 1) == own;
    if (above) visit(0, -1);
    if ((*this)(x - 1, y) == own) visit(-1, 0);
    // A pixel above joins both its own neighbours already.
    for (int dx = -1; dx <= 1 && touching_.diagonal && has_above && !above; dx += 2) {
      if ((*this)(x + dx, y - 1) == own) visit(dx, -1);
    }
  }

  /// Likewise in the slice before, for enough of them to connect all. `dy` counts the rows of the tall image.
  template <class Visit>
  __device__ void for_each_link_back(int64_t x, int64_t y, Visit visit) const {
    const int back = -touching_.slice_rows;
    const unsigned own = back == 0 || y + back < 0 ? 0 : (*this)(x, y);
    if (own == 0) return;
    const auto joins = [&](int dx, int dy) { return (*this)(x + dx, y + dy) == own; };
    const int first = touching_.starts_slice(y) ? 0 : -1;
    if (joins(0, back)) {
      const bool is_linked_beside =
          (joins(-1, 0) && joins(-1, back)) || (first < 0 && joins(0, -1) && joins(0, back - 1));
      if (!is_linked_beside) visit(0, back);
      return;
    }
    if (touching_.most_steps_back == 0) return;
#pragma unroll 1
    for (int dy = first; dy <= (touching_.starts_slice(y + 1) ? 0 : 1); ++dy) {
#pragma unroll 1
      for (int dx = -1; dx <= 1; ++dx) {
        if (dx * dx + dy * dy <= touching_.most_steps_back && joins(dx, back + dy) && !joins(dx, dy))
          visit(dx, back + dy);
      }
    }
  }

 private:
  Plane in_;
  int bytes_;
  bool by_value_;
  Touching touching_;
};

/// Unites each pixel with the neighbours that it joins.
void unite_pixels(const LabelProblem& problem, Context& context);

}  // namespace pixelproof
