// A filter as matrix products. A warp has a patch of 16 x 64 outputs, in four blocks of 16 columns.
//
//     16 rows of 32 samples    x    a row of weights    =    16 x 16 outputs
//     | s s s s s s |               | a . . |                a lane has four in a row, in two rows
//     | s s s s s s |               | b a . |
//     | s s s s s s |               | c b a |
//
// The rows of the window add up in the accumulators. A weight is split into signed bytes, its planes, and
// each plane has its own sums.
#pragma once

#include "runtime/tensor_cores.cuh"
#include "variants/filter/byte_filter.cuh"

namespace pixelproof {

constexpr int patch_rows = 16;
constexpr int patch_blocks = 4;  ///< Of 16 columns.
constexpr int patch_width = patch_blocks * vector_bytes;

template <int planes>
struct Band {
  /// Each row of each plane, after 16 zeros and with zeros to follow.
  unsigned rows[tallest_taps][planes][13];

  /// A lead of 8 lets the tile be staged by aligned copies, and fits any centred window.
  static PlanShape shape_for(const FilterProblem& problem, const Weights& weights) {
    PlanShape shape(problem, weights);
    if (shape.lead <= 8 && shape.sample_of(shape.window.width - 1) - shape.lead <= 8) shape.lead = 8;
    return shape;
  }

  void set(const PlanShape& shape, int index, int weight) {
    const int byte = vector_bytes + shape.sample_of(index % shape.window.width);
    for (auto& plane : rows[index / shape.window.width]) {
      const auto digit = static_cast<std::int8_t>(weight);
      plane[byte / 4] |= unsigned{static_cast<uint8_t>(digit)} << 8 * (byte % 4);
      weight = (weight - digit) / 256;
    }
  }

  /// The four digits that meet a row's samples from `first` on, counted from the output's staged column.
  [[nodiscard]] __device__ unsigned four(int row, int plane, int first) const {
    const unsigned* words = rows[row][plane] + ((vector_bytes + first) >> 2);
    return __funnelshift_r(words[0], words[1], 8 * first);
  }

  /// The shared memory, in vectors, that `expand` fills.
  static int expanded_vectors(const FilterProblem& problem) {
    return problem.window.common.window.height * planes * warp_size;
  }

  /// Each lane's part of two bands: for outputs 4 t and 4 t + 1, and for the next two, so that it ends with
  /// four in a row.
  __device__ void expand(int height, uint4* expanded) const {
    const int output = lane_rank() / 8 * 4 + lane_rank() / 4 % 2;
    const int first = lane_rank() % 4 * 4 - output;
    for (int index = warp_rank(); index < height * planes; index += byte_tile_warps) {
      const auto at = [&](int offset) { return four(index / planes, index % planes, first + offset); };
      expanded[index * warp_size + lane_rank()] = {at(0), at(vector_bytes), at(-2), at(vector_bytes - 2)};
    }
  }
};

/// The sums of a patch's blocks of 16 x 16 outputs. A lane has four in a row of each block, in rows g and g
/// + 8.
template <int planes>
class BandedSums {
 public:
  /// `start` goes into the highest plane but one, or the only one.
  __device__ BandedSums(const uint4* bands, int height, int x, int y, int start) {
    const uint4* samples =
        ByteTile::row(y + lane_rank() % patch_rows) + x / vector_bytes + lane_rank() / patch_rows;
    bands += lane_rank();
    add_row(samples, bands, [&](int plane, int4 /*unset*/) {
      return plane == greater(planes - 2, 0) ? int4{start, start, start, start} : int4{};
    });
#pragma unroll 2
    for (int j = 1; j < height; ++j)
      add_row(samples + j * staged_row_vectors, bands + j * planes * warp_size,
              [](int /*plane*/, int4 sums) { return sums; });
  }

  /// This lane's outputs are numbered by block, then by row, then along the row.
  [[nodiscard]] __device__ int sum(int plane, int i) const {
    const int4& four = sums_[plane][i / 8][i / 2 % 2];
    return i / 4 % 2 == 0 ? (i % 2 == 0 ? four.x : four.y) : (i % 2 == 0 ? four.z : four.w);
  }

