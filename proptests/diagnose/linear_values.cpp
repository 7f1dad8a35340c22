// Runs a linear kernel, faults and all: gather, one pass or two, divide, add the offset.
#include <numeric>
#include <utility>

#include "proptests/diagnose/linear.hpp"
#include "reference/border.hpp"

namespace pixelproof::linear_run {
namespace {

using reference::Proxies;
using std::int64_t;

double held_in(Type type, double value) {
  return type == Type::f32 ? static_cast<float>(value) : static_cast<float>(Half(value));
}

/// Rows of interleaved samples.
struct Plane {
  int64_t width, height;
  std::vector<double> samples;
};

/// Of a region inside one of the kernel's tiles, if it has any.
class Run {
 public:
  Run(const Linear& kernel, const Addressing& addressing, Rule rule, int channels, const Region& region)
      : kernel_(kernel),
        addressing_(addressing),
        rule_(rule),
        channels_(channels),
        corner_{region.x, region.y},
        under_{region.x - kernel.anchor_x, region.y - kernel.anchor_y, region.width + kernel.width() - 1,
               region.height + kernel.height() - 1} {}

  [[nodiscard]] Proxies values(const Image& input, const Image& got) const {
    double divisor = kernel_.divisor;
    Proxies sums = kernel_.in_place ? sums_in_place(input, got) : sums_of(gathered(input), divisor);
    if (kernel_.drops_outside) scale_up(sums, input);
    finish(sums, divisor);
    return sums;
  }

 private:
  /// Where a coordinate leads, if to a sample at all, and by which rule.
  struct Source {
    std::optional<int64_t> index;
    Outside outside;
  };

  [[nodiscard]] Source source_of(int64_t place, int64_t length, int axis) const {
    if (place >= 0 && place < length) {
      const int side = kernel_.tiling ? (axis == 0 ? kernel_.tiling->width : kernel_.tiling->height) : 0;
      if (side == 0 || place / side == corner_[axis] / side) return {place, Outside::replicate};
      const int64_t start = corner_[axis] / side * side;
      Source source = beyond(place - start, std::min<int64_t>(side, length - start), kernel_.tiling->beyond);
      if (source.index) *source.index += start;
      return source;
    }
    if (kernel_.drops_outside) return {std::nullopt, Outside::zero};
    if (kernel_.after_one_fold) {
      const int64_t repeated = kernel_.border.mode == BorderMode::reflect ? 1 : 0;
      int64_t folded = place < 0 ? -place - repeated : 2 * length - 2 + repeated - place;
      if (kernel_.border.mode == BorderMode::wrap) folded = place + (place < 0 ? length : -length);
      return folded >= 0 && folded < length ? Source{folded, Outside::replicate}
                                            : beyond(folded, length, *kernel_.after_one_fold);
    }
    return beyond(
        place, length,
        kernel_.sides[2 * axis + (place < 0 ? 0 : 1)].value_or(static_cast<Outside>(kernel_.border.mode)));
  }

  static Source beyond(int64_t place, int64_t length, Outside outside) {
    if (outside == Outside::next_row) return {place, outside};
    if (outside > Outside::reflect101) return {std::nullopt, outside};
    return {reference::source_index(place, length, static_cast<BorderMode>(outside)), outside};
  }

  [[nodiscard]] double constant(Outside outside, Type type, int channel) const {
    const std::vector<double>& value = kernel_.border.value;
    if (outside == Outside::highest) return is_floating(type) ? 1 : highest_of(type);
    if (value.empty() || outside == Outside::zero || (outside == Outside::first_channel_only && channel > 0))
      return 0;
    return value[value.size() == 1 ? 0 : channel];
  }

  [[nodiscard]] Plane gathered(const Image& image) const {
    Plane plane{under_.width, under_.height, {}};
    if (!kernel_.tiling && under_.x >= 0 && under_.y >= 0 && under_.x + under_.width <= image.width &&
        under_.y + under_.height <= image.height) {
      plane.samples = samples_found(image, addressing_, under_);
    } else {
      plane.samples.reserve(under_.width * under_.height * channels_);
      std::vector<Source> columns(under_.width);
      for (int64_t x = 0; x < under_.width; ++x) columns[x] = source_of(under_.x + x, image.width, 0);
      for (int64_t y = 0; y < under_.height; ++y) {
        const Source row = source_of(under_.y + y, image.height, 1);
        for (const Source& column : columns) {
          for (int channel = 0; channel < channels_; ++channel)
            plane.samples.push_back(row.index && column.index
                                        ? sample_found(image, addressing_, *column.index, *row.index, channel)
                                        : constant((row.index ? column : row).outside, image.type, channel));
        }
      }
    }
    if (kernel_.inputs_in) {
      for (double& sample : plane.samples) sample = held_in(*kernel_.inputs_in, sample);
    }
    return plane;
  }

