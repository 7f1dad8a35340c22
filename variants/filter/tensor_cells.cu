// The windows of a cell of 4 x 2 outputs cover little more than one window does.
//
//     s s s s s s s s     a product takes one word from each of 8 rows, under each of 16 cells,
//     s s o o o o s s     times the weights placed once for each output o of a cell
//     s s o o o o s s
//     s s s s s s s s     a warp has two rows of 256 outputs at a time
//
// So the matrices have few zeros: a 15 x 15 window takes 10 products where `tensor-planes` takes 15.
// A tile with many doubts is summed again with six planes, which leave none.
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

/// Neighbouring lanes trade their halves of two vectors, so that each has a whole one.
__device__ uint4 exchanged(const FixedPoint& fixed, const int (&values)[vector_bytes]) {
  const auto cell = [&](int first) {
    const unsigned own = fixed.word(values + first);
    return __byte_perm(own, __shfl_xor_sync(all_lanes, own, 1), lane_t() % 2 == 0 ? 0x5410 : 0x3276);
  };
  return {cell(0), cell(4), cell(8), cell(12)};
}

/// Calls `visit(x, y)` for this warp's spans of a tile, while it returns true.
template <class Visit>
__device__ bool all_spans(const ByteTile& tile, Visit visit) {
#pragma unroll 1
  for (int x = 0; x < tile.outputs(); x += span_width) {
#pragma unroll 1
    for (int y = cell_height * warp_rank(); y < tile.rows(); y += cell_height * byte_tile_warps) {
      if (!visit(x, y)) return false;
    }
  }
  return true;
}

/// A lane's sums of one span, for three planes. Its outputs go by cell, then by vector, then along the row.
struct SpanSums {
  int4 each[cells_per_vector][weight_planes]{};

  __device__ int& at(int output, int plane) {
    int4& four = each[output / 4][plane];
    return output % 4 < 2 ? (output % 2 == 0 ? four.x : four.y) : (output % 2 == 0 ? four.z : four.w);
  }
};

/// The windows of a cell lie within the middle `words` of five, and within `groups` groups of rows.
template <int words, int groups>
class Cells {
 public:
  using Plan = PlanesPlan;
  [[maybe_unused]] static constexpr int blocks_wanted = groups == 1 ? 4 : 3;  // The simulator has no bounds.
  static constexpr int matrices = groups * words;
  static constexpr int fine_vectors = matrices * 2 * weight_planes * warp_size / 2;

  __device__ static void compute(const Plan& plan, const ByteTile& tile) {
    if (!plan.fine.go_first && __syncthreads_and(sum_coarsely(plan, tile)) != 0) return;
    if (plan.fine.are_exact()) return sum_exactly(plan, tile);
    redo_tile(plan.shape, plan.redo, tile.out(), tile.origin(), tile.outputs(), tile.rows());
  }

 private:
  static constexpr int first_word = (most_cell_words - words) / 2;

  /// In a matrix of weights, a lane has those of output g of a cell: four in a row, and the four below. This
  /// is the first one's staged column and row, from that output's.
  __device__ static int2 corner_of(int matrix, int lane) {
    return {4 * (first_word + matrix % words) - lane / 4 % cell_width,
            matrix / words * cell_group_rows + 2 * (lane % 4) - lane / 4 / cell_width};
  }

  /// Says whether it settled this warp's part of the tile.
  __device__ static bool sum_coarsely(const Plan& plan, const ByteTile& tile) {
    // 1. Place the weights in registers.
    uint2 weights[matrices * weight_planes];
#pragma unroll
    for (int index = 0; index < matrices * weight_planes; ++index) {
      const auto [first, row] = corner_of(index / weight_planes, lane_rank());
      weights[index] = {row < 0 ? 0 : plan.band.four(row, index % weight_planes, first),
                        plan.band.four(row + 1, index % weight_planes, first)};
    }
    const FixedPoint fixed = plan.fixed;
    return all_spans(tile, [&](int x, int y) {
      // 2. Multiply, and store what fixed point gives.
      SpanSums sums;
#pragma unroll
      for (int i = 0; i < vector_bytes; ++i) sums.at(i, 1) = fixed.start;
      add_products(x, y, sums, [&](int index) { return weights[index]; });
      int values[vector_bytes];
#pragma unroll
      for (int i = 0; i < vector_bytes; ++i)
        values[i] = FixedPoint::value(sums.at(i, 0), sums.at(i, 1), sums.at(i, 2));
      store_span(tile, x, y, exchanged(fixed, values));
      // 3. Redo what it leaves in doubt.
      return redo_doubts(plan.shape, plan.redo, tile, fixed.doubts(values), [&](int bit) {
        return int2{x + (lane_g() + bit / 2 % 2 * 8) * vector_bytes + bit / 4 * cell_width +
                        lane_t() % 2 * 2 + bit % 2,
                    y + lane_t() / 2};
      });
    });
  }

