// A warp's span of each row of a plane, copied into a ring in shared memory several rows ahead of
// use.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

inline bool has_short_pitches(const Batch& batch) {
  for (int index = 0; index < (batch.ragged != nullptr ? batch.images : 1); ++index) {
    if (std::abs(batch.host_image(index).row_pitch) > INT32_MAX) return false;
  }
  return true;
}

/// `batch` rows are copied, and awaited, together.
template <int batch = 4>
class RowStream {
 public:
  static constexpr int depth = 2 * batch;

  /// A span is copied as it lies, so it starts up to 15 bytes into its slot.
  __host__ __device__ static constexpr int slot_bytes(int span) {
    return (ceil_div(span, vector_bytes) + 1) * vector_bytes;
  }

  /// The stream's row k is row `source(k)` of the plane. The ring has `depth` slots.
  template <class Source>
  __device__ RowStream(const Plane& in, int sample_bytes, int first, int bytes, int rows, uint8_t* ring,
                       int slot, Source source)
      : corner_(in.row<uint8_t>(0) + first),
        ring_(held_in_register(ring)),
        pitch_(static_cast<int>(in.pitch)),
        bytes_(bytes),
        before_(first),
        after_(in.width * in.channels * sample_bytes - first - bytes),
        rows_(rows),
        slot_(slot),
        margin_(abs(pitch_) < vector_bytes ? vector_bytes : 1),
        inner_rows_(greater(in.height - 2 * margin_, 0)) {
    request(0, source);
  }

  /// Where the span of row k starts, in bytes from `ring()`. It follows the last, and lasts until the next
  /// call.
  template <class Source>
  __device__ int place_of_row(int k, Source source) {
    if ((k & (batch - 1)) == 0) {
      finish_copies();
      __syncwarp();
      arrived_ = coming_;
      request(k + batch, source);
    }
    return __shfl_sync(all_lanes, arrived_, k * lanes_per_row);
  }

  [[nodiscard]] __device__ const uint8_t* ring() const { return ring_; }

 private:
  static constexpr int lanes_per_row = warp_size / batch;

  template <class Source>
  __device__ void request(int first_row, Source source) {
    const int k = first_row + lane_rank() / lanes_per_row;
    if (k >= rows_) return;
    const int own = lane_rank() % lanes_per_row;
    const int y = source(k);
    const uint8_t* from = corner_ + int64_t{y} * pitch_;
    const int skew = misalignment(from);
    coming_ = (k & (depth - 1)) * slot_ + skew;
    uint8_t* to = ring_ + coming_;
    int first = -skew;
    int end = bytes_;
    if (static_cast<unsigned>(y - margin_) >= inner_rows_ &&
        (skew > before_ || (-(skew + bytes_) & (vector_bytes - 1)) > after_)) {
      // A whole vector might reach past the view.
      first = lesser(-skew & (vector_bytes - 1), bytes_);
      end = first + ((bytes_ - first) & -vector_bytes);
#pragma unroll 1
      for (int single = own; single < first + bytes_ - end; single += lanes_per_row) {
        const int byte = single < first ? single : end + single - first;
        to[byte] = from[byte];
      }
    }
#pragma unroll 2
    for (int byte = first + own * vector_bytes; byte < end; byte += lanes_per_row * vector_bytes)
      start_copy(reinterpret_cast<uint4*>(to + byte), reinterpret_cast<const uint4*>(from + byte));
  }

  const uint8_t* corner_;
  uint8_t* ring_;
  int pitch_, bytes_;
  int before_, after_;  ///< The bytes of a row on each side of the span.
  int rows_, slot_;
  int margin_;  ///< At least the rows within a vector of each end of the view.
  unsigned inner_rows_;
  int arrived_ = 0, coming_ = 0;  ///< Where in the ring this lane's row of each batch starts.
};

}  // namespace pixelproof
