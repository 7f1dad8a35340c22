// One output from its taps in global memory, with each weight worked out as it is needed.
#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "variants/resize/resizing.cuh"

namespace pixelproof {

struct OutputPlace {
  int image, x, y, channel;
};

/// The part of a picture that a tile covers.
struct PictureTile {
  __device__ PictureTile(const ImagePlan& plan, const Tiling& tiling, Tile tile)
      : left(static_cast<int>(tile.x)),
        top(static_cast<int>(tile.y)),
        width(lesser(tiling.width(), plan.x.outputs - left)),
        height(lesser(tiling.height(), plan.y.outputs - top)) {}

  [[nodiscard]] __device__ bool is_empty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] __device__ OutputPlace place(const Plane& in, int row, int sample) const {
    return {in.image, left + sample / in.channels, top + row, in.first_channel + sample % in.channels};
  }

  int left, top, width, height;
};

__device__ inline float add_product(float sum, float a, float b) { return fmaf(a, b, sum); }
__device__ inline double add_product(double sum, double a, double b) { return fma(a, b, sum); }
__device__ inline int add_product(int sum, int a, int b) { return sum + a * b; }

/// The binades of some floats, in one word. Its high half is that of the largest magnitude, and its low half
/// the complement of that of the smallest, less one so that zeros do not count.
struct Binades {
  __device__ static Binades of(float value) {
    const unsigned magnitude = __float_as_uint(value) & 0x7fffffff;
    return {__byte_perm(~(magnitude - 1), magnitude, 0x7632)};
  }

  __device__ void add(Binades other) { halves = __vmaxu2(halves, other.halves); }

  /// 0 if no sum of them rounds, under a plan's weights. A sample has this many digits.
  [[nodiscard]] __device__ double error_of_mean(const ImagePlan& plan, int digits) const {
    const auto highest = static_cast<int>(halves >> 23);
    const auto lowest = static_cast<int>((~halves & 0xffff) >> 7);
    return highest - lowest + digits + plan.weight_bits <= 53
               ? 0
               : plan.error_of_mean(__hiloint2double((highest + 1023 - 126) << 20, 0));
  }

  unsigned halves;
};

class Gather {
 public:
  /// With `together`, the whole warp shares the taps of one output.
  __device__ Gather(const Resizing& resizing, OutputPlace place, bool together)
      : resizing_(resizing),
        plan_(resizing.plan(place.image)),
        place_(place),
        together_(together),
        across_(plan_.x.taps<int64_t>(place.x)),
        down_(plan_.y.taps<int64_t>(place.y)) {}

  /// In doubles. A window of one value needs none, which settles the flat areas that lie on a boundary.
  [[nodiscard]] __device__ bool store_if_sure() const {
    const SampleGrid in(resizing_.problem.in, place_.image);
    const double level = sample(in, across_.first, down_.first);
    double sum = 0;
    double width = 0;
    double height = 0;
    bool is_flat = true;
    Binades binades{};
#pragma unroll 1
    for (int64_t j = down_.first; j <= down_.last; ++j) {
      double row = 0;
      width = 0;
#pragma unroll 1
      for (int64_t i = across_.first + own(); i <= across_.last; i += team()) {
        const double value = sample(in, i, j);
        const double weight = plan_.x.weight(across_, i);
        row = fma(weight, value, row), width += weight;
        is_flat = is_flat && value == level;
        binades.add(Binades::of(static_cast<float>(value)));
      }
      const double weight = plan_.y.weight(down_, j);
      sum = fma(weight, row, sum), height += weight;
    }
    if (together_) {
      sum = over_warp(sum), width = over_warp(width), is_flat = __all_sync(all_lanes, is_flat) != 0;
      binades = {(greatest_among(all_lanes, binades.halves) & 0xffff0000) |
                 greatest_among(all_lanes, binades.halves & 0xffff)};
    }
    const Type type = resizing_.problem.in.type;
    const WeightedMean mean{sum, width * height, 1 / (width * height),
                            binades.error_of_mean(plan_, digits_of(type))};
    const bool is_sure = own() == 0 && resizing_.store_if_sure(is_flat ? WeightedMean{level, 1, 1, 0} : mean,
                                                               place_.channel, output());
    return together_ ? __any_sync(all_lanes, is_sure) != 0 : is_sure;
  }

