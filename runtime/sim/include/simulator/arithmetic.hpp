// Host twins of the arithmetic, bit and load intrinsics.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <math.h>

namespace pixelproof::sim {

/// The GPU's float-to-integer conversion saturates, and turns NaN into 0.
template <class Integer>
Integer saturate(double whole) {
  constexpr Integer lowest = std::numeric_limits<Integer>::min();
  constexpr Integer highest = std::numeric_limits<Integer>::max();
  if (isnan(whole)) return 0;
  if (whole <= static_cast<double>(lowest)) return lowest;
  return whole >= static_cast<double>(highest) ? highest : static_cast<Integer>(whole);
}

template <class Byte>
unsigned byte_of(unsigned word, int index) {
  return static_cast<unsigned>(static_cast<Byte>(word >> (8 * index)));
}

}  // namespace pixelproof::sim

template <class A, class B>
  requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
std::common_type_t<A, B> min(A a, B b) {
  using T = std::common_type_t<A, B>;
  if constexpr (std::is_floating_point_v<T>) return fmin(a, b);
  return static_cast<T>(b) < static_cast<T>(a) ? b : a;
}

template <class A, class B>
  requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
std::common_type_t<A, B> max(A a, B b) {
  using T = std::common_type_t<A, B>;
  if constexpr (std::is_floating_point_v<T>) return fmax(a, b);
  return static_cast<T>(b) > static_cast<T>(a) ? b : a;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
inline int __popc(unsigned word) { return std::popcount(word); }
inline int __popcll(unsigned long long word) { return std::popcount(word); }
inline int __clz(unsigned word) { return std::countl_zero(word); }
inline int __clzll(unsigned long long word) { return std::countl_zero(word); }
inline unsigned __vminu2(unsigned a, unsigned b) {
  return std::min(a >> 16, b >> 16) << 16 | std::min(a & 0xffff, b & 0xffff);
}
inline unsigned __vimin3_u16x2(unsigned a, unsigned b, unsigned c) { return __vminu2(__vminu2(a, b), c); }
inline int __ffs(unsigned word) { return word == 0 ? 0 : std::countr_zero(word) + 1; }
inline int __ffsll(unsigned long long word) { return word == 0 ? 0 : std::countr_zero(word) + 1; }

inline unsigned __brev(unsigned word) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (word >> bit & 1) << (31 - bit);
  return reversed;
}

inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(std::uint64_t{a} * b >> 32); }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (shift & 31));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) << (shift & 31) >> 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> (8 * (selector >> (4 * i) & 7)) & 0xff) << (8 * i);
  return result;
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  using pixelproof::sim::byte_of;
  for (int i = 0; i < 4; ++i) sum += byte_of<std::uint8_t>(a, i) * byte_of<std::uint8_t>(b, i);
  return sum;
}

inline unsigned __dp2a_lo(unsigned halves, unsigned bytes, unsigned sum) {
  return sum + (halves & 0xffff) * (bytes & 0xff) + (halves >> 16) * (bytes >> 8 & 0xff);
}
inline unsigned __dp2a_hi(unsigned halves, unsigned bytes, unsigned sum) {
  return __dp2a_lo(halves, bytes >> 16, sum);
}

inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline int __float_as_int(float value) { return std::bit_cast<int>(value); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }

inline int __float2int_rn(float value) { return pixelproof::sim::saturate<int>(rintf(value)); }
inline int __float2int_rz(float value) { return pixelproof::sim::saturate<int>(truncf(value)); }
inline int __float2int_rd(float value) { return pixelproof::sim::saturate<int>(floorf(value)); }
inline unsigned __float2uint_rn(float value) { return pixelproof::sim::saturate<unsigned>(rintf(value)); }
inline unsigned __float2uint_rz(float value) { return pixelproof::sim::saturate<unsigned>(truncf(value)); }
inline int __double2int_rn(double value) { return pixelproof::sim::saturate<int>(rint(value)); }
inline int __double2int_rz(double value) { return pixelproof::sim::saturate<int>(trunc(value)); }

inline int __float2int_ru(float value) { return pixelproof::sim::saturate<int>(ceilf(value)); }
inline float __int2float_rn(int value) { return static_cast<float>(value); }
inline float __uint2float_rn(unsigned value) { return static_cast<float>(value); }

inline float __saturatef(float value) { return value > 0 ? fminf(value, 1) : 0; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __frcp_rn(float value) { return 1 / value; }
/// Correctly rounded here; within 2 ULP on the GPU.
inline float __fdividef(float a, float b) { return a / b; }

template <class T>
T __ldg(const T* address) {
  return *address;
}
template <class T>
T __ldcs(const T* address) {
  return *address;
}
template <class T>
T __ldcg(const T* address) {
  return *static_cast<const volatile T*>(address);
}
template <class T>
void __stcs(T* address, T value) {
  *address = value;
}
// NOLINTEND(bugprone-reserved-identifier)
