// Each span of a row goes to a team of threads, which may be of any size, so that short rows and odd lengths
// leave few lanes idle. A thread has a few of the span's groups of columns, which are usually vectors.
//
//     row 0    | 0 | 1 | 2 | 0 | 1 | 2 | 0 | 1 | 2 | 0 | 1 |      a team of three
//     row 1    | 3 | 4 | 5 | 3 | 4 | 5 | 3 | 4 | 5 | 3 | 4 |
#pragma once

#include <algorithm>

#include "variants/common/tile_runs.cuh"

namespace pixelproof {

/// How a kernel cuts up rows.
struct RowCut {
  int group;  ///< Columns.
  int most_each = 4;
  int spare = 0;           ///< Columns that a row is taken to have beyond its own.
  bool by_pixels = false;  ///< Otherwise a column is a sample, and each plane has its own rows.
};

class RowTeams {
 public:
  /// The kernel's first parameter is its `RowTeams`.
  template <class... Parameters, class... Arguments>
  static void launch_over(const Batch& batch, RowCut cut, Context& context,
                          void (*kernel)(RowTeams, Parameters...), const Arguments&... arguments) {
    const int planes_per_image = cut.by_pixels ? 1 : batch.planes_per_image();
    const auto groups_in = [&](int width) {
      return ceil_div(int64_t{width} * (cut.by_pixels ? 1 : batch.plane_channels()) + cut.spare, cut.group);
    };
    // One small image ends soonest with the most threads.
    const int64_t groups = groups_in(batch.widest) * batch.tallest * planes_per_image;
    const int64_t repaid = batch.images > 1 ? cut.most_each : groups / (context.multiprocessors() * 512) + 1;
    const auto each = static_cast<int>(lesser<int64_t>(repaid, cut.most_each));
    const auto lanes = ceil_div<int64_t>(groups_in(batch.widest), each);
    const auto least = static_cast<int>(ceil_div(lanes, ceil_div(lanes, usual_threads)));
    const int unit = least > warp_size ? 8 : 2;  // Whole cache lines, or whole sectors.
    const int team = ceil_div(least, unit) * unit;
    const int rows = lesser(usual_threads / team, batch.tallest);
    for_each_run(
        batch, planes_per_image,
        [&](const ImageRecord& image) {
          return Extent{ceil_div(groups_in(image.width), team * each), ceil_div<int64_t>(image.height, rows)};
        },
        [&](const TileRun& run) {
          launch(context, {run.blocks(), dim3(team, rows)}, kernel,
                 RowTeams(run, planes_per_image, team * each * cut.group), arguments...);
        });
  }

  [[nodiscard]] __device__ int image() const {
    return static_cast<int>(over_channels<unsigned>(run_.plane(), planes_per_image_));
  }

  /// This block's, in a batch of the same layout. Its `samples_before` is left out.
  [[nodiscard]] __device__ Plane plane(const Batch& batch) const {
    const ImageRecord record = batch.image(image());
    const int channel = run_.plane() - image() * planes_per_image_;
    return {record.data + channel * record.plane_pitch,
            record.row_pitch,
            record.width,
            record.height,
            batch.plane_channels(),
            channel,
            image()};
  }

  [[nodiscard]] __device__ static int team() { return static_cast<int>(blockDim.x); }
  [[nodiscard]] __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] __device__ int span() const { return span_; }
  /// The span's first column, and its row.
  [[nodiscard]] __device__ int64_t x() const { return int64_t{run_.across()} * static_cast<unsigned>(span_); }
  [[nodiscard]] __device__ unsigned y() const { return run_.down() * blockDim.y + threadIdx.y; }

  /// Of a row of so many `columns`, those from the span's first on, up to `most`. None below the last row.
  [[nodiscard]] __device__ int columns_left(int64_t columns, int rows, int most) const {
    return y() < static_cast<unsigned>(rows)
               ? static_cast<int>(lesser<int64_t>(greater<int64_t>(columns - x(), 0), most))
               : 0;
  }

 private:
  RowTeams(const TileRun& run, int planes_per_image, int span)
      : run_(run), planes_per_image_(planes_per_image), span_(span) {}

  TileRun run_;
  int planes_per_image_, span_;
};

}  // namespace pixelproof
