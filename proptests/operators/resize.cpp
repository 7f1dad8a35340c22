#include "ops/operators/resize.hpp"

#include <cmath>

#include <fmt/ranges.h>

#include "proptests/generate/generators.hpp"
#include "proptests/operators/resize_faults.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::resize_op {
namespace {

void set_size(Flags& flags, std::int64_t width, std::int64_t height) {
  flags["size"] = fmt::format("{}x{}", width, height);
}

void draw_resampling(Draw& draw, Flags& flags) {
  const ResizeFilter chosen =
      draw.pick({ResizeFilter::nearest, ResizeFilter::linear, ResizeFilter::linear, ResizeFilter::linear,
                 ResizeFilter::cubic, ResizeFilter::cubic, ResizeFilter::area});
  flags["filter"] = name_of(chosen);
  if (chosen == ResizeFilter::area) return;
  if (chosen != ResizeFilter::nearest && draw.one_in(3)) {
    flags["antialias"] = "";
  } else if (draw.one_in(3)) {
    flags["mapping"] = draw.name<Mapping>();
  }
  if (draw.one_in(3)) flags["edge"] = "drop";
  if (chosen == ResizeFilter::cubic && draw.one_in(2))
    flags["cubic"] = fmt::to_string(
        draw.pick({-0.75F, -0.75F, -1.0F, 0.0F, -0.6F, -std::fmin(std::fabs(draw_coefficient(draw)), 1.0F)}));
}

/// One number, or one for each channel.
template <class Number>
std::string draw_list(Draw& draw, int channels, Number number) {
  std::vector<decltype(number())> numbers(draw.one_in(3) ? 1 : channels);
  std::ranges::generate(numbers, number);
  return fmt::format("{}", fmt::join(numbers, ","));
}

void draw_letterbox(Draw& draw, Flags& flags, Type type, int channels) {
  Flags border;
  draw_border(draw, border, type, channels);
  flags["fit"] = "";
  flags["value"] = border.contains("value") ? border["value"] : "114";
}

void draw_normalisation(Draw& draw, Flags& flags, int channels) {
  flags["to"] = name_of(draw.one_in(2) ? draw.pick({Type::f32, Type::f16}) : draw_type(draw));
  if (draw.one_in(2))
    flags["mean"] =
        draw_list(draw, channels, [&] { return draw.pick({123.675F, 127.5F, draw_coefficient(draw)}); });
  if (draw.one_in(4)) return;
  flags["std"] = draw_list(draw, channels, [&] {
    const float drawn = draw.pick({255.0F, 58.395F, draw_coefficient(draw)});
    return drawn == 0 ? 2 : drawn;
  });
}

/// Small whole ratios tie often, and have kernels of their own. Sides one apart have the largest divisors.
int draw_output_side(Draw& draw, int inputs, int most) {
  const int side = draw.pick({1, inputs, inputs + 1, inputs - 1, 2 * inputs, inputs / 2, 3 * inputs / 2,
                              inputs / 3, draw.between(1, 12), draw.between(1, 2 * inputs),
                              draw.between(1, 2 * inputs), draw.between(1, most)});
  return std::clamp(side, 1, most);
}

/// The commonest calls, which have paths of their own: bytes, reduced or enlarged by one whole factor.
void make_ratio_whole(Draw& draw, Case& test, std::vector<Size>& sizes) {
  const int factor = draw.pick({2, 2, 4});
  const bool enlarges = factor == 2 && draw.tile_scale == 0 && draw.one_in(2);
  const int step = enlarges ? 1 : factor;
  const Size size{(sizes[0].width + 16 * step - 1) / (16 * step) * 16 * step,
                  (sizes[0].height + step - 1) / step * step};
  std::ranges::fill(sizes, size);
  for (const char* flag : {"mapping", "antialias", "fit", "value", "to", "mean", "std"})
    test.flags.erase(flag);
  test.flags["filter"] =
      enlarges ? draw.pick({"linear", "cubic"}) : (factor == 2 ? draw.pick({"linear", "area"}) : "area");
  test.placement.output_layout.reset();
  if (!draw.one_in(4)) test.placement.inputs = {.ragged = test.placement.inputs.ragged};
  set_size(test.flags, enlarges ? size.width * factor : size.width / factor,
           enlarges ? size.height * factor : size.height / factor);
  draw.aim("whole ratio");
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, ResizeProblem::op);
  const bool is_whole = draw.one_in(draw.whole_vectors ? 2 : 10);
  const Type type = is_whole || draw.one_in(2) ? Type::u8 : draw_type(draw);
  const int channels = draw_channels(draw);
  draw_rounding(draw, test.flags);
  draw_resampling(draw, test.flags);
  if (draw.one_in(5)) draw_letterbox(draw, test.flags, type, channels);
  if (draw.one_in(4)) draw_normalisation(draw, test.flags, channels);
  if (draw.one_in(4)) test.placement.output_layout = draw.pick({Layout::planar, Layout::interleaved});
  if (draw.one_in(2)) test.placement.output.ragged = false;

