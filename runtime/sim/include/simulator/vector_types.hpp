// CUDA's vector types, with its alignments, so that a misaligned access is caught.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PIXELPROOF_VECTORS(name, T)                                             \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                            \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// NOLINTEND(bugprone-macro-parentheses)

PIXELPROOF_VECTORS(char, signed char)
PIXELPROOF_VECTORS(uchar, unsigned char)
PIXELPROOF_VECTORS(short, short)
PIXELPROOF_VECTORS(ushort, unsigned short)
PIXELPROOF_VECTORS(int, int)
PIXELPROOF_VECTORS(uint, unsigned)
PIXELPROOF_VECTORS(longlong, long long)
PIXELPROOF_VECTORS(ulonglong, unsigned long long)
PIXELPROOF_VECTORS(float, float)
PIXELPROOF_VECTORS(double, double)
#undef PIXELPROOF_VECTORS

struct dim3 {
  constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
  unsigned x, y, z;
};
