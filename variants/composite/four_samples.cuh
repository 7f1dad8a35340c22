// Kernels for any type, whose threads move four samples an access: a pixel, or under a mask any four.
// `Arithmetic` gives `combine(top, bottom)` for a pixel, and `blend(top, bottom, masks)`.
#pragma once

#include "variants/common/groups.cuh"
#include "variants/common/row_teams.cuh"
#include "variants/composite/layers.cuh"

namespace pixelproof {

template <class T>
using Four = Group<T, 4>;

template <class T>
constexpr int fours_each = sizeof(T) == 4 ? 2 : 4;

/// Four samples on their way. Packing those that come one by one would wait for them, so that is put off.
template <class T>
class FourLoad {
 public:
  __device__ void start_whole(const T* address) {
    const Four<T> four = Four<T>::load_aligned(address);
#pragma unroll
    for (unsigned i = 0; i < sizeof(T); ++i) parts_[i] = four.word(i);
  }
  __device__ void start_one(int i, const T* address) {
    parts_[i] = *reinterpret_cast<const BitsOf<T>*>(address);
  }

  [[nodiscard]] __device__ Four<T> samples(bool is_whole) const {
    Four<T> four;
#pragma unroll
    for (int i = 0; i < 4; ++i) four.set(i, from_bits<T>(parts_[i]));
#pragma unroll
    for (unsigned i = 0; i < sizeof(T); ++i) four.word(i) = is_whole ? parts_[i] : four.word(i);
    return four;
  }

 private:
  unsigned parts_[4]{};
};

/// Calls `load(column)` for each of this thread's groups, and then `store(column, loaded)`, whose code is
/// there only once. Columns count from the span's first.
template <int count, class Load, class Store>
__device__ void for_each_loaded(int group, int columns, Load load, Store store) {
  const int step = RowTeams::team() * group;
  decltype(load(0)) loaded[count]{};
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (const int column = RowTeams::rank() * group + i * step; column < columns) loaded[i] = load(column);
  }
#pragma unroll 1
  for (int column = RowTeams::rank() * group; column < columns; column += step) {
    store(column, loaded[0]);
#pragma unroll
    for (int i = 1; i < count; ++i) loaded[i - 1] = loaded[i];
  }
}

/// A span's pixels. Alpha is the last of four, even with two channels.
template <class T, bool in_one_access>
class SpanPixels {
 public:
  __device__ SpanPixels(const Batch& batch, const RowTeams& teams)
      : pixel_step_(in_one_access ? 4 : batch.plane_channels()), has_four_(batch.channels == 4) {
    const ImageRecord image = batch.image(teams.image());
    first_ = Plane{image.data, image.row_pitch}.row<T>(teams.y()) + teams.x() * pixel_step_;
    channel_step_ = pixel_step_ == 1 ? image.plane_pitch / int{sizeof(T)} : 1;
  }

  [[nodiscard]] __device__ FourLoad<T> load(int x) const {
    const T* from = first_ + x * pixel_step_;
    FourLoad<T> pixel;
    if (in_one_access) pixel.start_whole(from);
#pragma unroll
    for (int c = 0; c < 4 && !in_one_access; ++c) {
      if (has_four_ || c % 3 == 0) pixel.start_one(c, from), from += channel_step_;
    }
    return pixel;
  }

  __device__ void store(int x, const Four<T>& pixel) const {
    T* to = first_ + x * pixel_step_;
    if (in_one_access) pixel.store_aligned(to);
#pragma unroll
    for (int c = 0; c < 4 && !in_one_access; ++c) {
      if (has_four_ || c % 3 == 0) *to = pixel[c], to += channel_step_;
    }
  }

 private:
  T* first_;
  int64_t channel_step_;
  int pixel_step_;
  bool has_four_;
};

