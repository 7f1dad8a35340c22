// A block's strip of a plane of bytes, with its border, copied into shared memory some bands ahead of use. A
// team of neighbouring lanes has one row of each band.
#pragma once

#include "variants/common/border.cuh"
#include "variants/common/tiling.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

/// The shared memory of `RowBands`: its rows, and then a word for each byte of a row.
struct RingShape {
  static constexpr int depth = 3;

  int row_bytes, bytes;

  /// A row is copied as it lies, so it starts up to 15 bytes in. An odd number of vectors spreads the banks.
  RingShape(int readable, int band_rows)
      : row_bytes(((ceil_div(readable, vector_bytes) + 1) | 1) * vector_bytes),
        bytes(depth * band_rows * row_bytes + ceil_div(readable, 4) * vector_bytes) {}
};

template <int threads, int rows>
class RowBands {
 public:
  static constexpr std::size_t table_bytes() { return depth * rows * sizeof(int); }

  /// The whole block gives the ring its first values, some barrier before it is used.
  __device__ static void clear(const RingShape& shape, uint8_t* ring) {
    for (int i = thread_rank(); i < shape.bytes / vector_bytes; i += threads)
      reinterpret_cast<uint4*>(ring)[i] = {};
  }

  /// The strip has `bytes` of each of `height` rows, from `corner`. The rest of the ring has any samples.
  /// The whole block constructs it, once the ring is out of use.
  __device__ RowBands(const Plane& in, const BorderRule& border, Tile corner, int bytes, int height,
                      const RingShape& shape, uint8_t* ring)
      : in_(in),
        border_(border),
        shape_(shape),
        corner_(corner),
        ring_(ring),
        bytes_(bytes),
        height_(height),
        before_(static_cast<int>(lesser<int64_t>(corner.x, vector_bytes - 1))),
        room_(static_cast<int>(lesser<int64_t>(in.row_samples() - corner.x, bytes_ + vector_bytes - 1))),
        has_edges_(before_ < vector_bytes - 1 || room_ < bytes_ + vector_bytes - 1 ||
                   (border.mode == BorderMode::constant && (corner.y < 0 || corner.y + height > in.height))),
        places_(held_in_register(shared_places())) {
    first_inside_ = static_cast<int>(ceil_div<int64_t>(greater<int64_t>(-corner.y, 0), rows));
    inside_ =
        greater(static_cast<int>(lesser<int64_t>(in.height - corner.y, height)) / rows - first_inside_, 0);
    next_ = copies_of(row_at(in.row<uint8_t>(corner.y + own_row()), true));
#pragma unroll 1
    for (int band = 0; band < depth - 1; ++band) request(band, band);
    if (has_edges_) map_columns();
  }

  /// The whole block waits for the next band, and is done with the last. Returns where the band's rows start,
  /// in bytes from the ring's start.
  __device__ const int* advance(int band) {
    const int last_slot = slot_;
    slot_ = slot_ + 1 == depth ? 0 : slot_ + 1;
    finish_copies_except<depth - 2>();
    if (has_edges_) [[unlikely]]
      fill_edges(band);
    __syncthreads();
    request(band + depth - 1, last_slot);
    return places_ + slot_ * rows;
  }

 private:
  static constexpr int depth = RingShape::depth;
  static constexpr int team = threads / rows;
  static constexpr int constant_column = INT32_MIN;

  /// Whole vectors bring a row's bytes from `first` to `end` - 1. `from` is null for a row of the constant.
  struct Row {
    const uint8_t* from;
    int first, end;
  };

  /// This thread's first vector of a row, and how many bytes there are from it on. Places are those of slot
  /// 0.
  struct Copies {
    const uint8_t* from;
    int row_place, place, bytes;
  };

  __device__ static int* shared_places() {
    __shared__ int places[depth * rows];
    return places;
  }

  __device__ static int own_row() { return static_cast<int>(threadIdx.x / team); }
  __device__ static int team_rank() { return static_cast<int>(threadIdx.x % team); }

  [[nodiscard]] __device__ Row row_at(const uint8_t* start, bool is_copied) const {
    const uint8_t* from = start + corner_.x;
    const int skew = misalignment(from);
    const int first = ((skew - before_ + vector_bytes - 1) & -vector_bytes) - skew;
    const int end = ((skew + room_) & -vector_bytes) - skew;
    return is_copied ? Row{from, first, greater(end, first)} : Row{};
  }

