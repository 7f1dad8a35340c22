#include "proptests/operators/resize_faults.hpp"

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

enum class Centres { exact, in_floats, in_fused_floats, by_inverse_in_doubles, by_steps_in_doubles };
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
  const auto inputs = static_cast<double>(axis.inputs - ends);
  const auto outputs = static_cast<double>(axis.outputs - ends);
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
struct Mean {
  Mean(Centres centres, const ResizedAxis& axis, int64_t output) {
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

template <Centres centres, Passes passes>
Proxies resized_by(const PixelDefinition& /*definition*/, const Job& job, const Region& region) {
  const Image& in = job.inputs[0];
  const ResizeParameters how = parameters_of(job.flags, in.type);
  const auto [width, height] = size(job.flags);
  const auto of_channel = [](const std::vector<float>& each, int channel) {
    return each[each.size() == 1 ? 0 : channel];
  };
  std::vector<Mean> columns;
  for (int64_t x = region.x; x < region.x + region.width; ++x)
    columns.emplace_back(centres, ResizedAxis{how.resampling, in.width, width}, x);
  Proxies values;
  for (int64_t y = region.y; y < region.y + region.height; ++y) {
    const Mean row(centres, {how.resampling, in.height, height}, y);
    for (int64_t sample = 0; sample < region.width * in.channels; ++sample) {
      const auto channel = static_cast<int>(sample % in.channels);
      const bool down_first = passes == Passes::columns_first;
      const Mean& first = down_first ? row : columns[sample / in.channels];
      const Mean& second = down_first ? columns[sample / in.channels] : row;
      const double sum = second.sum_of([&](int64_t outer) {
        const double line = first.sum_of([&](int64_t inner) {
          return in.get(down_first ? in.index(outer, inner, channel) : in.index(inner, outer, channel));
        });
        return passes == Passes::one ? line
                                     : reference::round_once(line / first.total, in.type, how.rounding);
      });
      const double level = sum / (second.total * (passes == Passes::one ? first.total : 1));
      values.push_back((level - of_channel(how.mean, channel)) / of_channel(how.std, channel));
    }
  }
  return values;
}

Flags with_resampling(Flags flags, const Resampling& how) {
  flags["filter"] = name_of(how.filter);
  flags["mapping"] = name_of(how.mapping);
  flags["edge"] = name_of(how.edge);
  flags["cubic"] = fmt::to_string(how.cubic);
  flags.erase("antialias");
  if (how.antialias) flags["antialias"] = "";
  return flags;
}

std::vector<Flags> settings_around(const Job& job) {
  const Resampling now = resampling_of(job.flags);
  std::vector<Flags> all;
  const auto add = [&](const Resampling& how) {
    if (conflict_in(how).empty() && how.cubic >= -1 && how.cubic <= 0)
      all.push_back(with_resampling(job.flags, how));
  };
  for (const Mapping centres : {Mapping::half_pixel, Mapping::corner, Mapping::ends}) {
    for (const ResizeFilter plain : {ResizeFilter::nearest, ResizeFilter::area})
      add({plain, centres, false, now.edge, now.cubic});
    for (const bool widens : {false, true}) {
      for (const Edge rule : {Edge::clamp, Edge::drop}) {
        add({ResizeFilter::linear, centres, widens, rule, now.cubic});
        for (const float a : {now.cubic, -0.5F, -0.75F, -1.0F})
          add({ResizeFilter::cubic, centres, widens, rule, a});
      }
    }
  }
  if (now.filter != ResizeFilter::cubic) return all;
  for (const float step : {-10.0F, -3.0F, -1.0F, 1.0F, 3.0F, 10.0F})
    add({now.filter, now.mapping, now.antialias, now.edge, (std::round(now.cubic * 100) + step) / 100});
  return all;
}

/// tests/test_resize.py holds the libraries that it finds to these.
std::vector<Settings::Known> known_resizes(const Job& job) {
  const Flags smooth{{"antialias", ""}, {"edge", "drop"}};
  const auto with = [](Flags flags, Flags more) { return flags.merge(more), flags; };
  const Flags sharp{{"filter", "cubic"}, {"cubic", "-0.75"}};
  std::vector<Settings::Known> all{
      {"OpenCV INTER_NEAREST, PyTorch nearest", {{"filter", "nearest"}, {"mapping", "corner"}}},
      {"OpenCV INTER_NEAREST_EXACT, Pillow NEAREST, PyTorch nearest-exact", {{"filter", "nearest"}}},
      {"OpenCV INTER_LINEAR, PyTorch bilinear", {}},
      {"PyTorch bilinear with align_corners, SciPy zoom of order 1", {{"mapping", "ends"}}},
      {"Pillow BILINEAR, PyTorch bilinear with antialias", smooth},
      {"OpenCV INTER_CUBIC, PyTorch bicubic", sharp},
      {"PyTorch bicubic with align_corners", with(sharp, {{"mapping", "ends"}})},
      {"Pillow BICUBIC, PyTorch bicubic with antialias", with(smooth, {{"filter", "cubic"}})}};
  if (const auto [width, height] = size(job.flags);
      width <= job.inputs[0].width && height <= job.inputs[0].height)
    all.push_back({"OpenCV INTER_AREA", {{"filter", "area"}}});
  return all;
}

}  // namespace

std::vector<Suspect> suspects(const Job& job) {
  if (fit(job.flags)) return {};
  const auto inexact = [](const char* how, Model::Arithmetic arithmetic) {
    return by_arithmetic({"inexact-coordinates", how}, arithmetic);
  };
  std::vector<Suspect> all{inexact("its centres are in f32", resized_by<Centres::in_floats, Passes::one>)};
  if (filter(job.flags) == ResizeFilter::nearest) {
    all.push_back(inexact("it multiplies by 1 / (m / n), in f64",
                          resized_by<Centres::by_inverse_in_doubles, Passes::one>));
    all.push_back(inexact("it adds n / m for each output, in f64",
                          resized_by<Centres::by_steps_in_doubles, Passes::one>));
    return all;
  }
  all.push_back(inexact("its centres are in f32, by a fused multiply and add",
                        resized_by<Centres::in_fused_floats, Passes::one>));
  all.push_back(by_arithmetic({"rounding-per-pass", "it rounds after the rows, and again after the columns"},
                              resized_by<Centres::exact, Passes::rows_first>));
  all.push_back(by_arithmetic({"rounding-per-pass", "it rounds after the columns, and again after the rows"},
                              resized_by<Centres::exact, Passes::columns_first>));
  return all;
}

const Settings& settings() {
  static const Settings all{{{&filter, "other-filter"},
                             {&mapping, "other-mapping"},
                             {&antialias, "antialiased", "no-antialias"},
                             {&edge, "other-edge"},
                             {&cubic, "other-cubic"}},
                            settings_around,
                            known_resizes,
                            1};
  return all;
}

void conventions(Library library, Case& test, Conventions& theirs) {
  Flags& flags = test.flags;
  const bool is_nearest = filter(flags) == ResizeFilter::nearest;
  if (library == Library::pillow && !is_nearest && filter(flags) != ResizeFilter::area)
    flags.emplace("antialias", "");
  if (library == Library::pillow) theirs.excused = {"rounding-per-pass", "other-tie-rule"};
  if (library == Library::scipy) flags.emplace("mapping", "ends");
  if (library == Library::pixelproof || library == Library::npp) return;
  if (is_floating(test.first_input().type) || library == Library::opencv) theirs.claim = Accuracy::bounded;
  if (antialias(flags)) {
    flags.emplace("edge", "drop");
  } else if (library != Library::pillow) {
    flags.emplace("cubic", "-0.75");
    if (is_nearest) flags.emplace("mapping", "corner");
  }
}

}  // namespace pixelproof::resize_op