 private:
  template <class Before>
  __device__ void add_row(const uint4* samples, const uint4* bands, Before before) {
    uint4 columns[patch_blocks];
#pragma unroll
    for (int block = 0; block < patch_blocks; ++block) columns[block] = load_matrix(samples + block);
#pragma unroll
    for (int plane = 0; plane < planes; ++plane) {
      const uint4 band = bands[plane * warp_size];
#pragma unroll
      for (int block = 0; block < patch_blocks; ++block) {
        int4(&pair)[2] = sums_[plane][block];
        pair[0] = multiply_matrices(columns[block], {band.x, band.y}, before(plane, pair[0]));
        pair[1] = multiply_matrices(columns[block], {band.z, band.w}, before(plane, pair[1]));
      }
    }
  }

  int4 sums_[planes][patch_blocks][2]{};
};

/// A warp's 16 x 64 outputs. They go out through shared memory, so that the accesses are whole vectors.
class Patch {
 public:
  __device__ Patch(const uint4* bands, int x, int y) : bands_(bands), x_(x), y_(y) { __syncwarp(); }

  template <int planes>
  [[nodiscard]] __device__ BandedSums<planes> sums(int height, int start) const {
    return {bands_, height, x_, y_, start};
  }

  /// Where this lane's output `i` of the whole patch lies in the tile.
  [[nodiscard]] __device__ int2 place_of(int i) const {
    return {x_ + i / 8 * vector_bytes + lane_rank() % 4 * 4 + i % 4, y_ + i / 4 % 2 * 8 + lane_rank() / 4};
  }

  /// The four results from output `i` on.
  __device__ static void put(int i, unsigned word) {
    reinterpret_cast<unsigned*>(&row(i / 4 % 2 * 8 + lane_rank() / 4)[i / 8])[lane_rank() % 4] = word;
  }

  __device__ void store(const ByteTile& tile) const {
    __syncwarp();
    const Plane& out = tile.out();
    uint8_t* corner = out.row<uint8_t>(tile.origin().y + y_) + tile.origin().x + x_;
    const int rows = tile.rows() - y_;
    const int columns = tile.outputs() - x_;
    if ((misalignment(corner) | out.pitch) % vector_bytes == 0 && columns >= patch_width) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int y = half * 8 + lane_rank() / 4;
        if (y < rows)
          reinterpret_cast<uint4*>(corner + y * out.pitch)[lane_rank() % 4] = row(y)[lane_rank() % 4];
      }
      return;
    }
    corner += lane_rank();
#pragma unroll 4
    for (int y = 0; y < lesser(rows, patch_rows); ++y, corner += out.pitch) {
      const uint8_t* bytes = reinterpret_cast<const uint8_t*>(row(y)) + lane_rank();
      if (lane_rank() < columns) corner[0] = bytes[0];
      if (lane_rank() + warp_size < columns) corner[warp_size] = bytes[warp_size];
    }
  }

 private:
  __device__ static uint4* row(int y) {
    __shared__ uint4 patches[byte_tile_warps][patch_rows][patch_blocks + 1];
    return patches[warp_rank()][y];
  }

  const uint4* bands_;
  int x_, y_;
};

/// Calls `finish(patch)` for this warp's patches of a tile.
template <int planes, class Finish>
__device__ void for_each_patch(const PlanShape& shape, const Band<planes>& band, const ByteTile& tile,
                               Finish finish) {
  const int height = shape.window.height;
  const int down = ceil_div(tile.rows(), patch_rows);
  uint4* bands = dynamic_shared<uint4>() + (down * patch_rows + height - 1) * staged_row_vectors;
  band.expand(height, bands);
  __syncthreads();
  for (int y = 0; y < tile.rows(); y += patch_rows) {
    for (int x = warp_rank() * patch_width; x < tile.outputs(); x += byte_tile_warps * patch_width)
      finish(Patch(bands, x, y));
  }
}

}  // namespace pixelproof
