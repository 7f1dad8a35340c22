#include "ops/operators/blur.hpp"

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/judge/window_laws.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::blur_op {
namespace {

struct SmallBlur {
  explicit SmallBlur(Draw& draw) : window{draw.between(1, 9), draw.between(1, 9)} {
    const Type type = draw_type(draw);
    test.items = {{{draw_small_image(draw, type, draw_channels(draw))}}};
    test.flags["size"] = fmt::format("{}x{}", window.width, window.height);
    draw_anchor(draw, test.flags, window);
    draw_border(draw, test.flags, type, test.first_input().channels);
    draw_rounding(draw, test.flags);
  }

  Size window;
  Case test{"blur"};
};

Law::Instance flat_stays_flat(Draw& draw) {
  Case test = SmallBlur(draw).test;
  test.flags["border"] = draw.pick({"replicate", "reflect", "wrap", "reflect101"});
  Image& image = test.items[0].inputs[0];
  const double level = std::isnan(image.get(0)) ? 1 : image.get(0) + 0.0;  // A sum has one NaN, and no -0.
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) image.set(sample, level);
  return [test](const Law::Solve& solve) { return solve(test) == test.first_input(); };
}

Law::Instance equals_filter(Draw& draw) {
  const auto [window, test] = SmallBlur(draw);
  const int area = window.width * window.height;
  Case with_ones{"filter", test.flags, test.items};
  with_ones.flags.erase("size");
  with_ones.flags.insert(
      {{"weights", weights_text({window.width, window.height, std::vector<float>(area, 1)})},
       {"divisor", std::to_string(area)}});
  return [blurred = test, with_ones](const Law::Solve& solve) { return solve(blurred) == solve(with_ones); };
}

Law::Instance equals_padding_first(Draw& draw) { return padding_first(SmallBlur(draw).test, 9); }

Law::Instance commutes_with_transposing(Draw& draw) {
  const auto [window, test] = SmallBlur(draw);
  return transposing_commutes(test, {{"size", fmt::format("{}x{}", window.height, window.width)}});
}

Linear linear(const Job& job) {
  const auto [width, height, x, y] = find_operator(BlurProblem::op).footprint(job.flags);
  return {{{width, 1, std::vector(width, 1.0)}, {1, height, std::vector(height, 1.0)}},
          x,
          y,
          1.0 * width * height,
          0,
          parameter::whole_border(job.flags, job.inputs[0].type)};
}

Suspects suspects(const Job& job) {
  const auto [width, height] = size(job.flags);
  return other_sizes({{width - 1, height - 1},
                      {width + 1, height + 1},
                      {width | 1, height | 1},
                      {width - 2, height - 2},
                      {width + 2, height + 2},
                      {2 * width + 1, 2 * height + 1},
                      {width, width},
                      {height, height},
                      {width, 1},
                      {1, height}},
                     find_operator(BlurProblem::op).footprint(job.flags), true);
}

void conventions(Library library, Case& test, Conventions& theirs) {
  apply_window_conventions(library, test, theirs);
  if (library == Library::opencv)
    theirs = {is_floating(test.first_input().type) ? Accuracy::bounded : Accuracy::exact, {"other-tie-rule"}};
  if (library == Library::pillow) default_border(test.flags, "replicate");
}

Case generate(Draw& draw) {
  constexpr std::int64_t most_taps = 120000;
  Case test = draw_batch(draw, BlurProblem::op);
  const Type type = draw_type(draw);
  const int channels = draw_channels(draw);
  draw_rounding(draw, test.flags);
  draw_border(draw, test.flags, type, channels);

  const bool per_image = draw_per_image(draw, test);
  Size largest{1, 1};
  for (std::size_t item = 0; item < (per_image ? test.items.size() : 1); ++item) {
    Flags& flags = per_image ? test.items[item].flags : test.flags;
    const Size window = draw_window(draw, largest_blur_side);
    flags["size"] = fmt::format("{}x{}", window.width, window.height);
    draw_anchor(draw, flags, window);
    if (window.width * window.height > largest.width * largest.height) largest = window;
  }
  const std::vector<Size> sizes =
      draw_sizes(draw, test, most_taps / (largest.width * largest.height + 16), channels);
  draw_inputs(draw, test, sizes, type, channels);
  return test;
}

const bool attached =
    attach(BlurProblem::op, {.generate = generate,
                             .laws = {{"a flat image stays flat", flat_stays_flat},
                                      {"blur equals filter with ones and a divisor", equals_filter},
                                      {"blur through a border equals padding first", equals_padding_first},
                                      {"blur commutes with transposing", commutes_with_transposing}},
                             .suspects = suspects,
                             .linear = linear,
                             .conventions = conventions});

}  // namespace
}  // namespace pixelproof::blur_op
