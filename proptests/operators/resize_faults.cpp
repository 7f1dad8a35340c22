#include "proptests/operators/resize_faults.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "ops/operators/resize.hpp"
#include "reference/resize.hpp"

namespace pixelproof::resize_op {
namespace {

using reference::Proxies;
using reference::Rational;
using reference::ResizedAxis;
using std::int64_t;

enum class Centres {
  exact,
  half_lower,
  half_higher,
  corner_rounded,
  in_floats,
  in_fused_floats,
  by_inverse_in_doubles,
  by_steps_in_doubles,
  by_rounded_step,
  by_truncated_step
};
enum class Passes { one, rows_first, columns_first };

template <class Real>
Rational centre_from(Real scale, const ResizedAxis& axis, int64_t output, bool fused) {
  const auto place = static_cast<Real>(output);
  if (axis.how.mapping != Mapping::half_pixel) return place * scale;
  const Real half = 0.5;
  const Real product = (place + half) * scale;
  if (axis.how.filter == ResizeFilter::nearest) return Rational(product) - Rational(half);
  return fused ? std::fma(place + half, scale, -half) : product - half;
}

Rational centre_of(Centres centres, const ResizedAxis& axis, int64_t output) {
  const int ends = axis.how.mapping == Mapping::ends ? 1 : 0;
  if (centres == Centres::exact || axis.outputs == ends) return axis.centre(output);
  if (centres == Centres::half_lower || centres == Centres::half_higher)
    return axis.centre(output) + Rational(centres == Centres::half_lower ? -0.5 : 0.5);
  if (centres == Centres::corner_rounded)
    return (2 * output * axis.inputs + axis.outputs) / (2 * axis.outputs);
  const auto inputs = static_cast<double>(axis.inputs - ends);
  const auto outputs = static_cast<double>(axis.outputs - ends);
  if (centres == Centres::by_rounded_step || centres == Centres::by_truncated_step) {
    const double step =
        to_whole(inputs * 0x1p16 / outputs, centres == Centres::by_rounded_step ? Rule::half_up : Rule::down);
    const double start = axis.how.mapping == Mapping::half_pixel ? std::floor(step / 2) - 0x1p15 : 0;
    return (start + step * static_cast<double>(output)) * 0x1p-16;
  }
  if (centres == Centres::by_inverse_in_doubles)
    return centre_from(1 / (outputs / inputs), axis, output, false);
  if (centres != Centres::by_steps_in_doubles)
    return centre_from(static_cast<float>(inputs) / static_cast<float>(outputs), axis, output,
                       centres == Centres::in_fused_floats);
  const double start = axis.how.mapping == Mapping::half_pixel ? 0.5 : 0;
  double place = start * inputs / outputs;
  for (int64_t step = 0; step < output; ++step) place += inputs / outputs;
  return Rational(place) - Rational(start);
}

/// Whole weights, so that in doubles small sums are exact, and ties stay ties.
template <Centres centres>
struct Mean {
  Mean(const ResizedAxis& axis, int64_t output) {
    const reference::Taps taps = axis.taps_around(output, centre_of(centres, axis, output));
    for (const auto& [input, weight] : taps.weights) weights.emplace_back(input, weight.get_d());
    total = taps.total.get_d();
  }

  template <class Sample>
  [[nodiscard]] double sum_of(Sample sample) const {
    double sum = 0;
    for (const auto& [input, weight] : weights) sum += weight * sample(input);
    return sum;
  }