  __device__ void store_exactly() const {
    const SampleGrid in(resizing_.problem.in, place_.image);
    const WideNumber one(1);
    WideNumber sum;
    WideNumber width;
    WideNumber height;
    double non_finite = 0;
#pragma unroll 1
    for (int64_t i = across_.first + own(); i <= across_.last; i += team())
      plan_.x.add_weighted(width, one, across_, i);
#pragma unroll 1
    for (int64_t j = down_.first; j <= down_.last; ++j) {
      WideNumber row_weight;
      plan_.y.add_weighted(row_weight, one, down_, j);
      height.add_product(row_weight, one);
      WideNumber row;
#pragma unroll 1
      for (int64_t i = across_.first + own(); i <= across_.last && !row_weight.is_zero(); i += team()) {
        const double value = sample(in, i, j);
        if (isfinite(value)) {
          const WideNumber term(value);
          plan_.x.add_weighted(row, term, across_, i);
        } else if (const double weight = plan_.x.weight(across_, i) * plan_.y.weight(down_, j); weight != 0) {
          non_finite += value * weight;
        }
      }
      sum.add_product(row, row_weight);
    }
    if (together_) sum.add_over_warp(), width.add_over_warp(), non_finite = over_warp(non_finite);
    WideNumber total;
    total.add_product(width, height);
    if (own() == 0) resizing_.store_exactly(sum, non_finite, total, place_.channel, output());
  }

 private:
  [[nodiscard]] __device__ int own() const { return together_ ? lane_rank() : 0; }
  [[nodiscard]] __device__ int team() const { return together_ ? warp_size : 1; }
  [[nodiscard]] __device__ std::byte* output() const {
    return resizing_.picture(place_.image).at(place_.x, place_.y, place_.channel);
  }

  /// A whole number is a multiple of 1, which is no finer than its binade's unit.
  __device__ static int digits_of(Type type) {
    int digits = 0;
    on_type(type, [&]<class T>(T) { digits = std::numeric_limits<T>::digits + (is_float<T> ? 0 : 1); });
    return digits;
  }

  /// Lane 0 gets the sum.
  __device__ static double over_warp(double value) {
    cub::WarpReduce<double>::TempStorage unused;
    return cub::WarpReduce<double>(unused).Sum(value);
  }

  [[nodiscard]] __device__ double sample(const SampleGrid& in, int64_t i, int64_t j) const {
    const std::byte* address = in.at(plan_.x.clamped(i), plan_.y.clamped(j), place_.channel);
    double value = 0;
    on_type(resizing_.problem.in.type, [&]<class T>(T) { value = *reinterpret_cast<const T*>(address); });
    return value;
  }

  const Resizing& resizing_;
  const ImagePlan& plan_;
  OutputPlace place_;
  bool together_;
  Taps<int64_t> across_, down_;
};

__device__ __attribute__((noinline)) inline void resample_exactly(const Resizing& resizing, OutputPlace place,
                                                                  bool together) {
  Gather(resizing, place, together).store_exactly();
}

__device__ __attribute__((noinline)) inline void resample(const Resizing& resizing, OutputPlace place,
                                                          bool together = false) {
  if (!Gather(resizing, place, together).store_if_sure()) resample_exactly(resizing, place, together);
}

/// The whole warp calls it, and redoes its lanes' places one after another.
__device__ inline void resample_in_turn(const Resizing& resizing, bool in_doubt, OutputPlace place) {
  for (unsigned lanes = __ballot_sync(all_lanes, in_doubt); lanes != 0; lanes &= lanes - 1) {
    const auto from_owner = [&](int own) {
      return __shfl_sync(all_lanes, own, __ffs(static_cast<int>(lanes)) - 1);
    };
    __syncwarp();  // Orders the owner's store before the one that mends it.
    resample(resizing, {place.image, from_owner(place.x), from_owner(place.y), from_owner(place.channel)},
             true);
  }
}

/// Calls `Body::at(resizing, place)` for each sample of each picture.
template <class Body>
__global__ void for_each_output(const __grid_constant__ Resizing resizing, Tiling tiling) {
  const Plane out = resizing.problem.out.plane(tiling.plane());
  const ImagePlan& plan = resizing.plan(out.image);
  tiling.for_each_element(out.row_samples(), out.height, [&](int64_t sample, int64_t y) {
    const OutputPlace place{out.image, static_cast<int>(sample / out.channels), static_cast<int>(y),
                            out.first_channel + static_cast<int>(sample % out.channels)};
    if (place.x < plan.x.outputs && place.y < plan.y.outputs) Body::at(resizing, place);
  });
}

template <class Body>
void run_per_output(const ResizeProblem& problem, Context& context) {
  const Resizing resizing(problem, plans_of(problem), context);
  const Tiling tiling = sample_tiles(problem.out);
  fill_padding(resizing, context);
  launch(context, tiling.thread_per_element(), for_each_output<Body>, resizing, tiling);
}

/// Doubles, and wide numbers where those leave doubt.
struct CheckedGather {
  __device__ static void at(const Resizing& resizing, OutputPlace place) { resample(resizing, place); }
};

}  // namespace pixelproof
