
#include "ops/operators/composite.hpp"

#include "proptests/generate/generators.hpp"
#include "proptests/operators/composite_faults.hpp"
#include "proptests/properties.hpp"
#include "reference/composite.hpp"

namespace pixelproof::composite_op {
namespace {

/// `level` is a share of opaque.
void set_alpha(Image& image, double level) {
  const double alpha = level * reference::one_of(image.type).get_d();
  for (std::int64_t sample = image.channels - 1; sample < image.samples(); sample += image.channels)
    image.set(sample, alpha);
}

/// Two layers of one shape, whose samples all lie in 0 .. 1.
Case draw_layers(Draw& draw) {
  const Type type = draw.pick({Type::u8, Type::u8, Type::u16, Type::f32, Type::f16});
  const Image top = draw_small_image(draw, type, draw.pick({2, 4}));
  Case test{"composite", {}, {{{top, draw_image(draw, top.shape())}}}};
  for (Image& image : test.items[0].inputs) {
    for (std::int64_t sample = 0; is_floating(type) && sample < image.samples(); ++sample) {
      image.set(sample, image.get(sample) > 0 ? std::min(image.get(sample), 1.0) : 0);
    }
  }
  draw_rounding(draw, test.flags);
  return test;
}

Law::Instance opaque_hides_everything(Draw& draw) {
  Case test = draw_layers(draw);
  set_alpha(test.items[0].inputs[0], 1);
  for (const char* side : {"alpha-in", "alpha-out"}) test.flags[side] = draw.name<Alpha>();
  return [test](const Law::Solve& solve) { return solve(test) == test.first_input(); };
}

Law::Instance clear_layers_change_nothing(Draw& draw) {
  Case start = draw_layers(draw);
  const bool straight = draw.one_in(2);
  start.flags["alpha-in"] = start.flags["alpha-out"] = straight ? "straight" : "premultiplied";
  auto& [layers, flags] = start.items[0];
  set_alpha(layers[0], 0);
  if (!straight) std::ranges::fill(layers[0].bytes, 0);
  // A straight colour under no alpha at all comes out as 0.
  for (std::int64_t sample = layers[1].channels - 1; sample < layers[1].samples();
       sample += layers[1].channels) {
    if (layers[1].get(sample) == 0) layers[1].set(sample, 1);
  }
  return [start](const Law::Solve& solve) {
    Case test = start;
    for (int layer = 0; layer < 1000; ++layer) test.items[0].inputs[1] = solve(test);
    return test == start;
  };
}

void conventions(Library library, Case& test, Conventions& /*theirs*/) {
  if (library == Library::npp && !is_masked(test.job(0))) test.flags.emplace("alpha-out", "premultiplied");
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, CompositeProblem::op);
  const Type type = draw.pick({Type::u8, Type::u8, Type::u8, Type::u16, Type::f32, Type::f16});
  const bool masked = draw.one_in(4);
  const int channels = masked ? draw.between(1, 4) : draw.pick({2, 4, 4, 4});
  draw_rounding(draw, test.flags);
  if (!masked) {
    test.flags["mode"] = draw.one_in(3) ? "over" : draw.name<CompositeMode>();
    for (const char* side : {"alpha-in", "alpha-out"}) test.flags[side] = draw.name<Alpha>();
  }
  test.placement.in_place = draw.one_in(6);
  const std::vector<Size> sizes = draw_sizes(draw, test, 2400, channels);
  for (std::size_t item = 0; item < sizes.size(); ++item) {
    std::vector<Image>& inputs = test.items[item].inputs;
    for (const int count : {channels, channels, masked ? 1 : 0}) {
      if (count > 0) inputs.push_back(draw_image(draw, {type, sizes[item].width, sizes[item].height, count}));
      if (count == 0 || masked || draw.tile_scale > 0 || !draw.one_in(5)) continue;
      draw.aim("opaque or clear");
      set_alpha(inputs.back(), draw.between(0, 1));
    }
  }
  return test;
}

const bool attached = attach(
    CompositeProblem::op,
    {.generate = generate,
     .laws = {{"opaque over anything is itself", opaque_hides_everything},
              {"a clear layer changes nothing, a thousand times over", clear_layers_change_nothing, 50}},
     .stages = stages,
     .conventions = conventions});

}  // namespace
}  // namespace pixelproof::composite_op
