// A few rows of a warp's 512 bytes, loaded straight into registers and all in flight at once. It needs no
// shared memory and no barrier, but only serves windows that reach a word to each side.
//
//              lane y   lane 0     lane 1           lane 31   lane 16 + y
//     row y    | word | 16 bytes | 16 bytes | ... | 16 bytes | word |
//                              <-+->  neighbours trade a word by shuffle
#pragma once

#include "variants/common/vectors.cuh"
#include "variants/common/window.cuh"

namespace pixelproof {

constexpr int halo_bytes = sizeof(unsigned);
constexpr int register_warps = 4;
constexpr int register_threads = register_warps * warp_size;
/// A lane's vector, between a word from each neighbour.
constexpr int row_words = (vector_bytes + 2 * halo_bytes) / sizeof(unsigned);

/// Whether every row is aligned, and ends with a whole vector.
inline bool has_whole_vectors(const Batch& batch) {
  for (int index = 0; index < (batch.ragged != nullptr ? batch.images : 1); ++index) {
    const int64_t samples = int64_t{batch.host_image(index).width} * batch.plane_channels();
    if (samples * size_of(batch.type) % vector_bytes != 0) return false;
  }
  return batch.alignment == vector_bytes;
}

/// Whether a window reaches no further than the halo, and both batches have whole vectors.
inline bool fits_registers(Window window, const Batch& in, const Batch& out) {
  const int reach = greater(window.anchor_x, window.width - 1 - window.anchor_x);
  return reach * in.plane_channels() * size_of(in.type) <= halo_bytes && has_whole_vectors(in) &&
         has_whole_vectors(out);
}

/// `Bits` is the unsigned type of a sample.
template <class Bits, int count>
class RegisterRows {
  static constexpr int half_warp = warp_size / 2;
  static_assert(count <= half_warp);

 public:
  static constexpr int per_lane = vector_bytes / sizeof(Bits);

  /// The whole warp loads the rows from `top` on, starting at sample `origin`.
  __device__ RegisterRows(const Plane& in, const BorderRule& border, int64_t origin, int64_t top)
      : last_lane_(static_cast<int>(lesser<int64_t>((in.row_samples() - origin) / per_lane, warp_size)) - 1) {
    const int source = border_index(top + lane_rank() % half_warp, in.height, border.mode);
    const int64_t own = origin + lesser(lane_rank(), last_lane_) * per_lane;
    const bool has_constants = __any_sync(all_lanes, source == outside);
    const uint4 constants = has_constants ? constant_vector<Bits>(border, in, own) : uint4{};
#pragma unroll
    for (int y = 0; y < count; ++y) {
      const int row = __shfl_sync(all_lanes, source, y);
      vectors_[y] =
          row == outside ? constants : __ldg(reinterpret_cast<const uint4*>(in.row<Bits>(row) + own));
    }
    if (lane_rank() % half_warp < count) {
      const int64_t beside = lane_rank() < half_warp ? -per_word : (last_lane_ + 1) * per_lane;
      outer_ = load_word(in, border, origin + beside, source);
    }
  }

  [[nodiscard]] __device__ bool has_vector() const { return lane_rank() <= last_lane_; }

  /// The whole warp reads row `y`, which must be a constant.
  __device__ void read(int y, unsigned (&words)[row_words]) const {
    const uint4 own = vectors_[y];
    const unsigned before = __shfl_up_sync(all_lanes, own.w, 1);
    const unsigned after = __shfl_down_sync(all_lanes, own.x, 1);
    const unsigned left = __shfl_sync(all_lanes, outer_, y);
    const unsigned right = __shfl_sync(all_lanes, outer_, half_warp + y);
    words[0] = lane_rank() == 0 ? left : before;
    words[1] = own.x, words[2] = own.y, words[3] = own.z, words[4] = own.w;
    words[5] = lane_rank() == last_lane_ ? right : after;
  }

 private:
  static constexpr int per_word = halo_bytes / sizeof(Bits);

  __device__ static unsigned load_word(const Plane& in, const BorderRule& border, int64_t sample, int row) {
    if (sample >= 0 && sample < in.row_samples() && row != outside)
      return __ldg(reinterpret_cast<const unsigned*>(in.row<Bits>(row) + sample));
    unsigned word = 0;
#pragma unroll
    for (int i = 0; i < per_word; ++i)
      word |= unsigned{Column<Bits>(in, border, sample + i)[row]} << 32 / per_word * i;
    return word;
  }

  int last_lane_;
  uint4 vectors_[count];
  unsigned outer_ =
      0;  ///< Lane y has the word left of the warp's row y, and lane 16 + y the one right of it.
};

/// A block's warps lie one below the other, with `rows` rows of output each.
template <class Bits>
Tiling register_tiles(const Batch& out, int rows) {
  return Tiling::of_samples(out, warp_size * vector_bytes / sizeof(Bits), register_warps * rows);
}

/// Calls `visit(corner)` for this warp's part of each of the block's tiles.
template <class Visit>
__device__ void for_each_warp_tile(const Tiling& tiling, const Plane& out, Visit visit) {
  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    tile.y += warp_rank() * (tiling.height() / register_warps);
    if (tile.y < out.height) visit(tile);
  });
}

}  // namespace pixelproof
