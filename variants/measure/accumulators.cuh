// What every way to measure shares: an accumulator for each label and channel, and the way from it to a row.
#pragma once

#include <pixelproof/measure.hpp>

#include "runtime/chained_launch.cuh"
#include "variants/common/rounding.cuh"
#include "variants/label_stats/ranks.cuh"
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

  /// Returns the count before.
  __device__ unsigned add_atomically(const Extremes& more) {
    atomicMax(&not_least, more.not_least);
    atomicMax(&greatest, more.greatest);
    return atomicAdd(&count, more.count);
  }

  unsigned count, not_least, greatest;
};

/// A variant's own sums follow it.
struct alignas(8) Accumulator {
  template <class Sums>
  [[nodiscard]] __device__ Sums& sums() {
    return *reinterpret_cast<Sums*>(this + 1);
  }

  Extremes extremes;
  unsigned label;
  int image;
};

/// With a small enough largest label, every label has its accumulators, and is marked when it first comes.
/// Otherwise the labels are ranked first, and only those with room in the table have any.
class Measuring {
 public:
  /// Clears the accumulators, which each have `sum_bytes` of the variant's.
  Measuring(const MeasureProblem& given, int sum_bytes, Context& context);

  [[nodiscard]] __device__ unsigned checked(unsigned label) const { return labels_.checked(label); }

  /// Adds to the label's extremes, and returns its accumulator; or null, if it has none.
  __device__ Accumulator* open(int image, unsigned label, int channel, const Extremes& extremes) const {
    const int64_t slot = is_ranked_ ? ranks_.rank(problem.labels.plane(image), label)
                                    : int64_t{image} * problem.largest_label + label - 1;
    if (slot >= slots_) return nullptr;
    Accumulator& own = accumulator(slot * problem.in.channels + channel);
    if (own.extremes.add_atomically(extremes) == 0) {
      own.label = label, own.image = image;
      if (problem.has_labels && !is_ranked_ && channel == 0) ranks_.mark(problem.labels.plane(image), label);
    }
    return &own;
  }

  /// Those that may be in use.
  [[nodiscard]] __device__ int64_t accumulators() const {
    return (is_ranked_ ? lesser(ranks_.total(), slots_) : slots_) * problem.in.channels;
  }
  [[nodiscard]] int64_t most_accumulators() const { return slots_ * problem.in.channels; }
  [[nodiscard]] __device__ Accumulator& accumulator(int64_t index) const {
    return *reinterpret_cast<Accumulator*>(memory_ + index * words_each_);
  }

  /// `Finish::sums(row, accumulator, variance)` gives the sum, the mean and the variance of finite samples.
  template <class Finish>
  void finish(Context& context) const;

  __device__ void clear() const {
    const int64_t words = accumulators() * words_each_;
    for_each_chunk(words, [&](int64_t /*chunk*/, int64_t word) {
      if (word < words) memory_[word] = 0;
    });
  }
  template <class Finish>
  __device__ void write_rows() const;

  MeasureProblem problem;

 private:
  [[nodiscard]] __device__ double sample_of(unsigned order) const {
    if (problem.in.type != Type::f32 && problem.in.type != Type::f16)
      return static_cast<int>(order ^ 0x80000000);
    return __uint_as_float(order ^ (order >> 31 != 0 ? 0x80000000 : ~0U)) + 0.0;  // A zero has no sign.
  }

  LabelImages labels_;
  LabelRanks ranks_;
  bool is_ranked_ = false;
  int64_t slots_ = 0;  ///< Each has an accumulator for each channel.
  int words_each_;
  int64_t* memory_ = nullptr;
};

template <class Finish>
__device__ void Measuring::write_rows() const {
  const int channels = problem.in.channels;
  if (blockIdx.x == 0 && thread_rank() == 0)
    publish_count(problem.table, (problem.has_labels ? ranks_.total() : slots_) * channels, problem.flag);
  for (int64_t index = blockIdx.x * blockDim.x + thread_rank(); index < accumulators();
       index += gridDim.x * blockDim.x) {
    Accumulator& own = accumulator(index);
    if (own.extremes.count == 0) continue;
    const auto channel = static_cast<int>(index % channels);
    const int64_t place = problem.has_labels && !is_ranked_
                              ? ranks_.rank(problem.labels.plane(own.image), own.label) * channels + channel
                              : index;
    if (place >= problem.table.capacity) continue;
    Measurement row{own.image,
                    own.label,
                    channel,
                    static_cast<int>(own.extremes.count),
                    sample_of(~own.extremes.not_least),
                    sample_of(own.extremes.greatest)};
    if (isnan(row.max)) row.min = row.max;
    if (isfinite(row.min) && isfinite(row.max)) {
      Finish::sums(row, own, problem.variance);
    } else {
      row.sum = row.mean = row.min + row.max;
      row.variance = problem.variance ? cuda::std::numeric_limits<double>::quiet_NaN() : 0;
    }
    const auto canonical = [](double value) {
      return isnan(value) ? __hiloint2double(0x7ff80000, 0) : value;
    };
    problem.table.rows[place] = {row.image,          row.label,           channel,
                                 row.count,          canonical(row.min),  canonical(row.max),
                                 canonical(row.sum), canonical(row.mean), canonical(row.variance)};
  }
}

template <class Finish>
__global__ void write_measurements(const __grid_constant__ Measuring measuring) {
  follow_earlier_kernels();
  measuring.write_rows<Finish>();
}

template <class Finish>
void Measuring::finish(Context& context) const {
  constexpr int threads = 64;
  if (problem.has_labels && !is_ranked_) ranks_.count_marks(context);
  const auto blocks = lesser<int64_t>(most_accumulators() / threads + 1, 32 * context.multiprocessors());
  launch_chained(context, {static_cast<unsigned>(blocks), threads}, write_measurements<Finish>, *this);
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
  launch(context, tiling.thread_per_element(), for_each_labelled<Body>, measuring, tiling);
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

  __device__ static void sums(Measurement& row, Accumulator& own, bool variance) {
    own.sums<PlainSums>().fill(row, variance);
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
