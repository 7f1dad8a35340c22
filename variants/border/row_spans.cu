// A warp writes a span of 2 KiB of one row in aligned vectors, four to a lane.
//
//     output   | pad | pad |  image | image | image |  pad |
//     vector     fill  mixed   copy    copy   mixed   fill
//
// A copy is spliced from two aligned loads, and a mixed vector goes one sample to a lane. It is no faster
// than `per-sample` in narrow images, or inside wide pads that are not constant.
#include "variants/border/placed.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof::row_spans_border {
namespace {

constexpr int vectors_per_lane = 4;
constexpr int span_bytes = vectors_per_lane * warp_size * vector_bytes;
constexpr int rows_per_block = 4;

/// The warp copies the vectors that `mixed` marks, one sample to a lane. The first starts at sample `first`.
template <class Bits>
__device__ void copy_mixed(const BorderRule& border, const PlacedPlane& plane, int row, Bits* out,
                           int64_t first, unsigned mixed) {
  constexpr int samples = vector_bytes / sizeof(Bits);
  while (mixed != 0) {
    int own = 0;
#pragma unroll
    for (int part = 0; part < warp_size / samples; ++part, mixed &= mixed - 1) {
      if (part == lane_rank() / samples) own = __ffs(static_cast<int>(mixed));
    }
    const int64_t sample = first + (own - 1) * samples + lane_rank() % samples;
    if (own != 0 && sample >= 0 && sample < plane.out.row_samples()) {
      out[sample] = Column<Bits>(plane.in, border, plane.source_sample(sample))[row];
    }
  }
}

/// Offsets are bytes from `start` in the output row, which is an aligned address.
template <class Bits>
__device__ void write_span(const BorderRule& border, const PlacedPlane& plane, int64_t y, int64_t start) {
  constexpr int bytes = sizeof(Bits);
  const auto offset_of = [&](int64_t sample) {
    return static_cast<int>(lesser<int64_t>(greater<int64_t>(sample * bytes - start, -64), span_bytes + 64));
  };
  const int row = plane.source_row(border, y);
  const int64_t left = -plane.source_sample(0);
  const int row_first = offset_of(0);
  const int row_end = offset_of(plane.out.row_samples());
  const int image_first = offset_of(left);
  const int image_end = offset_of(left + plane.in.row_samples());
  // An unaligned load reads past both its ends, which is allowed only between the view's rows.
  const int margin = row == 0 || row == plane.in.height - 1 ? vector_bytes : 0;
  const uint8_t* from = plane.in.row<uint8_t>(greater(row, 0)) + (start - left * bytes);
  uint8_t* to = plane.out.row<uint8_t>(y) + start;
  const auto offset = [](int own) { return (own * warp_size + lane_rank()) * vector_bytes; };
  const auto is_copy = [&](int at) {
    return row != outside && at >= image_first + margin && at + vector_bytes <= image_end - margin;
  };

  // 1. Load the copies, and then store them.
  UnalignedLoad loads[vectors_per_lane];
#pragma unroll
  for (int own = 0; own < vectors_per_lane; ++own) {
    if (is_copy(offset(own))) loads[own] = UnalignedLoad(from + offset(own));
  }
#pragma unroll
  for (int own = 0; own < vectors_per_lane; ++own) {
    if (is_copy(offset(own)))
      *reinterpret_cast<uint4*>(to + offset(own)) = loads[own].bytes(misalignment(from));
  }
#pragma unroll 1
  for (int own = 0; own < vectors_per_lane &&
                    (row == outside || image_first + margin > 0 || image_end - margin < span_bytes);
       ++own) {
    // 2. Fill what is constant, and mend the rest.
    const int at = offset(own);
    const bool beside = row == outside || at + vector_bytes <= image_first || at >= image_end;
    const bool is_fill =
        border.mode == BorderMode::constant && beside && at >= row_first && at + vector_bytes <= row_end;
    if (is_fill)
      *reinterpret_cast<uint4*>(to + at) = constant_vector<Bits>(border, plane.in, (start + at) / bytes);
    const unsigned mixed = __ballot_sync(all_lanes, at < row_end && !is_fill && !is_copy(at));
    copy_mixed(border, plane, row, plane.out.row<Bits>(y), (start + own * warp_size * vector_bytes) / bytes,
               mixed);
  }
}

template <class Bits>
__global__ void PIXELPROOF_BOUNDS(rows_per_block* warp_size, 8)
    border_row_spans(BorderProblem problem, Tiling tiling) {
  const PlacedPlane plane(problem, tiling);
  if (!plane.valid) return;
  // A row that starts late in its first vector can need one span more than its length does.
  const int64_t row_bytes = plane.out.row_samples() * sizeof(Bits);
  tiling.for_each(row_bytes + vector_bytes - 1, plane.out.height, [&](Tile tile) {
    const int64_t y = tile.y + warp_rank();
    if (y >= plane.out.height) return;
    const int64_t start = tile.x - misalignment(plane.out.row<Bits>(y));
    if (start < row_bytes) write_span<Bits>(problem.border, plane, y, start);
  });
}

void run(const BorderProblem& problem, Context& context) {
  const Batch& out = problem.out;
  const Tiling tiling(out, out.planes(), span_bytes, rows_per_block, [&](const ImageRecord& image) {
    return Extent{int64_t{image.width} * out.plane_channels() * size_of(out.type) + vector_bytes - 1,
                  image.height};
  });
  with_bits_of(out.type, [&]<class Bits>(Bits) {
    launch(context, {tiling.blocks(), rows_per_block * warp_size}, border_row_spans<Bits>, problem, tiling);
  });
}

const Registration row_spans(Variant<BorderProblem>{
    .info = {.name = "row-spans",
             .idea = "Spans of a row move in 16-byte accesses, whatever the two alignments.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::row_spans_border
