// One thread's sums of whole vectors, for each of the four ways that whole_planes.cu shows.
#pragma once

#include "variants/common/groups.cuh"
#include "variants/measure/held_sums.cuh"

namespace pixelproof::whole_measure {

constexpr int ways = 4;
constexpr int in_flight = 4;

/// `spill(held, way)` takes sums that can hold no more.
template <class T, class Held>
struct WaySums {
  template <class Spill>
  __device__ void add(const unsigned (&words)[4 * in_flight], int vectors, bool is_triple, Spill spill) {
    constexpr int per_word = 4 / sizeof(T);
#pragma unroll
    for (int way = 0; way < ways; ++way) {
      if (way == 3 && is_triple) break;
      typename Held::Level levels[in_flight * per_word];
#pragma unroll
      for (int i = 0; i < in_flight * per_word; ++i) {
        const int sample = i * ways + way;
        levels[i] = from_bits<T>(words[sample / per_word] >> 32 / per_word * (sample % per_word));
      }
      Held part;
      if (vectors == in_flight && part.take(levels, [](int /*index*/) { return true; })) {
        if (!held[way].try_to_add(part)) spill(std::exchange(held[way], part), way);
        continue;
      }
#pragma unroll 1
      for (int left = vectors * per_word; left > 0; --left) {
        part = sums_of_one<Held>(levels[0]);
        if (!held[way].try_to_add(part)) spill(std::exchange(held[way], part), way);
#pragma unroll
        for (int i = 1; i < in_flight * per_word; ++i) levels[i - 1] = levels[i];
      }
    }
  }

  [[nodiscard]] __device__ Held of(int way) const { return held[way]; }

  Held held[ways];
};

/// Bytes go four at a time. In a pair of them, the upper decides which pair is the greater.
template <class Held>
struct WaySums<uint8_t, Held> {
  template <class Spill>
  __device__ void add(const unsigned (&words)[4 * in_flight], int vectors, bool /*is_triple*/,
                      Spill /*spill*/) {
    count += 4 * vectors;
#pragma unroll
    for (int vector = 0; vector < in_flight; ++vector) {
      if (vector >= vectors) break;
      const unsigned* own = words + 4 * vector;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int odd = i % 2;
        const unsigned one = own[i - odd] << (odd != 0 ? 0 : 8);
        const unsigned other = own[i - odd + 1] << (odd != 0 ? 0 : 8);
        least[odd] = __vimin3_u16x2(least[odd], one, other);
        greatest[odd] = __vimax3_u16x2(greatest[odd], one, other);
      }
      unsigned turned[ways];
      transpose_bytes({own[0], own[1], own[2], own[3]}, turned);
#pragma unroll
      for (int way = 0; way < ways; ++way) {
        sums[way] = __dp4a(turned[way], 0x01010101U, sums[way]);
        squares[way] = __dp4a(turned[way], turned[way], squares[way]);
      }
    }
  }

  [[nodiscard]] __device__ Held of(int way) const {
    const auto own = [&](const unsigned(&pairs)[2]) {
      return static_cast<int>(pairs[way % 2] >> (8 + way / 2 * 16) & 0xff);
    };
    return {0, count, own(least), own(greatest), {sums[way], squares[way]}};
  }

  unsigned count = 0;
  unsigned least[2] = {~0U, ~0U}, greatest[2] = {};
  unsigned sums[ways] = {}, squares[ways] = {};
};

/// Integers of 16 bits go two at a time.
template <class T>
  requires(sizeof(T) == 2)
struct WaySums<T, IntegerSums<true>> {
  template <class Spill>
  __device__ void add(const unsigned (&words)[4 * in_flight], int vectors, bool /*is_triple*/,
                      Spill /*spill*/) {
    count += 2 * vectors;
#pragma unroll
    for (int vector = 0; vector < in_flight; ++vector) {
      if (vector >= vectors) break;
#pragma unroll
      for (int pair = 0; pair < 2; ++pair) {
        const unsigned one = words[4 * vector + pair];
        const unsigned other = words[4 * vector + pair + 2];
        least[pair] = __vimin3_u16x2(least[pair], one ^ signs, other ^ signs);
        greatest[pair] = __vimax3_u16x2(greatest[pair], one ^ signs, other ^ signs);
      }
#pragma unroll
      for (int i = 0; i < 2 * ways; ++i) {
        const int sample = from_bits<T>(words[4 * vector + i / 2] >> i % 2 * 16);
        sums[i % ways] += sample;
        squares[i % ways] = add_wide_product(squares[i % ways], sample, sample);
      }
    }
  }

  [[nodiscard]] __device__ IntegerSums<true> of(int way) const {
    const auto own = [&](const unsigned(&pairs)[2]) -> int {
      return from_bits<T>((pairs[way / 2] ^ signs) >> way % 2 * 16);
    };
    return {0, count, own(least), own(greatest), {sums[way], squares[way]}};
  }

  static constexpr unsigned signs = std::is_signed_v<T> ? 0x80008000 : 0;
  unsigned count = 0;
  unsigned least[2] = {~0U, ~0U}, greatest[2] = {};
  int sums[ways] = {};
  int64_t squares[ways] = {};
};

}  // namespace pixelproof::whole_measure