  /// Each output is `step(sum, weight, sample)` over its taps in raster order, from `start`.
  template <class Step>
  [[nodiscard]] Plane folded(const Plane& in, const Grid& weights, double start, Step step) const {
    Plane out{in.width - weights.width + 1, in.height - weights.height + 1, {}};
    const int64_t length = out.width * channels_;
    const int stride = kernel_.steps_by_samples ? 1 : channels_;
    const int first =
        weights.width > 1 ? (channels_ - stride) * std::clamp(kernel_.anchor_x, 0, weights.width - 1) : 0;
    out.samples.assign(length * out.height, start);
    for (int64_t y = 0; y < out.height; ++y) {
      double* __restrict sums = &out.samples[y * length];
      for (int j = 0; j < weights.height; ++j) {
        const double* __restrict row = &in.samples[(y + j) * in.width * channels_ + first];
        const double* line = &weights.values[j * weights.width];
        if (length <= 4) {  // One pixel: the taps make the longer loop.
          for (int64_t x = 0; x < length; ++x) {
            for (int i = 0; i < weights.width; ++i) sums[x] = step(sums[x], line[i], row[x + i * stride]);
          }
          continue;
        }
        for (int i = 0; i < weights.width; ++i) {
          const double weight = line[i];
          for (int64_t x = 0; x < length; ++x) sums[x] = step(sums[x], weight, row[x + i * stride]);
        }
      }
    }
    return out;
  }

  [[nodiscard]] Plane exact_pass(const Plane& in, const Grid& weights) const {
    return folded(in, weights, 0,
                  [](double sum, double weight, double sample) { return sum + weight * sample; });
  }

  [[nodiscard]] Plane float_pass(const Plane& in, Grid weights, double& divisor, bool is_last) const {
    const Linear::FloatSum& how = *kernel_.float_sum;
    const double share = how.divides_weights ? std::exchange(divisor, 1) : 1;
    for (double& weight : weights.values) weight = held_in(how.type, weight / share);
    const double start = how.starts_at_offset && is_last
                             ? held_in(how.type, kernel_.offset + (kernel_.adds_half_in_f32 ? 0.5 : 0))
                             : 0;
    if (how.row_order == 0) return float_chain(in, weights, start);
    Plane out{in.width - weights.width + 1, in.height - weights.height + 1, {}};
    out.samples.assign(out.width * out.height * channels_, start);
    for (int turn = 0; turn < weights.height; ++turn) {
      const int row = how.row_order > 0 ? turn : weights.height - 1 - turn;
      const auto first = weights.values.begin() + row * weights.width;
      const auto top = in.samples.begin() + row * in.width * channels_;
      const Plane sums = float_chain({in.width, out.height, {top, top + out.height * in.width * channels_}},
                                     {weights.width, 1, {first, first + weights.width}}, 0);
      std::ranges::transform(out.samples, sums.samples, out.samples.begin(),
                             [&](double sum, double more) { return held_in(how.type, sum + more); });
    }
    return out;
  }

  [[nodiscard]] Plane float_chain(const Plane& in, const Grid& weights, double start) const {
    if (kernel_.float_sum->type == Type::f16)
      return folded(in, weights, start, [](double sum, double weight, double sample) {
        return held_in(Type::f16, sum + weight * held_in(Type::f16, sample));
      });
    if (kernel_.float_sum->fused)
      return folded(in, weights, start, [](float sum, float weight, float sample) -> double {
        return std::fma(weight, sample, sum);
      });
    return folded(in, weights, start,
                  [](float sum, float weight, float sample) -> double { return sum + weight * sample; });
  }

  /// Leaves in `divisor` what the sums have still to be divided by.
  [[nodiscard]] Plane pass(const Plane& in, const Grid& weights, double& divisor, bool is_last) const {
    if (kernel_.float_sum) return float_pass(in, weights, divisor, is_last);
    if (kernel_.each_term) {
      const double steps = std::ldexp(1, kernel_.each_term->bits);
      const Rule rule = kernel_.each_term->rule.value_or(rule_);
      const double by = std::exchange(divisor, steps);
      return folded(in, weights, 0, [=](double sum, double weight, double sample) {
        return sum + to_whole(weight * sample * steps / by, rule);
      });
    }
    if (!kernel_.sum_clamps_in) return exact_pass(in, weights);
    const double low = lowest_of(*kernel_.sum_clamps_in);
    const double high = highest_of(*kernel_.sum_clamps_in);
    return folded(in, weights, 0, [=](double sum, double weight, double sample) {
      return std::clamp(sum + weight * sample, low, high);
    });
  }

  [[nodiscard]] Proxies sums_of(const Plane& in, double& divisor) const {
    if (kernel_.passes.size() == 1) return pass(in, kernel_.passes[0], divisor, true).samples;
    const Grid& first = kernel_.passes[kernel_.columns_first ? 1 : 0];
    double owed = kernel_.divisor_of(first);
    divisor /= owed;
    Plane middle = pass(in, first, owed, false);
    if (kernel_.between) {
      const double steps = std::ldexp(1, kernel_.between->bits);
      const Rule rule = kernel_.between->rule.value_or(rule_);
      const std::optional<Type> type = kernel_.stored_between;
      for (double& value : middle.samples) {
        if (type && is_floating(*type)) {
          value = held_in(*type, value / owed);
          continue;
        }
        value = to_whole(value * steps / owed, rule) / steps;
        if (type) value = std::clamp(value, lowest_of(*type), highest_of(*type));
      }
      owed = 1;
    }
    divisor *= owed;
    return pass(middle, kernel_.passes[kernel_.columns_first ? 0 : 1], divisor, true).samples;
  }

