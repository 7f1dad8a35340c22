// What every way to measure shares: an accumulator for each label and channel, and the way from it to a row.
#pragma once

#include <pixelproof/measure.hpp>

#include "runtime/chained_launch.cuh"
#include "variants/common/rounding.cuh"
#include "variants/label_stats/packing.cuh"
#include "variants/label_stats/slots.cuh"
#include "variants/label_stats/tally.cuh"

namespace pixelproof {

/// A word that is ordered as the samples are. A NaN's is all ones.
__device__ inline unsigned order_of(int sample) { return sample ^ 0x80000000; }
__device__ inline unsigned order_of(float sample) {
  if (isnan(sample)) return ~0U;
  return __float_as_uint(sample) ^ (__float_as_int(sample) < 0 ? ~0U : 0x80000000);
}

/// Of some samples. All zeros is empty: the least is kept as its complement's maximum.
struct Extremes {
  __device__ static Extremes of(unsigned order) { return {1, ~order, order}; }

  __device__ void add_atomically(const Extremes& more) {
    atomicMax(&not_least, more.not_least);
    atomicMax(&greatest, more.greatest);
    atomicAdd(&count, more.count);
  }

  unsigned count, not_least, greatest;
};

struct Region {
  unsigned label;
  int image;
};

/// A variant's own sums follow it.
struct alignas(8) Accumulator {
  template <class Sums>
  [[nodiscard]] __device__ Sums& sums() {
    return *reinterpret_cast<Sums*>(this + 1);
  }

  Extremes extremes;
  Region region;  ///< Only where the labels are ranked.
};

/// Each of the labels' slots has an accumulator for each channel.
class Measuring {
 public:
  /// The accumulators each have `sum_bytes` of the variant's.
  Measuring(const MeasureProblem& given, int sum_bytes, Context& context);

  /// Clears the accumulators, and calls `add(measuring)` to queue each pass over the samples.
  template <class Add>
  void add_up(Context& context, Add add) const {
    const SlotMemory memory{memory_, words_each_ * problem.in.channels};
    slots_.add_up(labels_, memory, memory, context, [&](const LabelSlots& slots) {
      Measuring pass = *this;
      pass.slots_ = slots;
      add(pass);
    });
  }

  /// Whether this pass has nothing to do.
  [[nodiscard]] __device__ bool is_idle() const { return slots_.is_idle(); }
  [[nodiscard]] __device__ bool start_chained_pass() const { return slots_.start_chained_pass(); }
  [[nodiscard]] __device__ unsigned checked(unsigned label) const { return labels_.checked(label); }

  /// The label's accumulator; or null, if it has none.
  [[nodiscard]] __device__ Accumulator* find(int image, unsigned label, int channel) const {
    const int64_t slot = slots_.find(labels_, image, label);
    return slot >= 0 ? &accumulator(slot * problem.in.channels + channel) : nullptr;
  }

  /// Likewise, after adding to its extremes.
  __device__ Accumulator* open(int image, unsigned label, int channel, const Extremes& extremes) const {
    Accumulator* own = find(image, label, channel);
    if (own == nullptr) return nullptr;
    own->extremes.add_atomically(extremes);
    if (slots_.is_second_pass()) atomicMax(&own->region.label, label), atomicMax(&own->region.image, image);
    return own;
  }

  /// Those that may be in use.
  [[nodiscard]] __device__ int64_t accumulators() const { return slots_.in_use() * problem.in.channels; }
  [[nodiscard]] int64_t most_accumulators() const {
    return greater(slots_.most_direct(), slots_.most_ranked()) * problem.in.channels;
  }
  [[nodiscard]] __device__ Accumulator& accumulator(int64_t index) const {
    auto* own = reinterpret_cast<Accumulator*>(memory_ + index * words_each_);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(own));
#endif
    return *own;
  }
  [[nodiscard]] __device__ Region region_of(int64_t index) const {
    if (slots_.is_ranked()) return accumulator(index).region;
    const int64_t slot = over_channels(index, problem.in.channels);
    return {static_cast<unsigned>(slot % slots_.stride()) + 1, static_cast<int>(slot / slots_.stride())};
  }

  /// `Finish::sums(row, accumulator, problem)` gives the sum, the mean and the variance of finite samples.
  template <class Finish>
  void finish(Context& context) const;

  template <class Finish>
  __device__ void write_rows() const;

  MeasureProblem problem;

 private:
  [[nodiscard]] __device__ double sample_of(unsigned order) const {
    if (problem.in.type != Type::f32 && problem.in.type != Type::f16)
      return static_cast<int>(order ^ 0x80000000);
    return __uint_as_float(order ^ (order >> 31 != 0 ? 0x80000000 : ~0U)) + 0.0;  // A zero has no sign.
  }

  template <class Finish>
  [[nodiscard]] __device__ Measurement row_of(int64_t index) const;

  LabelImages labels_;
  LabelSlots slots_;
  int words_each_;
  int64_t* memory_;
};