  std::vector<std::pair<int64_t, double>> weights;
  double total;
};

/// A region, from `sample(across, down, at, channel)`. `Weights(axis, output)` gives `across` and `down`, and
/// `at(x, y)` is the input in that channel.
template <class Weights, class Sample>
Proxies by_tables(const Job& job, const Region& region, Sample sample) {
  const Image& in = job.inputs[0];
  const Resampling how = resampling_of(job.flags);
  const auto [width, height] = size(job.flags);
  std::vector<Weights> columns;
  for (int64_t x = region.x; x < region.x + region.width; ++x)
    columns.emplace_back(ResizedAxis{how, in.width, width}, x);
  Proxies values;
  for (int64_t y = region.y; y < region.y + region.height; ++y) {
    const Weights down({how, in.height, height}, y);
    for (const Weights& across : columns) {
      for (int channel = 0; channel < in.channels; ++channel) {
        const auto at = [&](int64_t column, int64_t row) { return in.get(in.index(column, row, channel)); };
        values.push_back(static_cast<double>(sample(across, down, at, channel)));
      }
    }
  }
  return values;
}

template <Centres centres, Passes passes>
Proxies resized_by(const PixelDefinition& /*definition*/, const Job& job, const Region& region) {
  const Type type = job.inputs[0].type;
  const ResizeParameters how = parameters_of(job.flags, type);
  const auto of_channel = [](const std::vector<float>& each, int channel) {
    return each[each.size() == 1 ? 0 : channel];
  };
  const auto sample = [&](const auto& across, const auto& down, auto at, int channel) {
    const bool down_first = passes == Passes::columns_first;
    const auto& first = down_first ? down : across;
    const auto& second = down_first ? across : down;
    const double sum = second.sum_of([&](int64_t outer) {
      const double line =
          first.sum_of([&](int64_t inner) { return down_first ? at(outer, inner) : at(inner, outer); });
      return passes == Passes::one ? line : reference::round_once(line / first.total, type, how.rounding);
    });
    const double level = sum / (second.total * (passes == Passes::one ? first.total : 1));
    return (level - of_channel(how.mean, channel)) / of_channel(how.std, channel);
  };
  return by_tables<Mean<centres>>(job, region, sample);
}

/// Rounded to multiples of 2^-bits. The first takes what is left of 1.
template <int bits>
struct FixedMean : Mean<Centres::exact> {
  FixedMean(const ResizedAxis& axis, int64_t output) : Mean(axis, output) {
    double left = 1 << bits;
    for (auto& [input, weight] : weights) left -= weight = std::rint(std::ldexp(weight / total, bits));
    weights.front().second += left;
    total = 1 << bits;
  }
};

template <int bits>
Suspect with_fixed_weights() {
  const auto arithmetic = [](const PixelDefinition& /*definition*/, const Job& job, const Region& region) {
    return by_tables<FixedMean<bits>>(
        job, region, [](const auto& across, const auto& down, auto at, int /*channel*/) {
          return std::ldexp(
              down.sum_of([&](int64_t y) { return across.sum_of([&](int64_t x) { return at(x, y); }); }),
              -2 * bits);
        });
  };
  return {{"quantised-weights", fmt::format("each axis's weights are multiples of 2^-{}", bits)},
          stage::sum,
          [=](Model& model) { model.arithmetic = arithmetic; }};
}

/// One of Pillow's passes over bytes. Either may come first.
class LongWeights {
 public:
  LongWeights(const ResizedAxis& axis, int64_t output) {
    const Mean<Centres::exact> mean(axis, output);
    for (const auto& [input, weight] : mean.weights)
      weights_.emplace_back(input, std::llround(std::ldexp(weight / mean.total, bits)));
  }

  template <class Sample>
  [[nodiscard]] int64_t byte_from(Sample sample) const {
    int64_t sum = 1 << (bits - 1);
    for (const auto& [input, weight] : weights_) sum += weight * static_cast<int64_t>(sample(input));
    return std::clamp<int64_t>(sum >> bits, 0, 255);
  }

 private:
  static constexpr int bits = 22;
  std::vector<std::pair<int64_t, int64_t>> weights_;
};

template <Passes passes>
Proxies by_long_weights(const PixelDefinition& /*definition*/, const Job& job, const Region& region) {
  const auto sample = [](const LongWeights& across, const LongWeights& down, auto at, int /*channel*/) {
    if (passes == Passes::columns_first)
      return across.byte_from([&](int64_t x) { return down.byte_from([&](int64_t y) { return at(x, y); }); });
    return down.byte_from([&](int64_t y) { return across.byte_from([&](int64_t x) { return at(x, y); }); });
  };
  return by_tables<LongWeights>(job, region, sample);
}

/// OpenCV's two linear taps, whose weights have 11 bits.
struct ShortWeights {
  ShortWeights(const ResizedAxis& axis, int64_t output) {
    const double step = 1 / (static_cast<double>(axis.outputs) / static_cast<double>(axis.inputs));
    const auto centre = static_cast<float>((static_cast<double>(output) + 0.5) * step - 0.5);
    float before = std::floor(centre);
    float after = centre - before;
    if (axis.how.filter == ResizeFilter::area) {  // The share of the output that lies beyond its first input.
      before = static_cast<float>(std::floor(static_cast<double>(output) * step));
      after = std::max(static_cast<float>(static_cast<double>(output + 1) - (before + 1.0) / step), 0.0F);
      after -= std::floor(after);
    }
    const auto tap = [&](int64_t input, float weight) {
      return std::pair<int64_t, int64_t>(std::clamp<int64_t>(input, 0, axis.inputs - 1),
                                         std::lrint(weight * 2048));
    };
    taps = {tap(static_cast<int64_t>(before), 1 - after), tap(static_cast<int64_t>(before) + 1, after)};
  }

