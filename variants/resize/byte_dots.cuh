// A pixel's taps along a row of bytes, read in whole words for dot products.
//
//     words      | . r g b | r g b . |      shifted to the window's start,
//     pairs      | r r g g | b b . . |      and dealt into each channel's neighbours
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/kernel.cuh"

namespace pixelproof {

template <int taps, int channels>
class ByteTaps {
 public:
  /// The window starts at byte `first` % 4 of `word`, and goes on in `more`. `word` ends as the last that was
  /// read.
  __device__ void load(unsigned& word, const unsigned* more, int first) {
    unsigned words[count + 1]{};
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const unsigned low = std::exchange(word, more[i]);
      words[i] = __funnelshift_r(low, word, 8 * first);
    }
#pragma unroll
    for (int i = 0; i < pairs * couples; ++i) {
      const int byte = i / couples * 2 * channels + i % couples * 2;
      const int order = (byte % 4 * 0x11 + channels * 0x10) * 0x101 + 0x1100;
      dealt_[i] = channels == 1 ? words[0] : __byte_perm(words[byte / 4], words[byte / 4 + 1], order);
    }
  }

  /// Each word of `weights` has two taps', as signed halves.
  [[nodiscard]] __device__ int dot(const unsigned (&weights)[taps / 2], int channel, int sum) const {
#pragma unroll
    for (int pair = 0; pair < pairs; ++pair)
      sum = dot_byte_pair(weights[pair], dealt_[pair * couples + channel / 2],
                          (channels == 1 ? pair : channel % 2) != 0, sum);
    return sum;
  }

 private:
  static constexpr int count = ceil_div(taps * channels, 4);
  static constexpr int pairs = taps / 2;                 ///< Of taps.
  static constexpr int couples = ceil_div(channels, 2);  ///< Of channels.

  unsigned dealt_[pairs * couples];
};

}  // namespace pixelproof
