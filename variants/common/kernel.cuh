// What every kernel file needs.
#pragma once

#include <cstdint>
#include <type_traits>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>
#include <pixelproof/launch.cuh>
#include <pixelproof/variant.hpp>

#include "ops/sample_type.hpp"

namespace pixelproof {

using std::int64_t;
using std::uint64_t;
using std::uint8_t;

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

template <class T>
constexpr bool is_float = std::is_floating_point_v<T>;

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

__device__ inline void raise_flag(std::uint32_t* flag, std::uint32_t bit) {
  if (flag != nullptr) atomicOr(flag, bit);
}

/// The sum of `value` over this lane and those before it.
template <class T>
__device__ T warp_inclusive_sum(T value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T before = __shfl_up_sync(all_lanes, value, distance);
    if (lane_rank() >= distance) value += before;
  }
  return value;
}

/// `with_type`, inside a kernel.
template <class Visit>
__device__ void on_type(Type type, Visit visit) {
  switch (type) {
    case Type::u8:
      return visit(uint8_t{});
    case Type::u16:
      return visit(std::uint16_t{});
    case Type::s16:
      return visit(std::int16_t{});
    case Type::s32:
      return visit(std::int32_t{});
    default:
      return visit(float{});
  }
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