  std::array<std::pair<int64_t, int64_t>, 2> taps;
};

Proxies by_short_weights(const PixelDefinition& /*definition*/, const Job& job, const Region& region) {
  const auto sample = [](const ShortWeights& across, const ShortWeights& down, auto at, int /*channel*/) {
    int64_t quarters = 2;
    for (const auto& [y, row_weight] : down.taps) {
      int64_t line = 0;
      for (const auto& [x, weight] : across.taps) line += weight * static_cast<int64_t>(at(x, y));
      quarters += row_weight * (line >> 4) >> 16;
    }
    return quarters >> 2;
  };
  return by_tables<ShortWeights>(job, region, sample);
}

/// The integer arithmetic of libraries, which has no place for another type or a normalisation.
void add_fixed_point(const Job& job, std::vector<Suspect>& all) {
  const ResizeParameters how = parameters_of(job.flags, job.inputs[0].type);
  const auto are_all = [](const std::vector<float>& each, float value) {
    return std::ranges::count(each, value) == std::ssize(each);
  };
  if (job.inputs[0].type != Type::u8 || parameter::to(job.flags, Type::u8) != Type::u8 ||
      !are_all(how.mean, 0) || !are_all(how.std, 1))
    return;
  all.push_back(by_arithmetic({"rounding-per-pass", "it rounds the rows first, with weights of 22 bits"},
                              by_long_weights<Passes::rows_first>));
  all.push_back(by_arithmetic({"rounding-per-pass", "it rounds the columns first, with weights of 22 bits"},
                              by_long_weights<Passes::columns_first>));
  all.insert(all.end(), {with_fixed_weights<7>(), with_fixed_weights<8>(), with_fixed_weights<11>(),
                         with_fixed_weights<14>()});
  const Resampling& kind = how.resampling;
  const auto [width, height] = size(job.flags);
  const bool enlarges = width > job.inputs[0].width || height > job.inputs[0].height;
  if ((kind.filter == ResizeFilter::linear && kind.mapping == Mapping::half_pixel && !kind.antialias) ||
      (kind.filter == ResizeFilter::area && enlarges))
    all.push_back(
        by_arithmetic({"quantised-weights",
                       "its weights have 11 bits, and it truncates each row's term to a quarter level"},
                      by_short_weights));
}

}  // namespace

std::vector<Suspect> suspects(const Job& job) {
  if (fit(job.flags)) return {};
  const auto inexact = [](const char* how, Model::Arithmetic arithmetic) {
    return by_arithmetic({"inexact-coordinates", how}, arithmetic);
  };
  std::vector<Suspect> all{inexact("its centres are in f32", resized_by<Centres::in_floats, Passes::one>)};
  for (Suspect each : {inexact("its step has 16 bits of fraction, rounded",
                               resized_by<Centres::by_rounded_step, Passes::one>),
                       inexact("its step has 16 bits of fraction, truncated",
                               resized_by<Centres::by_truncated_step, Passes::one>)}) {
    each.kind = Suspect::Kind::variation;
    all.push_back(std::move(each));
  }
  if (filter(job.flags) == ResizeFilter::nearest) {
    all.push_back(inexact("it multiplies by 1 / (m / n), in f64",
                          resized_by<Centres::by_inverse_in_doubles, Passes::one>));
    all.push_back(inexact("it adds n / m for each output, in f64",
                          resized_by<Centres::by_steps_in_doubles, Passes::one>));
    for (Suspect each :
         {by_arithmetic(
              {"other-mapping", "it looks half a sample early, as when it cuts where it should round"},
              resized_by<Centres::half_lower, Passes::one>),
          by_arithmetic(
              {"other-mapping", "it looks half a sample late, as when it rounds where it should cut"},
              resized_by<Centres::half_higher, Passes::one>),
          by_arithmetic({"other-mapping", "it takes the sample nearest to x * n / m"},
                        resized_by<Centres::corner_rounded, Passes::one>)}) {
      each.kind = Suspect::Kind::common;
      all.push_back(std::move(each));
    }
    return all;
  }
  all.push_back(inexact("its centres are in f32, by a fused multiply and add",
                        resized_by<Centres::in_fused_floats, Passes::one>));
  all.push_back(by_arithmetic({"rounding-per-pass", "it rounds after the rows, and again after the columns"},
                              resized_by<Centres::exact, Passes::rows_first>));
  all.push_back(by_arithmetic({"rounding-per-pass", "it rounds after the columns, and again after the rows"},
                              resized_by<Centres::exact, Passes::columns_first>));
  add_fixed_point(job, all);
  return all;
}

}  // namespace pixelproof::resize_op
