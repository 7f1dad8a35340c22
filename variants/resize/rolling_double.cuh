// The walk of rolling.cuh in doubles, from any type to any type and layout. A lane's columns are single
// samples, in the output's order, so each store of a warp fills one span.
#pragma once

#include "variants/resize/double_finish.cuh"
#include "variants/resize/rolling.cuh"

namespace pixelproof {

constexpr int tallest_double_strip = 64;

__host__ __device__ constexpr int double_columns(int taps) { return taps == 2 ? 4 : 3; }

template <class T, int taps>
class SampleColumns {
 public:
  static constexpr int sample_bytes = sizeof(T);
  static constexpr int tallest = tallest_double_strip;

  __device__ SampleColumns(const Resizing& resizing, const Plane& in, const DoubleFinish& finish)
      : resizing_(resizing),
        in_(in),
        pixel_bytes_(resizing.problem.in.plane_channels() * sample_bytes),
        notes_sizes_(Sizes::are_measured || finish.needs_sizes()) {}

  /// The weights along a row also normalise, since those down a column add up to 1.
  __device__ void start(const Axis& axis, const PictureTile& tile, int left) {
    const SampleGrid out = resizing_.picture(in_.image);
    const bool by_planes = resizing_.problem.out.layout == Layout::planar;
    const int out_shift = size_of(resizing_.problem.out.type) / 2;
    pitch_ = out.pitch();
    row_ = out.at(tile.left, tile.top, in_.first_channel);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int rank = lesser(i * warp_size + lane_rank(), tile.width * in_.channels - 1);
      const int plane = (rank >= tile.width) + (rank >= 2 * tile.width) + (rank >= 3 * tile.width);
      const int pixel = by_planes ? rank - plane * tile.width : over_channels(rank, in_.channels);
      const int own = by_planes ? plane : rank - pixel * in_.channels;
      const int channel = in_.first_channel + own;
      const ShortWindow<taps> window(axis, tile.left + pixel);
      const double reciprocal = resizing_.reciprocals[channel];
      const double scale = reciprocal * __drcp_rn(window.total);
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) weights_[i][tap] = window.weights[tap] * scale;
      shifts_[i] = -resizing_.means[channel] * reciprocal;
      places_[i] = (window.first - left) * pixel_bytes_ + own * sample_bytes;
      offsets_[i] = static_cast<int>(out.offset(pixel, own) >> out_shift);
      if (is_float<T> && window.reads_every_tap()) trusted_ |= 1U << i;
    }
  }

  __device__ void add_row(const uint8_t* ring, int place, int slot) {
    T samples[count][taps];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      double sum = shifts_[i];
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) {
        samples[i][tap] = *reinterpret_cast<const T*>(ring + place + tap * pixel_bytes_ + places_[i]);
        sum = fma(weights_[i][tap], static_cast<double>(samples[i][tap]), sum);
      }
      sums_[slot][i] = sum;
    }
    if (!notes_sizes_) return;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      unsigned joined = 0;
      unsigned common = ~0U;
#pragma unroll
      for (const T sample : samples[i]) {
        joined = Sizes::join(joined, Sizes::of(sample)), common &= Sizes::of(sample);
        Sizes::refine(finest_, Sizes::of(sample));
      }
      most_ = max(most_, joined);
      sizes_[slot][i] = Sizes::are_measured ? joined : __byte_perm(joined, ~common, 0x5410);
    }
  }

  __device__ void emit(int y, const RowShares<taps>& down, const PictureTile& tile,
                       const DoubleFinish& finish) {
    double means[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      means[i] = 0;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) means[i] = fma(down.weights[tap], sums_[tap][i], means[i]);
    }
    const auto joined = [&](int i) {
      unsigned all = 0;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) all = Sizes::join(all, sizes_[tap][i]);
      return all;
    };
    const int present = tile.width * in_.channels - lane_rank();
    std::byte* row = std::exchange(row_, row_ + pitch_);
    const auto place = [&]<class Bits>(Bits, int i) { return in_global<Bits>(row) + offsets_[i]; };
    const auto is_present = [&](int i) { return i * warp_size < present; };
    if (is_float<T> && finish.may_be_exact() && __all_sync(all_lanes, finish.is_exact(most_, finest_)) != 0)
      return finish.store_exact(means, place, is_present);
    unsigned doubts = finish.store<T>(
        means, [&](int i) { return Sizes::are_measured ? joined(i) : joined(i) & 0xffff; }, finest_,
        trusted_ & down.trusted, place, is_present);
    if (doubts == 0) return;
#pragma unroll
    for (int i = 0; i < count; ++i)
      doubts &= notes_sizes_ && finish.is_level<T>(joined(i) & joined(i) >> 16) ? ~(1U << i) : ~0U;
#pragma unroll 1
    for (; doubts != 0; doubts &= doubts - 1) {
      const int before = (__ffs(static_cast<int>(doubts)) - 1) * warp_size;
      if (before < present) Doubts::add(y, interleaved(before + lane_rank(), tile.width));
    }
  }

 private:
  using Sizes = SampleSizes<T>;
  static constexpr int count = double_columns(taps);

  [[nodiscard]] __device__ int interleaved(int rank, int width) const {
    const int plane = (rank >= width) + (rank >= 2 * width) + (rank >= 3 * width);
    return resizing_.problem.out.layout == Layout::planar ? (rank - plane * width) * in_.channels + plane
                                                          : rank;
  }

  const Resizing& resizing_;
  const Plane& in_;
  int pixel_bytes_;
  bool notes_sizes_;
  int64_t pitch_ = 0;
  std::byte* row_ = nullptr;
  double weights_[count][taps], shifts_[count], sums_[taps][count] = {};
  /// Narrow whole numbers have the bits that any has set, and above those the bits that any has clear.
  unsigned sizes_[taps][count] = {};
  unsigned most_ = 0, finest_ = Sizes::nothing_fine, trusted_ = 0;
  int places_[count], offsets_[count];  ///< In bytes of the input's span, and in samples from `row_`.
};

/// The most pixels of a strip. Their stores fill whole sectors.
__host__ __device__ constexpr int double_strip(int taps, int channels) {
  return warp_size * double_columns(taps) / channels & -8;
}

template <class T, int taps>
__device__ void roll_in_doubles(const Resizing& resizing, const Plane& in, const ImagePlan& plan,
                                const PictureTile& tile, int slot_bytes, const DoubleFinish& finish) {
  SampleColumns<T, taps> columns(resizing, in, finish);
  roll_down<RowShares<taps>, taps, 1>(
      in, plan, tile, slot_bytes, columns,
      [&](int y, const RowShares<taps> down) { columns.emit(y, down, tile, finish); });
}

}  // namespace pixelproof
