// The windows of a cell of 4 x 2 outputs cover little more than one window does.
//
//     s s s s s s s s     a product takes one word from each of 8 rows, under each of 16 cells,
//     s s o o o o s s     times the weights placed once for each output o of a cell
//     s s o o o o s s
//     s s s s s s s s     a warp has two rows of 256 outputs at a time
//
// So the matrices have few zeros: a 15 x 15 window takes 10 products where `tensor-planes` takes 15.
#include "variants/filter/cells.cuh"
#include "variants/filter/planes_plan.cuh"

namespace pixelproof::tensor_cells_filter {
namespace {

constexpr int span_vectors = 16;  ///< A product has one cell of each.
constexpr int span_width = span_vectors * vector_bytes;
constexpr int cells_per_vector = vector_bytes / cell_width;

// Lane 4 g + t reads rows 2 t and 2 t + 1 of a group, at vectors g and g + 8, which has no bank conflicts.
// It ends with two outputs of each cell of those vectors.

/// Each lane has one vector of the two rows of a span.
__device__ void store_span(const ByteTile& tile, int x, int y, uint4 bytes) {
  __shared__ uint4 staged[byte_tile_warps][cell_height][span_vectors + 1];
  const Plane& out = tile.out();
  uint8_t* corner = out.row<uint8_t>(tile.origin().y + y) + tile.origin().x + x;
  const int outputs = lesser(tile.outputs() - x, span_width);
  const int row = lane_t() / 2;
  const int vector = lane_g() + lane_t() % 2 * 8;
  if ((misalignment(corner) | out.pitch | outputs) % vector_bytes == 0) {
    if (y + row < tile.rows() && vector * vector_bytes < outputs)
      reinterpret_cast<uint4*>(corner + row * out.pitch)[vector] = bytes;
    return;
  }
  __syncwarp();
  staged[warp_rank()][row][vector] = bytes;
  __syncwarp();
  if (const int team = lane_rank() / span_vectors; y + team < tile.rows())
    team_store<span_vectors, span_vectors>(corner + team * out.pitch, staged[warp_rank()][team], outputs);
}

/// The windows of a cell lie within the middle `words` of five, and within `groups` groups of rows.
template <int words, int groups>
class Cells {
 public:
  using Plan = PlanesPlan;
  [[maybe_unused]] static constexpr int blocks_wanted = groups == 1 ? 4 : 3;  // The simulator has no bounds.

  __device__ static bool compute(const Plan& plan, const ByteTile& tile) {
    // 1. Place the weights in registers.
    const Cells cells(plan.band);
    const FixedPoint fixed = plan.fixed;
#pragma unroll 1
    for (int x = 0; x < tile.outputs(); x += span_width) {
#pragma unroll 1
      for (int y = cell_height * warp_rank(); y < tile.rows(); y += cell_height * byte_tile_warps) {
        int values[vector_bytes];
        // 2. Multiply, and store what fixed point gives.
        cells.sum_span(x, y, fixed.start, values);
        store_span(tile, x, y, exchanged(fixed, values));
        // 3. Redo what it leaves in doubt.
        const bool settled = redo_doubts(plan.shape, plan.redo, tile, fixed.doubts(values), [&](int bit) {
          return int2{x + (lane_g() + bit / 2 % 2 * 8) * vector_bytes + bit / 4 * cell_width +
                          lane_t() % 2 * 2 + bit % 2,
                      y + lane_t() / 2};
        });
        if (!settled) return false;
      }
    }
    return true;
  }

 private:
  static constexpr int first_word = (most_cell_words - words) / 2;

  /// This lane's weights are those of output g of a cell.
  __device__ explicit Cells(const Band<weight_planes>& band) {
#pragma unroll
    for (int index = 0; index < groups * words * weight_planes; ++index) {
      const int group = index / (words * weight_planes);
      const int word = index / weight_planes % words;
      const int plane = index % weight_planes;
      const int row = group * cell_group_rows + 2 * lane_t() - lane_g() / cell_width;
      const int first = 4 * (first_word + word) - lane_g() % cell_width;
      weights_[group][word][plane] = {row < 0 ? 0 : band.four(row, plane, first),
                                      band.four(row + 1, plane, first)};
    }
  }