  std::vector<Size> sizes = draw_sizes(draw, test, 1500, channels);
  const int most_pixels = draw.tile_scale > 0 ? 24000 * draw.tile_scale / channels
                                              : 2500 / channels / static_cast<int>(sizes.size());
  int width = draw_output_side(draw, sizes[0].width, draw.tile_scale > 0 ? sizes[0].width + 9 : most_pixels);
  if (draw.whole_vectors) width = (width + 15) / 16 * 16;
  set_size(test.flags, width, draw_output_side(draw, sizes[0].height, std::max(most_pixels / width, 1)));
  if (is_whole) make_ratio_whole(draw, test, sizes);
  draw_inputs(draw, test, sizes, type, channels);
  return test;
}

Case small_resize(Draw& draw) {
  const Type type = draw_type(draw);
  Case test{ResizeProblem::op, {}, {{{draw_small_image(draw, type, draw_channels(draw))}}}};
  draw_resampling(draw, test.flags);
  draw_rounding(draw, test.flags);
  const int width = draw.between(1, 12);
  set_size(test.flags, width, draw.between(1, 12));
  Image& image = test.items[0].inputs[0];
  // A sum has one NaN and no -0, and infinities of both signs meet under a cubic.
  for (std::int64_t sample = 0; sample < image.samples(); ++sample)
    image.set(sample, std::isfinite(image.get(sample)) ? image.get(sample) + 0.0 : 1);
  return test;
}

Law::Instance flat_stays_flat(Draw& draw) {
  Case test = small_resize(draw);
  Image& image = test.items[0].inputs[0];
  Image flat(test.output_shape());
  for (Image* each : {&flat, &image}) {
    for (std::int64_t sample = 0; sample < each->samples(); ++sample) each->set(sample, image.get(0));
  }
  return [test, flat](const Law::Solve& solve) { return solve(test) == flat; };
}

Law::Instance same_size_copies(Draw& draw) {
  Case test = small_resize(draw);
  set_size(test.flags, test.first_input().width, test.first_input().height);
  return [test](const Law::Solve& solve) { return solve(test) == test.first_input(); };
}

Image turned(const Image& image) {
  Image half_turn(image.shape());
  for (std::int64_t sample = 0; sample < image.samples(); ++sample)
    half_turn.copy_sample(
        sample, image,
        (image.pixels() - 1 - sample / image.channels) * image.channels + sample % image.channels);
  return half_turn;
}

/// The other mappings, and nearest's ties, favour one end.
Law::Instance flips_commute(Draw& draw) {
  Case test = small_resize(draw);
  test.flags.erase("mapping");
  if (filter(test.flags) == ResizeFilter::nearest) test.flags.erase("filter");
  Case flipped = test;
  flipped.items[0].inputs = {turned(test.first_input())};
  return [test, flipped](const Law::Solve& solve) { return solve(flipped) == turned(solve(test)); };
}

const bool attached =
    attach(ResizeProblem::op, {.generate = generate,
                               .laws = {{"a flat image stays flat when it is resized", flat_stays_flat},
                                        {"a resize to the same size is a copy", same_size_copies},
                                        {"resize commutes with flips", flips_commute}},
                               .suspects = suspects,
                               .settings = &settings(),
                               .conventions = conventions});

}  // namespace
}  // namespace pixelproof::resize_op
