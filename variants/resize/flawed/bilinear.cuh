// The textbook bilinear kernel, for the flawed variants that change one step of it.
#pragma once

#include "variants/resize/gather.cuh"

namespace pixelproof {

inline bool is_plain_bilinear(const ResizeProblem& problem) {
  return resamples_bytes(problem) && problem.filter == ResizeFilter::linear &&
         problem.mapping == Mapping::half_pixel && !problem.antialias && !problem.fit;
}

/// The input before a centre, and the weights of that one and the next.
struct Between {
  int64_t before;
  double weights[2];
};

/// `Steps` gives `between(axis, output)`, and `after_row(mean, rounding)`.
template <class Steps>
struct Bilinear {
  __device__ static void at(const Resizing& resizing, OutputPlace place) {
    const ImagePlan& plan = resizing.plan(place.image);
    const SampleGrid in(resizing.problem.in, place.image);
    const auto mean = [](const Between& taps, auto sample) {
      return taps.weights[0] * sample(taps.before) + taps.weights[1] * sample(taps.before + 1);
    };
    const Between across = Steps::between(plan.x, place.x);
    const Between down = Steps::between(plan.y, place.y);
    const double width = across.weights[0] + across.weights[1];
    const double sum = mean(down, [&](int64_t y) {
      const double row = mean(across, [&](int64_t x) {
        return static_cast<uint8_t>(*in.at(plan.x.clamped(x), plan.y.clamped(y), place.channel));
      });
      return Steps::after_row(row / width, resizing.problem.rounding);
    });
    *resizing.picture(place.image).at(place.x, place.y, place.channel) =
        std::byte{narrow<uint8_t>(sum / (down.weights[0] + down.weights[1]), resizing.problem.rounding)};
  }
};

}  // namespace pixelproof
