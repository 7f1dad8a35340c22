// Reading through a border.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/kernel.cuh"

namespace pixelproof {

/// Stands for the constant, in place of an index.
constexpr int outside = -1;

/// The index that coordinate `i` maps to on an axis of `length`, at any distance.
__host__ __device__ inline int border_index(int64_t i, int length, BorderMode mode) {
  if (static_cast<uint64_t>(i) < static_cast<uint64_t>(length)) return static_cast<int>(i);
  if (mode == BorderMode::constant) return outside;
  if (mode == BorderMode::replicate || length == 1) return i < 0 ? 0 : length - 1;
  // Distances past an edge are below 2^31 + 2^16 and periods below 2^32, so 32 bits will do.
  const auto side = static_cast<unsigned>(length);
  const unsigned skips_edge = mode == BorderMode::reflect101 ? 1 : 0;
  const unsigned period = mode == BorderMode::wrap ? side : 2 * (side - skips_edge);
  const unsigned past = static_cast<unsigned>(i < 0 ? -1 - i : i - length) % period;
  unsigned from_edge = past + skips_edge;
  if (mode == BorderMode::wrap) {
    from_edge = side - 1 - past;
  } else if (from_edge >= side) {
    from_edge = period - 1 - past;
  }
  return static_cast<int>(i < 0 ? from_edge : side - 1 - from_edge);
}

template <class T>
__host__ __device__ T border_value(const BorderRule& border, int channel) {
  // A select rather than an index, which would move the kernel's arguments to local memory.
  const unsigned low = channel == 0 ? border.bits[0] : border.bits[1];
  const unsigned high = channel == 2 ? border.bits[2] : border.bits[3];
  return from_bits<T>(channel < 2 ? low : high);
}

/// The constants of the 16 bytes that start at `sample` >= 0 of a row. `Bits` is an unsigned type.
template <class Bits>
__device__ uint4 constant_vector(const BorderRule& border, const Plane& plane, int64_t sample) {
  constexpr int per_word = 4 / sizeof(Bits);
  int channel = static_cast<int>(plane.channels == 3 ? sample % 3 : sample & (plane.channels - 1));
  uint4 words{};
#pragma unroll 1
  for (int count = 0; count < 4; ++count) {
    words = {words.y, words.z, words.w, 0};
#pragma unroll
    for (int i = 0; i < per_word; ++i) {
      words.w |= unsigned{border_value<Bits>(border, plane.first_channel + channel)} << 32 / per_word * i;
      channel = channel + 1 == plane.channels ? 0 : channel + 1;
    }
  }
  return words;
}

/// `sample` counts from the row's start, and may be as far before it as a window reaches.
__device__ inline int64_t pixel_under(int64_t sample, int channels) {
  constexpr int lead = 1 << 10;
  return static_cast<int64_t>(over_channels(static_cast<uint64_t>(sample + lead * channels), channels)) -
         lead;
}

/// One column of samples of a plane, at any distance from it.
template <class T>
class Column {
 public:
  Column() = default;
  /// `sample` counts from the row's start, and may be negative.
  __device__ Column(const Plane& plane, const BorderRule& border, int64_t sample)
      : Column(plane, border, pixel_of(sample, plane.channels),
               static_cast<int>(sample - pixel_of(sample, plane.channels) * plane.channels)) {}

  __device__ Column(const Plane& plane, const BorderRule& border, int64_t x, int channel)
      : constant_(border_value<T>(border, plane.first_channel + channel)), pitch_(plane.pitch) {
    const int source = border_index(x, plane.width, border.mode);
    if (source != outside) top_ = plane.data + (int64_t{source} * plane.channels + channel) * sizeof(T);
  }

  /// `row` comes from `border_index`.
  __device__ T operator[](int row) const {
    return top_ == nullptr || row == outside ? constant_
                                             : load_global(reinterpret_cast<const T*>(top_ + row * pitch_));
  }

  [[nodiscard]] __device__ bool is_constant() const { return top_ == nullptr; }

  /// Null for a constant column.
  [[nodiscard]] __device__ const T* top() const { return reinterpret_cast<const T*>(top_); }

  /// For rows that lie inside the plane, of a column that is not constant.
  template <int count>
  __device__ void load_rows(int64_t first, T (&values)[count], int wanted = count) const {
    const std::byte* address = top_ + first * pitch_;
#pragma unroll
    for (int i = 0; i < count; ++i, address += pitch_) {
      if (i < wanted) values[i] = from_bits<T>(__ldg(reinterpret_cast<const BitsOf<T>*>(address)));
    }
  }

 private:
  __device__ static int64_t pixel_of(int64_t sample, int channels) {
    const int64_t shifted = sample < 0 ? sample - (channels - 1) : sample;
    return channels == 3 ? shifted / 3 : sample >> (channels / 2);
  }

  const std::byte* top_ = nullptr;
  T constant_{};
  int64_t pitch_ = 0;
};

}  // namespace pixelproof
