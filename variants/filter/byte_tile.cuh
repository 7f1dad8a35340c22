// A tile of bytes in shared memory, with the halo that its windows need.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/vectors.cuh"
#include "variants/common/window.cuh"

namespace pixelproof {

constexpr int byte_tile_warps = 4;
constexpr int byte_tile_width = warp_size * vector_bytes;
constexpr int staged_row_vectors = warp_size + 1;

class ByteTile {
 public:
  /// The staged rows start `lead` samples before the outputs.
  __device__ ByteTile(const Plane& in, const Plane& out, const BorderRule& border, Window window, int lead,
                      const Tiling& tiling, Tile tile)
      : out_(out),
        tile_(tile),
        outputs_(static_cast<int>(lesser<int64_t>(byte_tile_width, out.row_samples() - tile.x))),
        rows_(static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y))) {
    __syncthreads();  // The last tile may still be in use.
    const int64_t top = tile.y - window.anchor_y;
    const int rows = rows_ + window.height - 1;
    const int first = lead - window.anchor_x * in.channels;
    const Area area{tile.x - lead, top,
                    first,         first + outputs_ + (window.width - 1) * in.channels,
                    rows,          top >= 0 && top + rows <= in.height};
    const bool aligned = (misalignment(in.data) | in.pitch | area.origin) % sizeof(uint2) == 0;
    aligned && (area.inside || border.mode != BorderMode::constant) ? stage_aligned(in, border, area)
                                                                    : stage(in, border, area);
    __syncthreads();
  }

  [[nodiscard]] __device__ const Plane& out() const { return out_; }
  [[nodiscard]] __device__ int rows() const { return rows_; }
  [[nodiscard]] __device__ int outputs() const { return outputs_; }
  [[nodiscard]] __device__ Tile origin() const { return tile_; }
  [[nodiscard]] __device__ static const uint4* row(int y) { return staged() + y * staged_row_vectors; }

  /// Whether every row of outputs is made of aligned vectors.
  [[nodiscard]] __device__ bool has_whole_vectors() const {
    return (misalignment(out_.data) | out_.pitch | outputs_) % vector_bytes == 0;
  }

  /// The 32 bytes from a vector's first output on.
  __device__ static void read(int y, unsigned (&words)[8], int vector = lane_rank()) {
    const uint4 low = row(y)[vector];
    const uint4 high = row(y)[vector + 1];
    const unsigned all[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (int i = 0; i < 8; ++i) words[i] = all[i];
  }

  /// The whole warp stores one row.
  __device__ void store(int y, uint4 bytes) const {
    __shared__ uint4 unaligned[byte_tile_warps][staged_row_vectors];
    if (y >= rows_) return;
    uint8_t* to = out_.row<uint8_t>(tile_.y + y) + tile_.x;
    if (misalignment(to) == 0 && outputs_ % vector_bytes == 0) {
      if (lane_rank() * vector_bytes < outputs_) reinterpret_cast<uint4*>(to)[lane_rank()] = bytes;
      return;
    }
    __syncwarp();
    unaligned[warp_rank()][lane_rank()] = bytes;
    __syncwarp();
    warp_store(to, unaligned[warp_rank()], outputs_);
  }

 private:
  __device__ static uint4* staged() { return dynamic_shared<uint4>(); }

  /// Staged column 0 is sample `origin` of the rows from `top` on. Columns `first` to `end` - 1 are needed.
  struct Area {
    int64_t origin, top;
    int first, end, rows;
    bool inside;  ///< All the rows are in the plane.
  };

  __device__ static void stage_aligned(const Plane& in, const BorderRule& border, const Area& area) {
    constexpr int chunk = sizeof(uint2);
    const auto copied_first = static_cast<int>(greater<int64_t>(-area.origin, 0));
    const auto copied_end = static_cast<int>(greater<int64_t>(
        lesser<int64_t>(in.row_samples() - area.origin, area.end + chunk - 1) & -chunk, copied_first));
    const auto source_row = [&](int y) {
      return area.inside ? static_cast<int>(area.top) + y
                         : border_index(area.top + y, in.height, border.mode);
    };
    const auto is_copied = [&](int index) {
      return index * chunk >= copied_first && index * chunk < copied_end;
    };
    const auto copy = [&](int y, const uint8_t* row, int index) {
      start_copy(reinterpret_cast<uint2*>(staged() + y * staged_row_vectors) + index,
                 reinterpret_cast<const uint2*>(row + area.origin) + index);
    };
    // Two warps take a row's first 64 chunks, and then two threads take the rest of each row.
    constexpr int across = 2 * warp_size;
    constexpr int threads = byte_tile_warps * warp_size;
    if (const int own = thread_rank() % across; is_copied(own)) {
      const uint8_t* row = in.row<uint8_t>(area.top + thread_rank() / across);
#pragma unroll 4
      for (int y = thread_rank() / across; area.inside && y < area.rows;
           y += threads / across, row += threads / across * in.pitch)
        copy(y, row, own);
#pragma unroll 1
      for (int y = thread_rank() / across; !area.inside && y < area.rows; y += threads / across)
        copy(y, in.row<uint8_t>(source_row(y)), own);
    }
#pragma unroll 1
    for (int y = thread_rank() / 2; y < area.rows && is_copied(across + thread_rank() % 2); y += threads / 2)
      copy(y, in.row<uint8_t>(source_row(y)), across + thread_rank() % 2);

    // The columns past the row's ends, and its last few: a thread takes one row of each.
    const auto fill = [&](int first, int end) {
#pragma unroll 1
      for (int y = thread_rank(); y < area.rows; y += byte_tile_warps * warp_size) {
        const int source = source_row(y);
#pragma unroll 2
        for (int x = first; x < end; ++x)
          reinterpret_cast<uint8_t*>(staged() + y * staged_row_vectors)[x] =
              Column<uint8_t>(in, border, area.origin + x)[source];
      }
    };
    if (area.first < copied_first) fill(area.first, copied_first);
    if (copied_end < area.end) fill(copied_end, area.end);
    finish_copies();
  }

  __device__ static void stage(const Plane& in, const BorderRule& border, const Area& area) {
    const int64_t origin = area.origin;
    const int64_t top = area.top;
    const int rows = area.rows;
    const VectorSplit split(in.row_samples(), origin, area.first, area.end, false);
    const uint8_t* own = in.row<uint8_t>(0) + origin + lane_rank() * vector_bytes;
    const bool inside = area.inside;
    const auto source_row = [&](int y) {
      return inside ? static_cast<int>(top) + y : border_index(top + y, in.height, border.mode);
    };
    const auto staged_byte = [&](int y, int single) -> uint8_t& {
      return reinterpret_cast<uint8_t*>(staged() + y * staged_row_vectors)[split.single(single)];
    };

    const bool has_single = lane_rank() < split.singles();
    const Column<uint8_t> column(in, border, origin + (has_single ? split.single(lane_rank()) : 0));
    int y = warp_rank();
    // Rows inside the plane, several at a time, so that their loads are in flight together.
    constexpr int in_flight = 6;
    for (; inside && y < rows; y += in_flight * byte_tile_warps) {
      UnalignedLoad loads[in_flight];
      uint8_t singles[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const int below = y + i * byte_tile_warps;
        if (below < rows && split.has_vector()) loads[i] = UnalignedLoad(own + (top + below) * in.pitch);
        if (below < rows && has_single) singles[i] = column[static_cast<int>(top) + below];
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const int below = y + i * byte_tile_warps;
        if (below < rows && split.has_vector())
          staged()[below * staged_row_vectors + lane_rank()] =
              loads[i].bytes(misalignment(own + (top + below) * in.pitch));
        if (below < rows && has_single) staged_byte(below, lane_rank()) = singles[i];
      }
    }
    for (; y < rows && split.has_vector(); y += byte_tile_warps) {
      const int source = source_row(y);
      staged()[y * staged_row_vectors + lane_rank()] =
          source == outside ? constant_vector<uint8_t>(border, in, origin + lane_rank() * vector_bytes)
                            : load_unaligned(own + source * in.pitch);
    }
#pragma unroll 1
    for (int single = lane_rank() + (inside ? warp_size : 0); single < split.singles(); single += warp_size) {
      const Column<uint8_t> other(in, border, origin + split.single(single));
#pragma unroll 2
      for (y = warp_rank(); y < rows; y += byte_tile_warps) staged_byte(y, single) = other[source_row(y)];
    }
  }

  const Plane& out_;
  Tile tile_;
  int outputs_, rows_;
};

}  // namespace pixelproof
