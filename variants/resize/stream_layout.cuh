// The sizes of the tiles of streaming.cuh, and where their parts lie in shared memory.
#pragma once

#include "variants/resize/double_finish.cuh"
#include "variants/resize/picture_tiling.cuh"
#include "variants/resize/row_stream.cuh"

namespace pixelproof {

constexpr int rows_together = 4;  ///< They share the weights along them.
constexpr int most_stream_warps = 8;

template <class Number, int count>
struct alignas(lesser<int>(count * sizeof(Number), vector_bytes)) Several {
  Number each[count];
};

/// A lane has this many words of each row of `T`, and sums them as `Sum`.
template <class T, class Sum, int lane_words>
struct StreamShape {
  using Sample = T;
  using Number = Sum;
  using Stream = RowStream<lane_words == 4 ? 4 : 8>;
  static constexpr int words = lane_words;
  static constexpr int warp_bytes = warp_size * words * 4;
  static constexpr int slot_bytes = Stream::slot_bytes(warp_bytes) + vector_bytes;
  static constexpr int ring_bytes = Stream::depth * slot_bytes;
  /// A window along a row is padded with weights of 0, to aligned groups of this many pixels.
  static constexpr int group = sizeof(Number) == 4 ? 4 : 1;

  /// An output's inputs, from the tile's first: rows, or groups of pixels.
  struct alignas(2 * sizeof(Number)) Window {
    Number reciprocal;
    std::int16_t first;
    std::uint16_t count : 15, reads_every_tap : 1;
  };
};

struct StreamLayout {
  /// The widest tile that these warps hold, or one of width 0.
  template <class Shape>
  static StreamLayout of(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int warps,
                         int height) {
    using T = Shape::Sample;
    constexpr int number_bytes = sizeof(typename Shape::Number);
    const int columns = warps * Shape::warp_bytes / sizeof(T);
    const int pixels = columns / problem.in.plane_channels();
    int64_t width = pixels;
    int64_t groups = 0;
    int64_t inputs = 0;
    int widest = 0;
    for (const ImagePlan& plan : plans) {
      const int64_t spare = pixels - plan.x.most_taps() - 6;  // Each end is aligned.
      if (spare < 0) return {};
      if (plan.x.step != 0 && plan.x.inputs + 3 > pixels)
        width = lesser(width, spare * plan.x.unit / plan.x.step + 1);
      groups = greater(groups, ceil_div(plan.x.most_taps() + Shape::group - 1, Shape::group));
      inputs = greater(inputs,
                       lesser<int64_t>(ceil_div((height - 1) * plan.y.step, plan.y.unit) + plan.y.most_taps(),
                                       plan.y.inputs));
      widest = greater(widest, plan.x.outputs);
    }
    // Rows that start two vectors apart in the banks keep a pixel's four from meeting.
    StreamLayout layout{warps, ceil_div(widest, ceil_div<int>(widest, width)), columns + 32 / number_bytes};
    const auto take = [&](int64_t bytes) {
      return std::exchange(layout.bytes, layout.bytes + ceil_div<int>(bytes, vector_bytes) * vector_bytes);
    };
    take(warps * Shape::ring_bytes);
    layout.sums = take(rows_together * layout.pitch * number_bytes);
    layout.magnitudes = take(SampleSizes<T>::are_measured ? rows_together * columns * 2 : 0);
    layout.across = take(groups * layout.width * Shape::group * number_bytes);
    layout.down = take(inputs * (problem.filter == ResizeFilter::cubic ? 4 : 2) * number_bytes);
    layout.columns = take(layout.width * sizeof(typename Shape::Window));
    layout.rows = take((height + rows_together) * sizeof(typename Shape::Window));
    layout.totals = take((layout.width + height) * sizeof(double));
    layout.finest = take(sizeof(unsigned));
    return layout.bytes + static_bytes <= most_shared_bytes() ? layout : StreamLayout{};
  }

