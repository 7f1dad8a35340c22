// A block's strip of a plane, with its border, copied into shared memory some bands ahead of use.
#pragma once

#include "variants/common/border.cuh"
#include "variants/common/tiling.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

/// `Bits` is the unsigned type of a sample.
template <int threads, class Bits = uint8_t>
class RowBands {
 public:
  static constexpr int rows = 16;
  static constexpr int depth = 4;

  /// A row is copied as it lies, so it starts up to 15 bytes in. An odd number of vectors spreads the banks.
  __host__ __device__ static constexpr int row_bytes(int readable) {
    return ((ceil_div(readable, vector_bytes) + 1) | 1) * vector_bytes;
  }
  __host__ __device__ static constexpr int ring_bytes(int readable) {
    return depth * rows * row_bytes(readable);
  }

  static constexpr std::size_t table_bytes() { return sizeof(Tables); }

  /// The strip has `bytes` of each of `height` rows, from `corner`, whose x counts bytes. Bytes past those,
  /// up to `readable`, hold anything. The whole block constructs it, once the ring is out of use.
  __device__ RowBands(const Plane& in, const BorderRule& border, Tile corner, int bytes, int height,
                      int readable, uint8_t* ring)
      : in_(in),
        border_(border),
        corner_(corner),
        ring_(ring),
        bytes_(bytes),
        height_(height),
        row_bytes_(row_bytes(readable)),
        before_(static_cast<int>(lesser<int64_t>(corner.x, vector_bytes - 1))),
        room_(static_cast<int>(
            lesser<int64_t>(in.row_samples() * sample_bytes - corner.x, bytes + vector_bytes - 1))),
        tables_(*held_in_register(&shared_tables())) {
    const int64_t y = corner.y + thread_rank() / team;
    const auto first = static_cast<int>(ceil_div<int64_t>(greater<int64_t>(-y, 0), rows));
    const int64_t left = lesser(in.height - y, corner.y + height - y);
    const Row row = row_at(in.row<uint8_t>(y), 0, 0);
    tables_.copies[thread_rank()] = copies_of(row);
    tables_.inside[thread_rank()] = {
        row.place, first, static_cast<unsigned>(greater<int64_t>(ceil_div<int64_t>(left, rows) - first, 0)),
        before_ < vector_bytes - 1 || room_ < bytes + vector_bytes - 1 ||
            (border.mode == BorderMode::constant && (corner.y < 0 || corner.y + height > in.height))};
#pragma unroll 1
    for (int band = 0; band < depth - 1; ++band) request(band);
  }

  /// The whole block waits for the next band, and is done with the last.
  __device__ void advance(int band) {
    finish_copies_except<depth - 2>();
    if (tables_.inside[thread_rank()].has_edges) fill_edges(band);
    __syncthreads();
    request(band + depth - 1);
  }

  /// Where a row starts, in bytes from the ring's start.
  [[nodiscard]] __device__ int place(int band, int row) const { return tables_.places[slot_of(band) + row]; }

 private:
  static constexpr int team = threads / rows;
  static constexpr int sample_bytes = sizeof(Bits);

  /// This thread's row. Whole vectors bring its bytes from `first` to `end` - 1.
  struct Row {
    const uint8_t* from;
    int source, place, first, end;
    bool is_needed;
  };

  /// This thread's first vector of a row, and how many bytes there are from it on.
  struct alignas(uint4) Copies {
    const uint8_t* from;
    int to, bytes;
  };

  /// The bands in which a thread's row is inside the plane. It is aligned alike in all, so only those of band
  /// 0 are worked out. Kept in registers, they would be worked out again for every band.
  struct alignas(uint4) Inside {
    int place, first_band;
    unsigned bands;
    bool has_edges;
  };

  struct Tables {
    Copies copies[threads];
    Inside inside[threads];
    int places[depth * rows];
  };

  __device__ static Tables& shared_tables() {
    __shared__ Tables tables;
    return tables;
  }

  __device__ static int slot_of(int band) { return (band & (depth - 1)) * rows; }

  __device__ static Copies copies_of(const Row& row) {
    const int at = row.first + thread_rank() % team * vector_bytes;
    return {row.from + at, row.place + at, row.is_needed ? row.end - at : 0};
  }

  [[nodiscard]] __device__ Row locate(int band) const {
    const int source = border_index(corner_.y + band * rows + thread_rank() / team, in_.height, border_.mode);
    return row_at(in_.row<uint8_t>(source), source, band);
  }

  [[nodiscard]] __device__ Row row_at(const uint8_t* start, int source, int band) const {
    const int own = thread_rank() / team;
    const uint8_t* from = start + corner_.x;
    const int skew = misalignment(from);
    const int first = ((skew - before_ + vector_bytes - 1) & -vector_bytes) - skew;
    const int end = ((skew + room_) & -vector_bytes) - skew;
    return {from,
            source,
            (slot_of(band) + own) * row_bytes_ + skew,
            first,
            source == outside ? first : greater(end, first),
            band * rows + own < height_};
  }

  __device__ void request(int band) {
    const Inside inside = tables_.inside[thread_rank()];
    Copies own = tables_.copies[thread_rank()];
    own.from += band * (rows * in_.pitch), own.to += slot_of(band) * row_bytes_;
    int place = inside.place + slot_of(band) * row_bytes_;
    if (static_cast<unsigned>(band - inside.first_band) >= inside.bands) {
      const Row row = locate(band);
      own = copies_of(row), place = row.place;
    }
    if (thread_rank() % team == 0) tables_.places[slot_of(band) + thread_rank() / team] = place;
    const auto copy = [&](int offset) {
      start_copy(reinterpret_cast<uint4*>(ring_ + own.to + offset),
                 reinterpret_cast<const uint4*>(own.from + offset));
    };
    constexpr int stride = team * vector_bytes;
    if (own.bytes > 0) copy(0);
    if (own.bytes > stride) copy(stride);
#pragma unroll 1
    for (int offset = 2 * stride; offset < own.bytes; offset += stride) copy(offset);
    group_copies();
  }

  /// The copies have by now brought most of these bytes into the cache.
  __device__ void fill_edges(int band) {
    const Row row = locate(band);
    if (!row.is_needed) return;
    const int head = lesser(greater(row.first, 0), bytes_);
    const int resume = greater(row.end, head);
#pragma unroll 1
    for (int single = thread_rank() % team * sample_bytes; single < head + greater(bytes_ - resume, 0);
         single += team * sample_bytes) {
      const int at = single < head ? single : resume + single - head;
      *reinterpret_cast<Bits*>(ring_ + row.place + at) =
          Column<Bits>(in_, border_, (corner_.x + at) / sample_bytes)[row.source];
    }
  }

  const Plane& in_;
  const BorderRule& border_;
  Tile corner_;
  uint8_t* ring_;
  int bytes_, height_, row_bytes_;
  int before_, room_;  ///< A copy may start so far before the strip, and reach so far from its start.
  Tables& tables_;
};

}  // namespace pixelproof
