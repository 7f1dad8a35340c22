#include "ops/operators/gaussian.hpp"

#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/judge/window_laws.hpp"
#include "proptests/operators/filter.hpp"
#include "proptests/properties.hpp"
#include "reference/gaussian.hpp"

namespace pixelproof::gaussian_op {
namespace {

/// From one that leaves a single weight of 1, to one whose weights are all alike.
float draw_sigma(Draw& draw, int side) {
  const float usual = static_cast<float>(std::max(side - 1, 1)) / 6;
  return draw.pick({usual, usual, usual * static_cast<float>(draw.between(20, 400)) / 100, 0.1F, 1e6F});
}

void draw_bell(Draw& draw, Flags& flags, Size window) {
  const int width = window.width | 1;
  const int height = draw.one_in(2) ? std::min(width, 31) : window.height | 1;
  const float across = draw_sigma(draw, width);
  const float down = width == height && !draw.one_in(4) ? across : draw_sigma(draw, height);
  flags["sigma"] = across == down ? fmt::to_string(across) : fmt::format("{},{}", across, down);
  if (6 * across > static_cast<float>(width) || 6 * down > static_cast<float>(height) || draw.one_in(2))
    flags["size"] = fmt::format("{}x{}", width, height);
}

void draw_finish(Draw& draw, Flags& flags, Type type, int channels) {
  draw_border(draw, flags, type, channels);
  draw_rounding(draw, flags);
  if (draw.one_in(5)) flags["to"] = name_of(draw_type(draw));
}

Case draw_small(Draw& draw) {
  const Type type = draw_type(draw);
  Case test{GaussianProblem::op, {}, {{{draw_small_image(draw, type, draw_channels(draw))}}}};
  draw_bell(draw, test.flags, {draw.between(1, 9), draw.between(1, 9)});
  draw_finish(draw, test.flags, type, test.first_input().channels);
  return test;
}

Law::Instance flat_stays_flat(Draw& draw) {
  Case test = draw_small(draw);
  test.flags.erase("to");
  test.flags["border"] = draw.pick({"replicate", "reflect", "wrap", "reflect101"});
  Image& image = test.items[0].inputs[0];
  const double level =
      std::isfinite(image.get(0)) ? image.get(0) + 0.0 : 1;  // A weight may be 0; a sum has no -0.
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) image.set(sample, level);
  return [test](const Law::Solve& solve) { return solve(test) == test.first_input(); };
}

Law::Instance equals_filter(Draw& draw) {
  return [test = draw_small(draw)](const Law::Solve& solve) {
    return solve(test) ==
           solve({FilterProblem::op, reference::filter_flags_of_gaussian(test.flags), test.items});
  };
}

Law::Instance equals_padding_first(Draw& draw) { return padding_first(draw_small(draw), 9); }

Law::Instance commutes_with_transposing(Draw& draw) {
  const Case test = draw_small(draw);
  const Bell bell = bell_of(test.flags);
  return transposing_commutes(test, {{"sigma", fmt::format("{},{}", bell.sigma_y, bell.sigma_x)},
                                     {"size", fmt::format("{}x{}", bell.height, bell.width)}});
}

/// As each library chooses it, when it is not told.
int side_in(Library library, float deviation, Type type) {
  const double side = library == Library::scipy ? 2 * std::floor(4.0 * deviation + 0.5) + 1
                                                : std::rint(deviation * (type == Type::u8 ? 6.0 : 8.0) + 1);
  return static_cast<int>(std::min(side, 1e9)) | 1;
}

std::string size_in(Library library, const Job& job) {
  const Bell bell = bell_of(job.flags);
  const Type type = job.inputs[0].type;
  return fmt::format("{}x{}", side_in(library, bell.sigma_x, type), side_in(library, bell.sigma_y, type));
}

Linear linear(const Job& job) {
  return filter_op::linear({job.inputs, reference::filter_flags_of_gaussian(job.flags)});
}

/// Tables that were never divided by their sum, since the formula seemed to see to that.
Suspects unnormalised(const Bell& bell) {
  const auto with_peak = [=](const char* detail, double (*peak)(double deviation)) {
    return editing({"unscaled", detail}, stage::coefficients, [=](Linear& kernel) {
      const auto line = [&](int side, double deviation) {
        std::vector<double> weights;
        weights.reserve(side);
        for (int tap = -(side / 2); std::ssize(weights) < side; ++tap)
          weights.push_back(peak(deviation) * std::exp(-std::pow(tap / deviation, 2) / 2));
        return weights;
      };
      // A fault of an earlier stage may have left one table, or another size.
      kernel.passes = {{kernel.width(), 1, line(kernel.width(), bell.sigma_x)},
                       {1, kernel.height(), line(kernel.height(), bell.sigma_y)}};
    });
  };
  return {
      with_peak("its weights are the normal density's, not divided by their sum",
                [](double deviation) { return std::numbers::inv_sqrtpi / std::numbers::sqrt2 / deviation; }),
      with_peak("each axis has the 2-D density's weights, not divided by their sum",
                [](double deviation) { return std::numbers::inv_pi / (2 * deviation * deviation); }),
      with_peak("its weights are the bare exponential's, not divided by their sum",
                [](double) { return 1.0; })};
}

Suspects suspects(const Job& job) {
  const Bell bell = bell_of(job.flags);
  std::vector<std::array<int, 2>> sizes;
  for (const int step : {-4, -2, 2, 4}) sizes.push_back({bell.width + step, bell.height + step});
  for (const double reach : {2.0, 3.0, 4.0}) {
    const auto side = [&](double deviation) {
      return 2 * static_cast<int>(std::min(reach * deviation + 0.5, 1e3)) + 1;
    };
    sizes.push_back({side(bell.sigma_x), side(bell.sigma_y)});
  }
  Suspects all = other_sizes(sizes, {bell.width, bell.height}, false);
  const auto add = [&](const char* why, double (*changed)(double deviation, int side)) {
    const auto across = static_cast<float>(changed(bell.sigma_x, bell.width));
    const auto down = static_cast<float>(changed(bell.sigma_y, bell.height));
    if (!std::isnormal(across) || !std::isnormal(down)) return;
    all.push_back(by_flags({"other-sigma", fmt::format("its sigma is {:.4g},{:.4g}: {}", across, down, why)},
                           stage::coefficients,
                           {{"sigma", fmt::format("{},{}", across, down)},
                            {"size", fmt::format("{}x{}", bell.width, bell.height)}}));
  };
  add("the exponent lacks its 2", [](double deviation, int) { return deviation / std::numbers::sqrt2; });
  add("the 2 is squared too", [](double deviation, int) { return deviation * std::numbers::sqrt2; });
  add("it is cut to a whole number", [](double deviation, int) { return std::floor(deviation); });
  add("it is halved", [](double deviation, int) { return deviation / 2; });
  add("it is doubled", [](double deviation, int) { return 2 * deviation; });
  add("it is taken for the variance", [](double deviation, int) { return std::sqrt(deviation); });
  add("the variance is taken for it", [](double deviation, int) { return deviation * deviation; });
  add("it comes from the size, as OpenCV's default does",
      [](double, int side) { return 0.15 * side + 0.35; });
  std::ranges::move(unnormalised(bell), std::back_inserter(all));
  return all;
}

void conventions(Library library, Case& test, Conventions& theirs) {
  apply_window_conventions(library, test, theirs);
  if (library != Library::pixelproof)
    theirs.claim = Accuracy::bounded;  // Each rounds its weights in its own way.
  const bool has_own_size =
      library == Library::scipy || library == Library::opencv || library == Library::cvcuda;
  if (has_own_size && sigma.is_in(test.flags)) test.flags.emplace("size", size_in(library, test.job(0)));
}

Case generate(Draw& draw) {
  constexpr std::int64_t most_taps = 48000;
  Case test = draw_batch(draw, GaussianProblem::op);
  const Type type = draw.one_in(4) ? Type::u8 : draw_type(draw);
  const int channels = draw_channels(draw);
  draw_finish(draw, test.flags, type, channels);
  const bool per_image = draw_per_image(draw, test);
  test.placement.parameters_on_device = false;
  int largest_area = 1;
  for (std::size_t item = 0; item < (per_image ? test.items.size() : 1); ++item) {
    Flags& flags = per_image ? test.items[item].flags : test.flags;
    draw_bell(draw, flags, draw_window(draw, draw.one_in(3) ? largest_separable_side : 113));
    largest_area = std::max(largest_area, bell_of(flags).width * bell_of(flags).height);
  }
  const std::vector<Size> sizes = draw_sizes(draw, test, most_taps / (largest_area + 4), channels);
  draw_inputs(draw, test, sizes, type, channels);
  return test;
}

const bool attached = attach(
    GaussianProblem::op, {.generate = generate,
                          .laws = {{"a flat image stays flat", flat_stays_flat},
                                   {"gaussian equals filter with its weights", equals_filter},
                                   {"gaussian through a border equals padding first", equals_padding_first},
                                   {"gaussian commutes with transposing", commutes_with_transposing}},
                          .suspects = suspects,
                          .linear = linear,
                          .conventions = conventions});

}  // namespace
}  // namespace pixelproof::gaussian_op