  static constexpr std::size_t static_bytes = 1 << 10;
  int warps = 0, width = 0;
  int pitch = 0;  ///< Of the rows of sums.
  int bytes = 0, sums = 0, magnitudes = 0, across = 0, down = 0, columns = 0, rows = 0, totals = 0,
      finest = 0;
};

template <class Shape>
struct StreamMemory {
  using Number = Shape::Number;

  __device__ explicit StreamMemory(const StreamLayout& layout)
      : rings(held_in_register(dynamic_shared<uint8_t>())),
        sums(reinterpret_cast<Number*>(rings + layout.sums)),
        down(reinterpret_cast<Number*>(rings + layout.down)),
        magnitudes(reinterpret_cast<std::uint16_t*>(rings + layout.magnitudes)),
        across(reinterpret_cast<Several<Number, Shape::group>*>(rings + layout.across)),
        columns(reinterpret_cast<Shape::Window*>(rings + layout.columns)),
        rows(reinterpret_cast<Shape::Window*>(rings + layout.rows)),
        totals(reinterpret_cast<double*>(rings + layout.totals)),
        finest(reinterpret_cast<unsigned*>(rings + layout.finest)) {}

  uint8_t* rings;
  Number *sums, *down;
  std::uint16_t* magnitudes;              ///< By column, and then by row.
  Several<Number, Shape::group>* across;  ///< By group, and then by output.
  Shape::Window *columns, *rows;
  double* totals;  ///< The columns', and then the rows'.
  unsigned* finest;
};

/// The blocks that cover a problem with the fewest warps.
template <class Shape>
class StreamTiles {
 public:
  StreamTiles(const ResizeProblem& problem, const std::vector<ImagePlan>& plans)
      : problem_(problem), plans_(plans) {
    constexpr int most_taps = 512;
    constexpr int usual_inputs = 320;  // Rows under a tile.
    if (!PictureTiling::takes(problem, plans) || !has_short_pitches(problem.in)) return;
    for (const ImagePlan& plan : plans) {
      const Axis& y = plan.y;
      if (y.outputs > y.inputs || y.step < y.unit || y.most_taps() > most_taps) return;
      height = lesser<int64_t>(
          height, greater<int64_t>(usual_inputs - y.most_taps(), y.most_taps()) * y.unit / y.step + 1);
    }
    double least = HUGE_VAL;
    const int widest = covered_by_pictures(problem, plans).widest;
    for (int warps = 1; warps <= most_stream_warps; ++warps) {
      const StreamLayout tried = StreamLayout::of<Shape>(problem, plans, warps, height);
      if (tried.width == 0) continue;
      // Each block has a table of its own; but large ones leave a multiprocessor part empty.
      const double cost = ceil_div(widest, tried.width) * (warps + 0.25) * (warps > 4 ? 1.15 : 1);
      if (cost < least) least = cost, layout = tried;
    }
  }

  [[nodiscard]] bool fit() const { return layout.width != 0; }

  /// Shortens the tiles until they fill the device. `more_bytes(height)` is what else may use their memory.
  template <class Kernel, class MoreBytes>
  PictureTiling spread(const Context& context, Kernel kernel, MoreBytes more_bytes) {
    const Batch out = covered_by_pictures(problem_, plans_);
    const int tallest = height;
    // Shorter tiles have smaller tables, so that more may fit.
    for (int round = 0; round < 2; ++round) {
      const int64_t resident = resident_blocks(context, kernel, layout.warps * warp_size,
                                               greater(layout.bytes, more_bytes(height)));
      height = lesser(strip_height(out, layout.width * out.plane_channels(), resident, 2, tallest), tallest);
      layout = StreamLayout::of<Shape>(problem_, plans_, layout.warps, height);
    }
    return {out.planes(), out.widest, out.tallest, layout.width, height};
  }

  StreamLayout layout;
  int height = 64;

 private:
  const ResizeProblem& problem_;
  const std::vector<ImagePlan>& plans_;
};

}  // namespace pixelproof
