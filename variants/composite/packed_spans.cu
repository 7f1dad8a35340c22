// Rows that are not aligned still move in aligned vectors: a lane splices its input from two, and a warp's
// output is shifted into place in shared memory.
#include "variants/common/groups.cuh"
#include "variants/common/vectors.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_spans_composite {
namespace {

constexpr int pixel_bytes = 4;
constexpr int warps = 4;
constexpr int spans_per_warp = 2;
constexpr int span_bytes = warp_size * vector_bytes;
constexpr int tile_bytes = warps * spans_per_warp * span_bytes;

/// A vector of a row. Near the row's ends, where an unaligned load would read past them, it is read by bytes.
class RowVector {
 public:
  RowVector() = default;
  __device__ RowVector(const Plane& plane, int64_t x, int64_t y) {
    const uint8_t* address = plane.row<uint8_t>(y) + x;
    const int64_t left = plane.row_samples() - x;
    if (x >= vector_bytes && left >= 2 * vector_bytes) {
      load_ = UnalignedLoad(address);
      skip_ = misalignment(address);
    } else if (left > 0) {
      const auto bytes =
          Group<uint8_t, vector_bytes>::load(address, static_cast<int>(lesser<int64_t>(left, vector_bytes)));
      load_ = UnalignedLoad(uint4{bytes.word(0), bytes.word(1), bytes.word(2), bytes.word(3)});
    }
  }

  [[nodiscard]] __device__ uint4 pixels() const { return load_.bytes(skip_); }

 private:
  UnalignedLoad load_;
  int skip_ = 0;
};

template <class Pixels>
__global__ void composite_spans(CompositeProblem problem, Tiling tiling, Pixels combine) {
  __shared__ uint4 staged[warps][warp_size + 1];
  const Plane top = problem.top.plane(tiling.plane());
  const Plane bottom = problem.bottom.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    const auto start = [&](int span) { return tile.x + (warp_rank() * spans_per_warp + span) * span_bytes; };
    RowVector above[spans_per_warp];
    RowVector below[spans_per_warp];
#pragma unroll
    for (int span = 0; span < spans_per_warp; ++span) {
      above[span] = RowVector(top, start(span) + lane_rank() * vector_bytes, tile.y);
      below[span] = RowVector(bottom, start(span) + lane_rank() * vector_bytes, tile.y);
    }
#pragma unroll
    for (int span = 0; span < spans_per_warp; ++span) {
      const auto bytes = lesser<int64_t>(out.row_samples() - start(span), span_bytes);
      if (bytes <= 0) break;
      const uint4 a = above[span].pixels();
      const uint4 b = below[span].pixels();
      __syncwarp();  // The last span may still be in use.
      staged[warp_rank()][lane_rank()] = {combine(a.x, b.x), combine(a.y, b.y), combine(a.z, b.z),
                                          combine(a.w, b.w)};
      __syncwarp();
      warp_store(out.row<uint8_t>(tile.y) + start(span), staged[warp_rank()], static_cast<int>(bytes));
    }
  });
}

void run(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.out);
  const Tiling tiling = Tiling::of_samples(problem.out, tile_bytes, 1);
  with_alphas(problem, [&]<class Pixels>(Pixels combine) {
    launch(context, {tiling.blocks(), warps * warp_size}, composite_spans<Pixels>, problem, tiling, combine);
  });
}

const Registration packed_spans(Variant<CompositeProblem>{
    .info = {.name = "packed-spans",
             .idea = "The arithmetic of `packed`, in 16-byte accesses whatever the alignment.",
             .inputs = "interleaved u8 with four channels, and no mask",
             // The remainder corrects the reciprocal. In place, a load drops its neighbours' bytes.
             .meant = {"inexact packed_pixels.cuh", "race vectors.cuh"}},
    .accepts =
        [](const CompositeProblem& problem) {
          return problem.out.type == Type::u8 && problem.out.plane_channels() == pixel_bytes &&
                 !problem.masked;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_spans_composite
