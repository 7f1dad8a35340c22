// A tile of streaming.cuh in doubles, from any type to any type and layout.
#pragma once

#include "variants/resize/streaming.cuh"

namespace pixelproof {

__device__ __attribute__((noinline)) inline void redo_together(const Resizing& resizing, int plane,
                                                               PictureTile tile, Doubts doubts) {
  const Plane in = resizing.problem.in.plane(plane);
  doubts.for_each<warp_size>(tile.width * in.channels, [&](bool has_one, int row, int sample) {
    if (has_one) resample(resizing, tile.place(in, row, sample), true);
  });
}

__device__ __attribute__((noinline)) inline bool store_exact_sum(const Resizing& resizing, double sum,
                                                                 double total, int channel, std::byte* to) {
  return resizing.store_if_sure({sum, total, __drcp_rn(total), 0}, channel, to);
}

/// The terms and the weights are exact, and each lies a step after the last.
__device__ __attribute__((noinline)) inline bool store_long_sum(const Resizing& resizing, const double* terms,
                                                                int term_step, const double* weights,
                                                                int weight_step, int taps, double scale,
                                                                double height, int channel, std::byte* to) {
  LongSum sum;
  double width = 0;
#pragma unroll 1
  for (; taps > 0; --taps, terms += term_step, weights += weight_step)
    sum.add_product(*terms * scale, *weights), width += *weights;
  return isfinite(sum.high) && resizing.store_if_sure(sum, width, height, channel, to);
}

/// Along the rows, a thread has one sample of all four.
template <class Shape, int active>
__device__ void stream_in_doubles(const Resizing& resizing, const Plane& in, const ImagePlan& plan,
                                  const PictureTile& tile, const StreamLayout& layout,
                                  const DoubleFinish& finish) {
  using T = Shape::Sample;
  using Sizes = SampleSizes<T>;
  constexpr double scale = std::is_unsigned_v<T> ? 0x1p194 : 1;  // What the weights left to carry back.
  const SampleGrid out = resizing.picture(in.image);
  std::byte* corner = out.at(tile.left, tile.top, in.first_channel);
  const auto along = [&](const StreamMemory<Shape>& shared, int top) {
#pragma unroll 1
    for (int sample = thread_rank(); sample < tile.width * in.channels;
         sample += static_cast<int>(blockDim.x)) {
      const int pixel = over_channels(sample, in.channels);
      const int channel = sample - pixel * in.channels;
      const typename Shape::Window window = shared.columns[pixel];
      double sums[rows_together] = {};
      unsigned joined[rows_together] = {};
      uint2 halves{};
      const auto* weight = shared.across + pixel;
      int column = window.first * in.channels + channel;
#pragma unroll 2
      for (int tap = 0; tap < window.count; ++tap, weight += tile.width, column += in.channels) {
#pragma unroll
        for (int j = 0; j < rows_together; ++j) {
          const double term = shared.sums[j * layout.pitch + column];
          sums[j] = fma(weight->each[0], term, sums[j]);
          joined[j] |= __double2hiint(term);
        }
        if constexpr (Sizes::are_measured) {
          const uint2 own = reinterpret_cast<const uint2*>(shared.magnitudes)[column];
          halves = {__vmaxu2(halves.x, own.x), __vmaxu2(halves.y, own.y)};
        }
      }
      const double reciprocal = resizing.reciprocals[in.first_channel + channel];
      const double shift = fma(-resizing.means[in.first_channel + channel], reciprocal, 0.0);
      double means[rows_together];
      unsigned trusted = 0;
#pragma unroll
      for (int j = 0; j < rows_together; ++j) {
        const typename Shape::Window row = shared.rows[top + j];
        means[j] = fma(sums[j] * row.reciprocal, window.reciprocal * reciprocal, shift);
        if (Sizes::are_measured)
          joined[j] = __byte_perm(j < 2 ? halves.x : halves.y, 0, j % 2 == 0 ? 0x1044 : 0x3244);
        trusted |= (row.reads_every_tap & window.reads_every_tap) << j;
      }
      std::byte* own = out.beside(corner + top * out.pitch(), pixel, channel);
      const unsigned finest = is_float<T> ? *shared.finest : Sizes::nothing_fine;
      unsigned in_doubt = finish.store<T>(
          means, [&](int j) { return joined[j]; }, finest, trusted,
          [&]<class Bits>(Bits, int j) { return in_global<Bits>(own + j * out.pitch()); },
          [&](int j) { return top + j < tile.height; });
#pragma unroll 1
      for (; in_doubt != 0; in_doubt &= in_doubt - 1) {
        const int j = __ffs(static_cast<int>(in_doubt)) - 1;
        if (top + j >= tile.height) break;
        const auto pick = [&](const auto& four) {
          return j < 2 ? (j == 0 ? four[0] : four[1]) : (j == 2 ? four[2] : four[3]);
        };
        // A sum that never rounded needs only an exact division. If only the columns' never did, they are
        // summed again.
        const int bits = static_cast<int>(Sizes::largest(pick(joined)) >> 23) -
                         static_cast<int>(finest >> 23) + (is_float<T> ? std::numeric_limits<T>::digits : 25);
        const double height = shared.totals[tile.width + top + j];
        std::byte* to = own + j * out.pitch();
        bool is_sure = false;
        if (bits + plan.weight_bits <= 53) {
          is_sure = store_exact_sum(resizing, pick(sums) * scale, shared.totals[pixel] * height,
                                    in.first_channel + channel, to);
        } else if (bits + plan.column_bits <= 53 && plan.has_exact_weights()) {
          is_sure =
              store_long_sum(resizing, shared.sums + j * layout.pitch + window.first * in.channels + channel,
                             in.channels, shared.across[pixel].each, tile.width, window.count, scale, height,
                             in.first_channel + channel, to);
        }
        if (!is_sure) Doubts::add(top + j, sample);
      }
    }
  };
  stream_down<Shape, active>(in, plan, tile, layout, scale, false, along);
}

}  // namespace pixelproof