  [[nodiscard]] __device__ Row row_of(int band) const {
    const int below = band * rows + own_row();
    const int source = below < height_ ? border_index(corner_.y + below, in_.height, border_.mode) : outside;
    return row_at(in_.row<uint8_t>(source), source != outside);
  }

  [[nodiscard]] __device__ Copies copies_of(const Row& row) const {
    const int place = own_row() * shape_.row_bytes + misalignment(row.from);
    const int at = row.first + team_rank() * vector_bytes;
    return {row.from + at, place, place + at, row.end - at};
  }

  __device__ void request(int band, int slot) {
    const auto start = [&](const Copies& own) {
      const int offset = slot * rows * shape_.row_bytes;
      if (team_rank() == 0) places_[slot * rows + own_row()] = own.row_place + offset;
      const auto copy = [&](int at) {
        start_copy(reinterpret_cast<uint4*>(ring_ + own.place + offset + at),
                   reinterpret_cast<const uint4*>(own.from + at));
      };
      constexpr int stride = team * vector_bytes;
      constexpr int usual = 3;
#pragma unroll
      for (int at = 0; at < usual * stride; at += stride) {
        if (at < own.bytes) copy(at);
      }
#pragma unroll 1
      for (int at = usual * stride; shape_.row_bytes > usual * stride && at < own.bytes; at += stride)
        copy(at);
    };
    // A thread's row is aligned alike in all the bands that lie inside the plane.
    if (static_cast<unsigned>(band - first_inside_) < static_cast<unsigned>(inside_)) [[likely]] {
      start(next_);
    } else if (band * rows < height_) {
      start(copies_of(row_of(band)));
    }
    next_.from += rows * in_.pitch;
    group_copies();
  }

  /// For each sample of a row, how many pixels further on its source lies.
  [[nodiscard]] __device__ int* moves() const {
    return reinterpret_cast<int*>(ring_ + depth * rows * shape_.row_bytes);
  }

  __device__ void map_columns() const {
#pragma unroll 1
    for (int i = thread_rank(); i < bytes_; i += threads) {
      const int64_t x = pixel_under(corner_.x + i, in_.channels);
      const int source = border_index(x, in_.width, border_.mode);
      moves()[i] = source == outside ? constant_column : static_cast<int>(source - x);
    }
    __syncthreads();
  }

  /// The bytes that no vector brought. Most have a source that one did; the rest are in the cache by now.
  __device__ void fill_edges(int band) const {
    __syncwarp();
    if (band * rows + own_row() >= height_) return;
    const Row row = row_of(band);
    uint8_t* staged = ring_ + slot_ * rows * shape_.row_bytes + copies_of(row).row_place;
    const int head = lesser(greater(row.first, 0), bytes_);
    const int skipped = greater(lesser(row.end, bytes_) - head, 0);
    const auto place_of_single = [&](int single) { return single < head ? single : single + skipped; };
    const auto load = [&](int place) {
      const int move = moves()[place];
      if (move == constant_column || row.from == nullptr) {
        const int64_t sample = corner_.x + place;
        const auto channel = static_cast<int>(sample - pixel_under(sample, in_.channels) * in_.channels);
        return border_value<uint8_t>(border_, in_.first_channel + channel);
      }
      const int64_t at = add_wide_product(place, move, in_.channels);
      return (at >= row.first && at < row.end ? staged : row.from)[at];
    };
#pragma unroll 1
    for (int single = team_rank(); single < bytes_ - skipped; single += 2 * team) {
      const bool has_two = single + team < bytes_ - skipped;
      const uint8_t one = load(place_of_single(single));
      const uint8_t other = has_two ? load(place_of_single(single + team)) : 0;
      staged[place_of_single(single)] = one;
      if (has_two) staged[place_of_single(single + team)] = other;
    }
  }

  const Plane& in_;
  const BorderRule& border_;
  const RingShape& shape_;
  Tile corner_;
  uint8_t* ring_;
  int bytes_, height_;
  int before_, room_;  ///< A copy may start so far before the strip, and reach so far from its start.
  bool has_edges_;
  int* places_;
  int first_inside_, inside_;  ///< The bands whose rows are all needed, and all inside the plane.
  int slot_ = depth - 1;
  Copies next_;
};

}  // namespace pixelproof
