// What every kernel file needs.
#pragma once

#include <cstdint>
#include <type_traits>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>
#include <pixelproof/launch.cuh>
#include <pixelproof/variant.hpp>

#include "ops/sample_type.hpp"
#include "runtime/warp_reductions.cuh"
#include "variants/common/device_limits.cuh"

namespace pixelproof {

using std::int64_t;
using std::uint64_t;
using std::uint8_t;

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

template <class T>
__host__ __device__ constexpr T ceil_div(T count, std::type_identity_t<T> step) {
  return (count + step - 1) / step;
}

// CUDA's `min` and `max` have no overload for every mix of widths.
template <class T>
__host__ __device__ constexpr T lesser(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}
template <class T>
__host__ __device__ constexpr T greater(T a, std::type_identity_t<T> b) {
  return b > a ? b : a;
}

/// For one-dimensional blocks.
__device__ inline int thread_rank() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane_rank() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp_rank() { return static_cast<int>(threadIdx.x / warp_size); }
/// This is lane 4 g + t, as runtime/tensor_cores.cuh counts them.
__device__ inline int lane_g() { return lane_rank() / 4; }
__device__ inline int lane_t() { return lane_rank() % 4; }

/// `index` / `channels`, for an index that is not negative, with no division by a variable.
template <class T>
__device__ T over_channels(T index, int channels) {
  return channels == 3 ? index / 3 : index >> channels / 2;
}

__device__ inline void raise_flag(std::uint32_t* flag, std::uint32_t bit) {
  if (flag != nullptr) atomicOr(flag, bit);
}

/// `with_type`, inside a kernel.
template <Type... each, class Visit>
__device__ void on_type_among(Types<each...> /*among*/, Type type, Visit visit) {
  static_cast<void>(((type == each && (visit(SampleOf<each>{}), true)) || ...));
}

template <class Visit>
__device__ void on_type(Type type, Visit visit) {
  on_type_among(PixelTypes{}, type, visit);
}

/// `with_bits_of`, inside a kernel. Types of one width share one copy of `visit`.
template <class Visit>
__device__ void on_bits_of(Type type, const Visit& visit) {
  const int bytes = size_of(type);
  bytes == 4 ? visit(0U) : (bytes == 2 ? visit(std::uint16_t{}) : visit(uint8_t{}));
}

template <class Bits, class Visit>
__device__ void on_type_as_wide_as(Type type, Visit visit) {
  on_type(type, [&]<class T>(T sample) {
    if constexpr (sizeof(T) == sizeof(Bits)) visit(sample);
  });
}

template <class T>
__host__ __device__ BitsOf<T> bits_of(T sample) {
  return __builtin_bit_cast(BitsOf<T>, sample);
}

/// From the low bits of a word.
template <class T>
__host__ __device__ T from_bits(unsigned word) {
  return __builtin_bit_cast(T, static_cast<BitsOf<T>>(word));
}

/// Calls `visit` with the channel count as a compile-time constant.
template <class Visit>
void with_channels(int channels, Visit visit) {
  switch (channels) {
    case 1:
      return visit(std::integral_constant<int, 1>{});
    case 2:
      return visit(std::integral_constant<int, 2>{});
    case 3:
      return visit(std::integral_constant<int, 3>{});
    default:
      return visit(std::integral_constant<int, 4>{});
  }
}

template <class Visit>
void with_flag(bool flag, Visit visit) {
  flag ? visit(std::true_type{}) : visit(std::false_type{});
}

}  // namespace pixelproof