template <class Finish>
__device__ Measurement Measuring::row_of(int64_t index) const {
  Accumulator& own = accumulator(index);
  const Region region = region_of(index);
  const int channels = problem.in.channels;
  Measurement row{region.image,
                  region.label,
                  static_cast<int>(index - over_channels(index, channels) * channels),
                  static_cast<int>(own.extremes.count),
                  sample_of(~own.extremes.not_least),
                  sample_of(own.extremes.greatest)};
  if (isnan(row.max)) row.min = row.max;
  if (isfinite(row.min) && isfinite(row.max)) {
    Finish::sums(row, own, problem);
  } else {
    row.sum = row.mean = row.min + row.max;
    row.variance = problem.variance ? cuda::std::numeric_limits<double>::quiet_NaN() : 0;
  }
  const auto canonical = [](double value) { return isnan(value) ? __hiloint2double(0x7ff80000, 0) : value; };
  return {row.image,          row.label,           row.channel,
          row.count,          canonical(row.min),  canonical(row.max),
          canonical(row.sum), canonical(row.mean), canonical(row.variance)};
}

template <class Finish>
__device__ void Measuring::write_rows() const {
  const bool has_gaps = problem.has_labels && !slots_.is_ranked();
  const int64_t count = pack_rows(
      accumulators(), has_gaps ? slots_.block_counts() : nullptr, problem.table.rows, problem.table.capacity,
      [&](int64_t index) { return accumulator(index).extremes.count != 0; },
      [&](int64_t index) { return row_of<Finish>(index); });
  if (count >= 0)
    publish_count(problem.table, slots_.is_ranked() ? slots_.ranked_labels() * problem.in.channels : count,
                  problem.flag);
}

template <class Finish>
__global__ void PIXELPROOF_BOUNDS(chunk_items, 4)
    write_measurements(const __grid_constant__ Measuring measuring) {
  follow_earlier_kernels();
  measuring.write_rows<Finish>();
}

template <class Finish>
void Measuring::finish(Context& context) const {
  launch_chained(context, packing_grid(context, most_accumulators()), write_measurements<Finish>, *this);
}

/// One sample, with its label.
struct LabelledSample {
  __device__ LabelledSample(const Measuring& measuring, int image, int channel, int64_t x, int64_t y)
      : image(image), channel(channel) {
    const MeasureProblem& problem = measuring.problem;
    label = problem.has_labels ? measuring.checked(problem.labels.plane(image).row<unsigned>(y)[x]) : 1;
    const bool is_planar = problem.in.layout == Layout::planar;
    const Plane in = problem.in.plane(is_planar ? image * problem.in.channels + channel : image);
    on_type(problem.in.type, [&]<class T>(T) {
      const std::conditional_t<is_float<T>, float, int> sample =
          in.row<T>(y)[is_planar ? x : x * in.channels + channel];
      value = sample, order = order_of(sample);
    });
  }

  [[nodiscard]] __device__ Accumulator* open(const Measuring& measuring) const {
    return measuring.open(image, label, channel, Extremes::of(order));
  }

  int image, channel;
  unsigned label, order = 0;
  double value = 0;
};

/// A block's image and channel, where a tiling has a plane for each.
struct ChannelOfImage {
  __device__ ChannelOfImage(const Batch& in, const Tiling& tiling)
      : image(tiling.plane() / in.channels), channel(tiling.plane() % in.channels), record(in.image(image)) {}

  int image, channel;
  ImageRecord record;
};

inline Tiling channel_tiles(const Batch& in, int width, int height) {
  return {in, in.images * in.channels, 1, width, height};
}

/// Calls `Body::add(measuring, sample, x, y)` for each sample that has a label.
template <class Body>
__global__ void for_each_labelled(const __grid_constant__ Measuring measuring, Tiling tiling) {
  if (measuring.is_idle()) return;
  const ChannelOfImage own(measuring.problem.in, tiling);
  tiling.for_each_element(own.record.width, own.record.height, [&](int64_t x, int64_t y) {
    if (const LabelledSample sample(measuring, own.image, own.channel, x, y); sample.label != 0)
      Body::add(measuring, sample, x, y);
  });
}

template <class Body>
void add_each(const Measuring& measuring, Context& context) {
  const int width = fitting_width(measuring.problem.in.widest, warp_size);
  const Tiling tiling = channel_tiles(measuring.problem.in, width, usual_threads / width);
  measuring.add_up(context, [&](const Measuring& pass) {
    launch(context, tiling.thread_per_element(), for_each_labelled<Body>, pass, tiling);
  });
}

/// Sums in floating point, of the samples and of their squares.
template <class Real>
struct PlainSums {
  __device__ static PlainSums of(double sample) {
    const auto value = static_cast<Real>(sample);
    return {value, value * value};
  }

  __device__ void add_atomically(const PlainSums& more, bool variance) {
    atomicAdd(&sum, more.sum);
    if (variance) atomicAdd(&squares, more.squares);
  }

  __device__ void fill(Measurement& row, bool variance) const {
    const Real mean = sum / static_cast<Real>(row.count);
    row.sum = sum, row.mean = mean;
    if (variance) row.variance = squares / static_cast<Real>(row.count) - mean * mean;
  }

  __device__ static void sums(Measurement& row, Accumulator& own, const MeasureProblem& problem) {
    own.sums<PlainSums>().fill(row, problem.variance);
  }

  __device__ static void add(const Measuring& measuring, const LabelledSample& sample, int64_t /*x*/,
                             int64_t /*y*/) {
    if (Accumulator* own = sample.open(measuring))
      own->sums<PlainSums>().add_atomically(of(sample.value), measuring.problem.variance);
  }

  static void run(const MeasureProblem& problem, Context& context) {
    const Measuring measuring(problem, sizeof(PlainSums), context);
    add_each<PlainSums>(measuring, context);
    measuring.finish<PlainSums>(context);
  }

  Real sum, squares;
};

}  // namespace pixelproof
