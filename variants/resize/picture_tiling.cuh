// A block for each tile of the largest picture, in each plane. With no loop over tiles, a kernel has nothing
// to keep in registers for the next.
#pragma once

#include "variants/resize/padding.cuh"

namespace pixelproof {

struct OutputPlace {
  int image, x, y, channel;
};

/// The part of a picture that a tile covers.
struct PictureTile {
  [[nodiscard]] __device__ bool is_empty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] __device__ OutputPlace place(const Plane& in, int row, int sample) const {
    const int pixel = over_channels(sample, in.channels);
    return {in.image, left + pixel, top + row, in.first_channel + sample - pixel * in.channels};
  }

  template <class Visit>
  __device__ void for_each_part(int widest, int tallest, Visit visit) const {
#pragma unroll 1
    for (int x = 0, y = 0; y < height; x += widest) {
      visit(PictureTile{left + x, top + y, lesser(widest, width - x), lesser(tallest, height - y)});
      if (x + widest >= width) x = -widest, y += tallest;
    }
  }

  int left, top, width, height;
};

/// The output in the input's planes, less what no picture reaches. Enough is left for its blocks to fill the
/// letterbox soon.
inline Batch covered_by_pictures(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  Batch out = problem.out;
  out.widest /= 4, out.tallest /= 4;
  for (const ImagePlan& plan : plans)
    out.widest = greater(out.widest, plan.x.outputs), out.tallest = greater(out.tallest, plan.y.outputs);
  out.pixels = lesser(out.pixels, int64_t{out.images} * out.widest * out.tallest);
  out.layout = problem.in.layout;
  return out;
}

class PictureTiling {
 public:
  /// Sides fit an `int`, and no huge output leaves many blocks idle among small ones.
  static bool takes(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
    const Batch& out = problem.out;
    return std::ranges::all_of(plans, &ImagePlan::has_short_sides) &&
           1.0 * out.images * out.widest * out.tallest <
               std::max(8.0 * static_cast<double>(out.pixels), 0x1p26);
  }

  PictureTiling(int planes, int64_t columns, int rows, int width, int height)
      : width_(width),
        height_(height),
        by_across_(ceil_div(columns, width)),
        by_tiles_(by_across_.divisor() * ceil_div(rows, height)),
        blocks_(by_tiles_.divisor() * planes) {}

  [[nodiscard]] unsigned blocks() const { return blocks_; }
  [[nodiscard]] __device__ int height() const { return height_; }
  [[nodiscard]] __device__ int plane() const { return static_cast<int>(by_tiles_.quotient(blockIdx.x)); }

  [[nodiscard]] __device__ PictureTile tile(int columns, int rows) const {
    const unsigned index = by_tiles_.remainder(blockIdx.x);
    const int left = static_cast<int>(by_across_.remainder(index)) * width_;
    const int top = static_cast<int>(by_across_.quotient(index)) * height_;
    return {left, top, lesser(width_, columns - left), lesser(height_, rows - top)};
  }

 private:
  int width_, height_;
  IndexDivider by_across_, by_tiles_;
  unsigned blocks_;
};

/// `with_channels`, inside a kernel. A kernel that serves every count, or every type, holds only one copy of
/// the redo, which is most of its code.
template <class Visit>
__device__ void on_channels(int channels, Visit visit) {
  if (channels == 1) return visit(std::integral_constant<int, 1>{});
  if (channels == 3) return visit(std::integral_constant<int, 3>{});
  channels == 4 ? visit(std::integral_constant<int, 4>{}) : visit(std::integral_constant<int, 2>{});
}

/// What a block works on. Making it fills the block's share of the letterbox.
struct BlockWork {
  __device__ BlockWork(const Resizing& resizing, const PictureTiling& tiling)
      : in((fill_padding(resizing), resizing.problem.in.plane(tiling.plane()))),
        plan(resizing.plan_in_registers(in.image)),
        tile(tiling.tile(plan.x.outputs, plan.y.outputs)) {}

  Plane in;
  ImagePlan plan;
  PictureTile tile;
};

}  // namespace pixelproof