template <class T, class Arithmetic, bool in_one_access>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 3)
    composite_fours(RowTeams teams, const __grid_constant__ Arithmetic arithmetic, CompositeProblem problem) {
  const SpanPixels<T, in_one_access> top(problem.top, teams);
  const SpanPixels<T, in_one_access> bottom(problem.bottom, teams);
  const SpanPixels<T, in_one_access> out(problem.out, teams);
  const ImageRecord size = problem.out.image(teams.image());
  for_each_loaded<fours_each<T>>(
      1, teams.columns_left(size.width, size.height, teams.span()),
      [&](int x) { return std::array{top.load(x), bottom.load(x)}; },
      [&](int x, const std::array<FourLoad<T>, 2>& layers) {
        out.store(x, arithmetic.combine(layers[0].samples(in_one_access), layers[1].samples(in_one_access)));
      });
}

template <class T, class Arithmetic>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 3)
    blend_fours(RowTeams teams, const __grid_constant__ Arithmetic arithmetic, CompositeProblem problem) {
  const Plane out = teams.plane(problem.out);
  const ImageRecord mask = problem.mask.image(teams.image());
  const auto span_in = [&](const Plane& plane) { return plane.row<T>(teams.y()) + teams.x(); };
  const T* top = span_in(teams.plane(problem.top));
  const T* bottom = span_in(teams.plane(problem.bottom));
  const auto first_pixel = over_channels<uint64_t>(teams.x(), out.channels);
  const auto phase = static_cast<unsigned>(teams.x() - first_pixel * out.channels);
  const T* masks = Plane{mask.data, mask.row_pitch}.row<T>(teams.y()) + first_pixel;
  // Near enough to 2^16 / channels for the samples of a span.
  const unsigned share = out.channels == 3 ? 21846 : 65536 >> out.channels / 2;
  const int columns = teams.columns_left(out.row_samples(), out.height, teams.span());
  const bool is_aligned = (misalignment(top) | misalignment(bottom)) % sizeof(Four<T>) == 0;
  const auto is_whole = [&](int x) { return is_aligned && x + 4 <= columns; };
  struct Loaded {
    FourLoad<T> top, bottom, masks;
  };
  for_each_loaded<2>(
      4, columns,
      [&](int x) {
        Loaded loaded;
        if (is_whole(x)) loaded.top.start_whole(top + x), loaded.bottom.start_whole(bottom + x);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (x + i >= columns) continue;
          if (!is_whole(x)) loaded.top.start_one(i, top + x + i), loaded.bottom.start_one(i, bottom + x + i);
          loaded.masks.start_one(i, masks + ((phase + x + i) * share >> 16));
        }
        return loaded;
      },
      [&](int x, const Loaded& loaded) {
        arithmetic
            .blend(loaded.top.samples(is_whole(x)), loaded.bottom.samples(is_whole(x)),
                   loaded.masks.samples(false))
            .store(span_in(out) + x, lesser(columns - x, 4));
      });
}

template <class Among, template <class> class Arithmetic>
void run_by_fours(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  with_type_among(Among{}, problem.out.type, [&]<class T>(T) {
    const Arithmetic<T> arithmetic(problem);
    if (problem.masked) {
      join_rows(problem.top, problem.bottom, problem.mask, problem.out);
      return RowTeams::launch_over(problem.out, {.group = 4, .most_each = 2}, context,
                                   blend_fours<T, Arithmetic<T>>, arithmetic, problem);
    }
    join_rows(problem.top, problem.bottom, problem.out);
    const bool in_one_access =
        problem.out.plane_channels() == 4 && std::min({problem.top.alignment, problem.bottom.alignment,
                                                       problem.out.alignment}) >= int{sizeof(Four<T>)};
    RowTeams::launch_over(
        problem.out, {.group = 1, .most_each = fours_each<T>, .by_pixels = true}, context,
        in_one_access ? composite_fours<T, Arithmetic<T>, true> : composite_fours<T, Arithmetic<T>, false>,
        arithmetic, problem);
  });
}

}  // namespace pixelproof