  /// A tap that leads to an earlier pixel, in raster order, finds an output.
  [[nodiscard]] Proxies sums_in_place(const Image& input, const Image& got) const {
    const Grid weights = kernel_.table();
    const Plane before = gathered(input);
    const Plane after = gathered(got);
    std::vector<int64_t> pixels;
    for (int64_t y = under_.y; y < under_.y + under_.height; ++y) {
      for (int64_t x = under_.x; x < under_.x + under_.width; ++x)
        pixels.push_back(source_of(y, input.height, 1).index.value_or(0) * input.width +
                         source_of(x, input.width, 0).index.value_or(0));
    }
    const Shape out{input.type, under_.width - weights.width + 1, under_.height - weights.height + 1,
                    channels_};
    Proxies sums(out.samples());
    for (int64_t sample = 0; sample < out.samples(); ++sample) {
      const SamplePlace place(out, sample);
      const int64_t own = (corner_[1] + place.y) * input.width + corner_[0] + place.x;
      for (int j = 0; j < weights.height; ++j) {
        for (int i = 0; i < weights.width; ++i) {
          const int64_t tap = (place.y + j) * under_.width + place.x + i;
          sums[sample] += weights.at(i, j) *
                          (pixels[tap] < own ? after : before).samples[tap * channels_ + place.channel];
        }
      }
    }
    return sums;
  }

  /// By the sum of all the weights, over that of those inside the image.
  void scale_up(Proxies& sums, const Shape& input) const {
    Plane inside{under_.width, under_.height, {}};
    for (int64_t y = under_.y; y < under_.y + under_.height; ++y) {
      for (int64_t x = under_.x; x < under_.x + under_.width; ++x)
        inside.samples.insert(inside.samples.end(), channels_,
                              x >= 0 && y >= 0 && x < input.width && y < input.height ? 1 : 0);
    }
    double all = 1;
    for (const Grid& weights : kernel_.passes) {
      inside = exact_pass(inside, weights);
      all *= std::accumulate(weights.values.begin(), weights.values.end(), 0.0);
    }
    for (std::size_t index = 0; index < sums.size(); ++index)
      sums[index] = sums[index] * all / inside.samples[index];
  }

  void finish(Proxies& sums, double divisor) const {
    const std::optional<Linear::FloatSum>& floats = kernel_.float_sum;
    const bool has_offset = floats && floats->starts_at_offset;
    const double offset = has_offset ? 0 : kernel_.offset;
    const auto held = [&](double value) { return floats ? held_in(floats->type, value) : value; };
    for (double& value : sums) {
      if (kernel_.sum_wraps_in) value = wrapped(value, *kernel_.sum_wraps_in);
      if (const auto& by = kernel_.reciprocal) {
        value = by->type ? held_in(*by->type, held_in(*by->type, value) * by->multiplier)
                         : (value + by->added) * by->multiplier;
        if (by->rounds_down) value = std::floor(value);
      } else {
        value = kernel_.quotient ? kernel_.quotient(value) : value / divisor;
      }
      if (kernel_.before_offset) value = to_whole(value, *kernel_.before_offset);
      value = held(held(value) + offset);
      if (kernel_.result_in) value = held_in(*kernel_.result_in, value);
      if (kernel_.adds_half_in_f32) value = std::floor(static_cast<float>(value) + (has_offset ? 0 : 0.5F));
    }
  }

  const Linear& kernel_;
  const Addressing& addressing_;
  Rule rule_;
  int channels_;
  std::array<int64_t, 2> corner_;
  Region under_;  ///< The inputs under the region's windows.
};

}  // namespace
}  // namespace pixelproof::linear_run

pixelproof::reference::Proxies pixelproof::linear_values(const Linear& kernel, const Image& input,
                                                         const Addressing& addressing, Rule rule,
                                                         const Image& got, const Region& region) {
  const auto run = [&](const Region& part) {
    return linear_run::Run(kernel, addressing, rule, input.channels, part).values(input, got);
  };
  if (!kernel.tiling) return run(region);
  const auto length = [](std::int64_t first, std::int64_t end, int side) {
    return side == 0 ? end - first : std::min(end - first, side - first % side);
  };
  const Shape shape{input.type, region.width, region.height, input.channels};
  reference::Proxies values(shape.samples());
  for (Region part = region; part.y < region.y + region.height; part.y += part.height) {
    part.height = length(part.y, region.y + region.height, kernel.tiling->height);
    for (part.x = region.x; part.x < region.x + region.width; part.x += part.width) {
      part.width = length(part.x, region.x + region.width, kernel.tiling->width);
      const reference::Proxies own = run(part);
      for (std::int64_t y = 0, row = part.width * shape.channels; y < part.height; ++y)
        std::copy_n(&own[y * row], row, &values[shape.index(part.x - region.x, part.y - region.y + y, 0)]);
    }
  }
  return values;
}