  /// The values go by cell, then by vector, then along the row.
  __device__ void sum_span(int x, int y, int start, int (&values)[vector_bytes]) const {
    int4 sums[cells_per_vector][weight_planes]{};
#pragma unroll
    for (auto& of_cell : sums) of_cell[1] = {start, start, start, start};
#pragma unroll
    for (int group = 0; group < groups; ++group) {
      const uint4* own =
          ByteTile::row(y + group * cell_group_rows + 2 * lane_t()) + x / vector_bytes + lane_g();
      uint4 samples[8];
      read_transposed(own, samples);
      read_transposed(own + 1, samples + 4);
#pragma unroll
      for (int word = 0; word < words; ++word) {
#pragma unroll
        for (int cell = 0; cell < cells_per_vector; ++cell) {
#pragma unroll
          for (int plane = 0; plane < weight_planes; ++plane) {
            sums[cell][plane] = multiply_matrices(samples[cell + first_word + word],
                                                  weights_[group][word][plane], sums[cell][plane]);
          }
        }
      }
    }
#pragma unroll
    for (int cell = 0; cell < cells_per_vector; ++cell) {
      const auto& [low, middle, high] = sums[cell];
      values[4 * cell] = FixedPoint::value(low.x, middle.x, high.x);
      values[4 * cell + 1] = FixedPoint::value(low.y, middle.y, high.y);
      values[4 * cell + 2] = FixedPoint::value(low.z, middle.z, high.z);
      values[4 * cell + 3] = FixedPoint::value(low.w, middle.w, high.w);
    }
  }

  /// This lane's part of four matrices: one for each word of a vector.
  __device__ void read_transposed(const uint4* own, uint4* samples) const {
    const uint4 a = own[0];
    const uint4 b = own[8];
    const uint4 c = own[staged_row_vectors];
    const uint4 d = own[staged_row_vectors + 8];
    const auto matrix = [&](unsigned uint4::* word) {
      return uint4{a.*word * one_, b.*word * one_, c.*word * one_, d.*word * one_};
    };
    samples[0] = matrix(&uint4::x), samples[1] = matrix(&uint4::y);
    samples[2] = matrix(&uint4::z), samples[3] = matrix(&uint4::w);
  }

  /// Neighbouring lanes trade their halves of two vectors, so that each has a whole one.
  __device__ static uint4 exchanged(const FixedPoint& fixed, const int (&values)[vector_bytes]) {
    const auto cell = [&](int first) {
      const unsigned own = fixed.word(values + first);
      return __byte_perm(own, __shfl_xor_sync(all_lanes, own, 1), lane_t() % 2 == 0 ? 0x5410 : 0x3276);
    };
    return {cell(0), cell(4), cell(8), cell(12)};
  }

  uint2 weights_[groups][words][weight_planes];
  /// Multiplying by it moves a word to its matrix once. With a plain copy, the compiler moves it for every
  /// product.
  unsigned one_ = blockDim.y;
};

void run(const FilterProblem& problem, Context& context) {
  const int groups = cell_groups(problem);
  // The rest of the last group meets zero weights, and is never staged.
  const int spare_vectors = (groups * cell_group_rows - rows_under_cell(problem)) * staged_row_vectors;
  with_flag(has_narrow_cells(problem), [&](auto narrow) {
    constexpr int words = narrow.value ? fewest_cell_words : most_cell_words;
    if (groups == 1)
      return run_byte_tiles<WithTileRedo<Cells<words, 1>>>(problem, context, make_planes_plan, spare_vectors);
    run_byte_tiles<WithTileRedo<Cells<words, 2>>>(problem, context, make_planes_plan, spare_vectors);
  });
}

const Registration tensor_cells(Variant<FilterProblem>{
    .info =
        {.name = "tensor-cells",
         .idea = "The planes of tensor-planes, with one product for cells of 4 x 2 outputs and 8 rows of "
                 "samples.",
         .inputs =
             "u8 to u8, with host weights of up to 17 samples by 15 rows, below about 30 times the divisor",
         // Outputs past the image are summed from unstaged bytes, and dropped, doubtful or not.
         .meant = {"uninitialised byte_filter.cuh"}},
    .accepts =
        [](const FilterProblem& problem) {
          return cell_groups(problem) <= 2 && all_have_plans(problem, make_planes_plan);
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::tensor_cells_filter
