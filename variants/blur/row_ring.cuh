// One warp's strip of a plane, as it slides through a ring of rows in shared memory. Each row is
// copied once, several steps before it is needed, and stays for as long as a window covers it.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/border.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

constexpr int ring_batch = 4;  ///< Rows that are copied, and awaited, together.

/// `Bits` is the unsigned type of a sample. A row of the ring holds `vectors` vectors. One that is not
/// aligned is copied as it lies, and moved left when it has arrived, so it needs a vector to spare.
template <class Bits, int vectors>
class RowRing {
  static constexpr int per_vector = vector_bytes / sizeof(Bits);
  static constexpr int batch = ring_batch;
  static constexpr int batches_ahead = 2;
  static constexpr int turns_ahead = 2;  ///< Singles that each lane loads a batch ahead.
  static constexpr int lanes_per_row = warp_size / batch;
  static constexpr int slot_bytes = vectors * vector_bytes;

 public:
  __host__ __device__ static int shared_bytes(int rows_behind) {
    return (ceil_div(rows_behind, batch) + 1 + batches_ahead) * batch * slot_bytes;
  }

  /// Starts to copy `rows` rows from `top`. They start at sample `origin` of the plane's, a multiple of a
  /// vector. From there, columns `first` to `end` - 1 are needed.
  __device__ RowRing(const Plane& plane, const BorderRule& border, bool aligned, int64_t origin, int first,
                     int end, int64_t top, int rows, int rows_behind)
      : plane_(plane),
        border_(border),
        aligned_(aligned),
        origin_(origin),
        next_top_(top),
        rows_left_(rows),
        ring_bytes_(shared_bytes(rows_behind)),
        first_(first) {
    const int margin = aligned ? 0 : per_vector - 1;
    first_vector_ = static_cast<int>(greater<int64_t>(margin - origin, 0) + per_vector - 1) / per_vector;
    end_vector_ =
        static_cast<int>(lesser<int64_t>(plane.row_samples() - origin, end + margin + per_vector - 1)) /
        per_vector;
    own_top_ = reinterpret_cast<const uint8_t*>(plane.row<Bits>(0) + origin) +
               lane_rank() % lanes_per_row * vector_bytes;
    const unsigned copied = ((1U << end_vector_) - 1) >> first_vector_ << first_vector_;
    own_vectors_ = __shfl_sync(all_lanes, copied >> lane_rank() % lanes_per_row, lane_rank());
    singles_before_ = greater(lesser(first_vector_ * per_vector, end) - first, 0);
    singles_resume_ = greater(end_vector_ * per_vector - margin, first + singles_before_);
    singles_ = singles_before_ + greater(end - singles_resume_, 0);
    __syncwarp();  // The last tile may still be in use.
#pragma unroll 1
    for (int count = 0; count < batches_ahead; ++count) start_batch();
#pragma unroll
    for (int turn = 0; turn < turns_ahead; ++turn) {
      if (turn * warp_size + lane_rank() < singles_)
        columns_[turn] = single_column(turn * warp_size + lane_rank());
    }
    if (aligned && singles_ > 0) find_twins();
    if (singles_ > 0 && !has_twins_) load_singles();
  }

  /// Waits for the next batch.
  __device__ void advance() {
    const int arrived = sources_[0];
    newest_ = wrapped(newest_ + batch * slot_bytes);
    finish_copies_except<batches_ahead - 1>();
    __syncwarp();
    start_batch();
    if (!aligned_) align_batch(arrived);
    if (singles_ == 0) return;
    if (has_twins_) {
      copy_twins();
    } else {
      place_singles(arrived);
      load_singles();
    }
    __syncwarp();
  }

  /// Row `index` of the batch.
  [[nodiscard]] __device__ uint8_t* row(int index) const { return slot(newest_ + index * slot_bytes); }
  /// Likewise for an index that may be negative, down to -`rows_behind`.
  [[nodiscard]] __device__ uint8_t* earlier_row(int index) const {
    const int offset = newest_ + index * slot_bytes;
    return slot(offset < 0 ? offset + ring_bytes_ : offset);
  }

 private:
  [[nodiscard]] __device__ uint8_t* slot(int offset) const { return slots_ + offset; }
  [[nodiscard]] __device__ int wrapped(int offset) const { return offset == ring_bytes_ ? 0 : offset; }

  [[nodiscard]] __device__ Bits& sample(int index, int column) const {
    return reinterpret_cast<Bits*>(row(index))[column];
  }

  __device__ void start_batch() {
    const int own = lane_rank() / lanes_per_row;
    static_assert(batches_ahead == 2);
    sources_[0] = sources_[1];
    sources_[1] = border_index(next_top_ + own, plane_.height, border_.mode);
    if (rows_left_ > 0) start_row(sources_[1], slot(filling_ + own * slot_bytes));
    group_copies();
    filling_ = wrapped(filling_ + batch * slot_bytes);
    next_top_ += batch;
    rows_left_ -= batch;
  }

