// What the composite variants share.
#pragma once

#include <pixelproof/composite.hpp>

#include "variants/common/rounding.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof {

/// A layer's weight in a mode: constant + slope x the other layer's alpha.
struct Factor {
  int constant, slope;

  template <class Number>
  __device__ Number at(Number other_alpha, Number one) const {
    return static_cast<Number>(constant) * one + static_cast<Number>(slope) * other_alpha;
  }
};

struct Factors {
  Factor top, bottom;

  __host__ __device__ explicit Factors(CompositeMode mode) : top{1, 0}, bottom{1, -1} {
    using Mode = CompositeMode;
    if (mode == Mode::in || mode == Mode::atop) top = {0, 1};
    if (mode == Mode::out || mode == Mode::exclusive) top = {1, -1};
    if (mode == Mode::in || mode == Mode::out) bottom = {0, 0};
    if (mode == Mode::plus) bottom = {1, 0};
  }
};

/// One channel of both layers, and both their alphas.
template <class T>
struct Layers {
  T top, top_alpha, bottom, bottom_alpha;
};

/// An image's samples by position, in either layout.
template <class T>
class Samples {
 public:
  __device__ Samples(const Batch& batch, int image)
      : image_(batch.image(image)),
        pixel_step_(batch.plane_channels()),
        channel_step_(batch.layout == Layout::planar ? image_.plane_pitch / static_cast<int>(sizeof(T)) : 1) {
  }

  __device__ T& operator()(int64_t x, int64_t y, int channel) const {
    return reinterpret_cast<T*>(image_.data +
                                y * image_.row_pitch)[x * pixel_step_ + channel * channel_step_];
  }

 private:
  ImageRecord image_;
  int pixel_step_;
  int64_t channel_step_;
};

/// A thread for each pixel. `Arithmetic` gives `blend(top, bottom, mask)`, `colour(layers)` and `alpha(top,
/// bottom)`.
template <class T, class Arithmetic>
__global__ void composite_per_pixel(CompositeProblem problem, Tiling tiling) {
  const int image = tiling.plane();
  const Samples<T> top(problem.top, image);
  const Samples<T> bottom(problem.bottom, image);
  const Samples<T> out(problem.out, image);
  const ImageRecord size = problem.out.image(image);
  const int last = problem.out.channels - 1;
  const Arithmetic arithmetic{problem};
  tiling.for_each_element(size.width, size.height, [&](int64_t x, int64_t y) {
    if (problem.masked) {
      const T mask = Samples<T>(problem.mask, image)(x, y, 0);
      for (int c = 0; c <= last; ++c) out(x, y, c) = arithmetic.blend(top(x, y, c), bottom(x, y, c), mask);
      return;
    }
    const T top_alpha = top(x, y, last);
    const T bottom_alpha = bottom(x, y, last);
    for (int c = 0; c < last; ++c)
      out(x, y, c) = arithmetic.colour({top(x, y, c), top_alpha, bottom(x, y, c), bottom_alpha});
    out(x, y, last) = arithmetic.alpha(top_alpha, bottom_alpha);
  });
}

template <class T, class Arithmetic>
void run_per_pixel(const CompositeProblem& problem, Context& context) {
  const Tiling tiling = pixel_tiles(problem.out);
  launch(context, tiling.thread_per_element(), composite_per_pixel<T, Arithmetic>, problem, tiling);
}

template <class Among, template <class> class Arithmetic>
void run_per_pixel_among(const CompositeProblem& problem, Context& context) {
  with_type_among(Among{}, problem.out.type,
                  [&]<class T>(T) { run_per_pixel<T, Arithmetic<T>>(problem, context); });
}

inline bool has_integer_samples(const CompositeProblem& problem) { return !is_floating(problem.out.type); }

}  // namespace pixelproof