  /// The lower three planes leave a carry, and a mark if anything else.
  __device__ static void sum_exactly(const Plan& plan, const ByteTile& tile) {
    auto* weights = reinterpret_cast<uint2*>(
        dynamic_shared<uint4>() + (tile.rows() + groups * cell_group_rows - 1) * staged_row_vectors);
    expand_finely(plan, weights);
    __syncthreads();
    weights += lane_rank();
    const FixedPoint fixed = plan.fixed;
    const int start = plan.fine.start;
    const int one = 1 << fixed.bits;
    const int odd_tie = plan.fine.ties_to_even ? one : -1;
    all_spans(tile, [&](int x, int y) {
      SpanSums low;
      add_products(x, y, low, [&](int index) { return weights[index * warp_size]; });
      SpanSums high;
      int rests[vector_bytes];
#pragma unroll
      for (int i = 0; i < vector_bytes; ++i) {
        const int second = low.at(i, 1) + (low.at(i, 0) >> 8);
        const int third = low.at(i, 2) + (second >> 8);
        rests[i] = low.at(i, 0) | second | third;
        high.at(i, 0) = third >> 8, high.at(i, 1) = start;
      }
      add_products(x, y, high,
                   [&](int index) { return weights[(matrices * weight_planes + index) * warp_size]; });
      int values[vector_bytes];
#pragma unroll
      for (int i = 0; i < vector_bytes; ++i) {
        values[i] = FixedPoint::value(high.at(i, 0), high.at(i, 1), high.at(i, 2));
        if (((rests[i] | high.at(i, 0)) & 0xff) == 0 && (values[i] & (2 * one - 1)) == odd_tie) --values[i];
      }
      store_span(tile, x, y, exchanged(fixed, values));
      return true;
    });
  }

  /// The block lays out the matrices of the lower three planes, and then those of the upper three.
  __device__ static void expand_finely(const Plan& plan, uint2* weights) {
    const PlanShape& shape = plan.shape;
#pragma unroll 1
    for (int index = thread_rank(); index < matrices * warp_size * 2; index += byte_tile_threads) {
      const int matrix = index / (2 * warp_size);
      const int2 corner = corner_of(matrix, index / 2 % warp_size);
      const auto row = static_cast<unsigned>(corner.y + index % 2);
      unsigned digits[2][4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const auto sample = static_cast<unsigned>(corner.x + i - shape.sample_of(0));
        const unsigned column = over_channels(sample, shape.channels);
        const bool is_weight = row < static_cast<unsigned>(shape.window.height) &&
                               column < static_cast<unsigned>(shape.window.width) &&
                               column * shape.channels == sample;
        const float weight = is_weight ? plan.redo.weights[row * shape.window.width + column] : 0;
        constexpr int64_t halves = 0x808080808080;
        const int64_t signed_bytes = (__double2ll_rn(weight * plan.fine.scale) + halves) ^ halves;
        digits[0][i] = signed_bytes, digits[1][i] = signed_bytes >> FinePlanes::more_bits;
      }
#pragma unroll
      for (int plane = 0; plane < 2 * weight_planes; ++plane) {
        const auto& [a, b, c, d] = digits[plane / weight_planes];
        uint2* lanes =
            weights +
            ((plane / weight_planes * matrices + matrix) * weight_planes + plane % weight_planes) * warp_size;
        reinterpret_cast<unsigned*>(lanes)[index % (2 * warp_size)] =
            gather_bytes(a, b, c, d, plane % weight_planes);
      }
    }
  }

  /// `weights_of(index)` goes by matrix, then by plane.
  template <class WeightsOf>
  __device__ static void add_products(int x, int y, SpanSums& sums, WeightsOf weights_of) {
#pragma unroll
    for (int group = 0; group < groups; ++group) {
      const uint4* own =
          ByteTile::row(y + group * cell_group_rows + 2 * lane_t()) + x / vector_bytes + lane_g();
      uint4 samples[8];
      read_transposed(own, samples);
      read_transposed(own + 1, samples + 4);
#pragma unroll
      for (int word = 0; word < words; ++word) {
        uint2 weights[weight_planes];
#pragma unroll
        for (int plane = 0; plane < weight_planes; ++plane)
          weights[plane] = weights_of((group * words + word) * weight_planes + plane);
#pragma unroll
        for (int cell = 0; cell < cells_per_vector; ++cell) {
#pragma unroll
          for (int plane = 0; plane < weight_planes; ++plane)
            sums.each[cell][plane] =
                multiply_matrices(samples[cell + first_word + word], weights[plane], sums.each[cell][plane]);
        }
      }
    }
  }

  /// This lane's part of four matrices: one for each word of a vector.
  __device__ static void read_transposed(const uint4* own, uint4* samples) {
    // Multiplying by it moves a word to its matrix once. With a plain copy, the compiler moves it for every
    // product.
    const unsigned one = blockDim.y;
    const uint4 a = own[0];
    const uint4 b = own[8];
    const uint4 c = own[staged_row_vectors];
    const uint4 d = own[staged_row_vectors + 8];
    const auto matrix = [&](unsigned uint4::* word) {
      return uint4{a.*word * one, b.*word * one, c.*word * one, d.*word * one};
    };
    samples[0] = matrix(&uint4::x), samples[1] = matrix(&uint4::y);
    samples[2] = matrix(&uint4::z), samples[3] = matrix(&uint4::w);
  }
};

template <int words, int groups>
void run_with(const FilterProblem& problem, Context& context) {
  // The rest of the last group meets zero weights, and is never staged.
  const int unstaged = (groups * cell_group_rows + 1 - rows_under_cell(problem)) * staged_row_vectors;
  run_byte_tiles<Cells<words, groups>>(problem, context, make_planes_plan,
                                       unstaged + Cells<words, groups>::fine_vectors);
}

void run(const FilterProblem& problem, Context& context) {
  with_flag(has_narrow_cells(problem), [&](auto narrow) {
    constexpr int words = narrow.value ? fewest_cell_words : most_cell_words;
    cell_groups(problem) == 1 ? run_with<words, 1>(problem, context) : run_with<words, 2>(problem, context);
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
