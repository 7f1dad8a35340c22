// A strip's rows of bytes, in the walk of rolling.cuh. Each goes through shared memory, at its own
// misalignment, and leaves in whole vectors.
#pragma once

#include "variants/resize/picture_tiling.cuh"

namespace pixelproof {

__host__ __device__ constexpr int lane_pixels(int channels) {
  return channels == 1 ? 8 : (channels == 4 ? 3 : 4);
}

inline int byte_strip(const ResizeProblem& problem) {
  return warp_size * lane_pixels(problem.in.plane_channels());
}

__device__ inline uint8_t* staged_row() {
  __shared__ uint4 vectors[warp_size];
  return reinterpret_cast<uint8_t*>(vectors);
}

template <int channels>
class ByteRows {
 public:
  static constexpr int lane_samples = lane_pixels(channels) * channels;

  __device__ ByteRows(const Resizing& resizing, const BlockWork& work) : bytes_(work.tile.width * channels) {
    const SampleGrid out = resizing.picture(work.in.image);
    staged_ = held_in_register(staged_row());
    to_ = in_global<uint8_t>(out.at(work.tile.left, work.tile.top, work.in.first_channel));
    pitch_ = out.pitch();
  }

  /// Where in the row a lane's sample lies.
  __device__ static int sample_of(int i) {
    return (i / channels * warp_size + lane_rank()) * channels + i % channels;
  }

  /// The next row.
  template <bool may_overshoot>
  __device__ void store(const int (&results)[lane_samples]) {
    const int skew = misalignment(to_);
    const int end = skew + bytes_;
    const int own = lane_rank() * vector_bytes;
#pragma unroll
    for (int i = 0; i < lane_samples; ++i)
      staged_[skew + sample_of(i)] = may_overshoot ? clamp_from_zero(results[i], 255) : results[i];
    __syncwarp();
    if (own >= skew && own + vector_bytes <= end)
      *reinterpret_cast<uint4*>(to_ - skew + own) = *reinterpret_cast<const uint4*>(staged_ + own);
    if (((skew | bytes_) & (vector_bytes - 1)) != 0) {
      const bool in_head = lane_rank() < vector_bytes;
      const int byte = in_head ? lane_rank() : (end & -vector_bytes) + lane_rank() - vector_bytes;
      if (byte >= skew && byte < end && in_head == (skew != 0 && byte < vector_bytes))
        to_[byte - skew] = staged_[byte];
    }
    __syncwarp();
    to_ += pitch_;
  }

 private:
  uint8_t *staged_, *to_;
  int64_t pitch_;
  int bytes_;
};

}  // namespace pixelproof