  __device__ void start_row(int source, uint8_t* slot) const {
    const int own = lane_rank() % lanes_per_row;
    auto* to = reinterpret_cast<uint4*>(slot);
    if (source == outside) {
#pragma unroll 1
      for (int vector = first_vector_ + own; vector < end_vector_; vector += lanes_per_row)
        to[vector] = constant_vector<Bits>(border_, plane_, origin_ + vector * per_vector);
      return;
    }
    const auto address = reinterpret_cast<std::uintptr_t>(own_top_ + source * plane_.pitch);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the mask is one instruction, and a subtraction five.
    const auto* from = reinterpret_cast<const uint4*>(address & ~std::uintptr_t{vector_bytes - 1});
#pragma unroll
    for (int first = 0; first < vectors; first += lanes_per_row) {
      if ((own_vectors_ >> first & 1) != 0) start_copy(to + own + first, from + first);
    }
  }

  /// `source` is this lane's row of the batch. With three vectors to a lane, no access has a bank conflict.
  __device__ void align_batch(int source) const {
    constexpr int per_lane = 3;
    constexpr int lanes = vectors / per_lane;
    static_assert(lanes <= lanes_per_row && lanes * per_lane >= vectors - 1);
    const int skew = source == outside ? 0 : misalignment(own_top_ + source * plane_.pitch);
    const int own = lesser(lane_rank() % lanes_per_row, lanes - 1) * per_lane;
    auto* first = reinterpret_cast<uint4*>(row(lane_rank() / lanes_per_row)) + own;
    const uint4 copied[] = {first[0], first[1], first[2], first[own + per_lane < vectors ? per_lane : 0]};
    __syncwarp();
    if (lane_rank() % lanes_per_row < lanes) {
#pragma unroll
      for (int i = 0; i < per_lane; ++i) first[i] = splice(copied[i], copied[i + 1], skew);
    }
    __syncwarp();
  }

  /// Singles are the columns that no whole vector brings: past the row's ends, or just inside them.
  [[nodiscard]] __device__ int single_at(int index) const {
    return index < singles_before_ ? first_ + index : singles_resume_ + index - singles_before_;
  }
  [[nodiscard]] __device__ Column<Bits> single_column(int index) const {
    return {plane_, border_, origin_ + single_at(index)};
  }

  /// Most borders repeat columns that the ring holds anyway. Copying those twins is quicker than loading
  /// them, which matters because the strips at the edges finish last.
  __device__ void find_twins() {
    const int index = lesser(lane_rank(), singles_ - 1);
    const Column<Bits> column = single_column(index);
    const int64_t twin = column.is_constant() ? outside : column.top() - plane_.row<Bits>(0) - origin_;
    const bool is_held = twin >= first_vector_ * per_vector && twin < end_vector_ * per_vector;
    has_twins_ = __all_sync(all_lanes, singles_ <= warp_size && (is_held || column.is_constant()));
    twins_ = {static_cast<int>(twin), single_at(index)};
  }

  __device__ void copy_twins() const {
    if (lane_rank() >= singles_) return;
    Bits samples[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i)
      samples[i] = twins_.from == outside ? columns_[0][outside] : sample(i, twins_.from);
#pragma unroll
    for (int i = 0; i < batch; ++i) sample(i, twins_.to) = samples[i];
  }

  __device__ void load_singles() {
#pragma unroll
    for (int turn = 0; turn < turns_ahead; ++turn) {
      if (turn * warp_size >= singles_) break;
#pragma unroll
      for (int i = 0; i < batch; ++i)
        loaded_[turn][i] = columns_[turn][__shfl_sync(all_lanes, sources_[0], i * lanes_per_row)];
    }
  }

  __device__ void place_singles(int source) const {
#pragma unroll
    for (int turn = 0; turn < turns_ahead; ++turn) {
      if (turn * warp_size + lane_rank() >= singles_) break;
#pragma unroll
      for (int i = 0; i < batch; ++i) sample(i, single_at(turn * warp_size + lane_rank())) = loaded_[turn][i];
    }
#pragma unroll 1
    for (int index = turns_ahead * warp_size + lane_rank() % lanes_per_row; index < singles_;
         index += lanes_per_row)
      sample(lane_rank() / lanes_per_row, single_at(index)) = single_column(index)[source];
  }

  const Plane& plane_;
  const BorderRule& border_;
  uint8_t* slots_ = held_in_register(dynamic_shared<uint8_t>());
  bool aligned_;
  int64_t origin_, next_top_;
  int rows_left_;
  int sources_[batches_ahead] = {};  ///< This lane's row of each batch that is on its way.
  int ring_bytes_, newest_ = -batch * slot_bytes, filling_ = 0;
  int first_vector_, end_vector_;
  const uint8_t* own_top_;  ///< This lane's first vector, in row 0.
  unsigned
      own_vectors_;  ///< A bit for each vector from there that is copied. A shuffle keeps it in a register.
  int first_, singles_before_, singles_resume_, singles_;
  bool has_twins_ = false;
  struct {
    int from, to;
  } twins_{};
  Column<Bits> columns_[turns_ahead];
  Bits loaded_[turns_ahead][batch] = {};
};

}  // namespace pixelproof
