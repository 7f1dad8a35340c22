// One output from its taps in global memory, with each weight worked out as it is needed.
#pragma once

#include "variants/resize/picture_tiling.cuh"

namespace pixelproof {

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
        plan_(resizing.plan_in_registers(place.image)),
        place_(place),
        together_(together),
        across_(plan_.x.taps<int64_t>(place.x)),
        down_(plan_.y.taps<int64_t>(place.y)) {}

  /// In pairs of doubles. It settles every window that is not finite. A window of one value needs no weights,
  /// which settles the flat areas that lie on a boundary even where those are not exact.
  [[nodiscard]] __device__ bool store_if_sure() const {
    const SampleGrid in(resizing_.problem.in, place_.image);
    LongSum sum;
    double width = 0;
    double height = 0;
    double non_finite = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
#pragma unroll 1
    for (int64_t i = across_.first + own(); i <= across_.last; i += team()) {
      const double across = plan_.x.weight(across_, i);
      if (across == 0) continue;
      LongSum column;
      height = 0;
      double values[rows_in_flight]{};
#pragma unroll 1
      for (int64_t j = down_.first; j <= down_.last; ++j) {
        if ((j - down_.first) % rows_in_flight == 0) load(in, i, j, values);
        const double value = values[0];
#pragma unroll
        for (int k = 1; k < rows_in_flight; ++k) values[k - 1] = values[k];
        const double down = plan_.y.weight(down_, j);
        if (down == 0) continue;
        if (!isfinite(value)) non_finite += value * down * across;
        column.add_product(down, value), height += down;
        least = value < least ? value : least, most = value > most ? value : most;
      }
      sum.add_product(column, across), width += across;
    }
    if (together_) {
      sum.add_over_warp();
#pragma unroll 1
      for (int distance = 1; distance < warp_size; distance *= 2) {
        const auto other = [&](double value) { return __shfl_xor_sync(all_lanes, value, distance); };
        width += other(width), non_finite += other(non_finite);
        height = fmax(height, other(height)), least = fmin(least, other(least)),
        most = fmax(most, other(most));
      }
    }
    if (!plan_.has_exact_weights()) sum.error += plan_.error_of_mean(fmax(most, -least)) * width * height;
    if (least == most) sum = {most}, width = height = 1;
    bool is_sure = own() == 0;
    if (is_sure && non_finite != 0) {
      resizing_.store_non_finite(non_finite, place_.channel, output());
    } else if (is_sure) {
      is_sure = resizing_.store_if_sure(sum, width, height, place_.channel, output());
    }
    return together_ ? __any_sync(all_lanes, is_sure) != 0 : is_sure;
  }

  /// A warp may share only a window that is finite.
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
        double loaded[1];
        load(in, i, j, loaded);
        const double value = loaded[0];
        if (isfinite(value)) {
          const WideNumber term(value);
          plan_.x.add_weighted(row, term, across_, i);
        } else if (const double weight = plan_.x.weight(across_, i) * plan_.y.weight(down_, j); weight != 0) {
          non_finite += value * weight;
        }
      }
      sum.add_product(row, row_weight);
    }
    if (together_) sum.add_over_warp(), width.add_over_warp();
    WideNumber total;
    total.add_product(width, height);
    if (own() != 0) return;
    if (non_finite != 0) return resizing_.store_non_finite(non_finite, place_.channel, output());
    resizing_.store_exactly(sum, total, place_.channel, output());
  }

 private:
  [[nodiscard]] __device__ int own() const { return together_ ? lane_rank() : 0; }
  [[nodiscard]] __device__ int team() const { return together_ ? warp_size : 1; }
  [[nodiscard]] __device__ std::byte* output() const {
    return resizing_.picture(place_.image).at(place_.x, place_.y, place_.channel);
  }

  /// Samples down a column.
  template <int count>
  __device__ void load(const SampleGrid& in, int64_t i, int64_t j, double (&values)[count]) const {
    const std::byte* addresses[count];
#pragma unroll
    for (int k = 0; k < count; ++k)
      addresses[k] = in.at(plan_.x.clamped(i), plan_.y.clamped(j + k), place_.channel);
    on_type(resizing_.problem.in.type, [&]<class T>(T) {
#pragma unroll
      for (int k = 0; k < count; ++k) values[k] = *reinterpret_cast<const T*>(addresses[k]);
    });
  }

  static constexpr int rows_in_flight = 4;

  const Resizing& resizing_;
  const ImagePlan plan_;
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
  fill_padding(resizing);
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
  launch(context, tiling.thread_per_element(), for_each_output<Body>, resizing, tiling);
}

/// Pairs of doubles, and wide numbers where those leave doubt.
struct CheckedGather {
  __device__ static void at(const Resizing& resizing, OutputPlace place) { resample(resizing, place); }
};

}  // namespace pixelproof
