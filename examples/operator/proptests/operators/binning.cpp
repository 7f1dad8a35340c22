#include "ops/operators/binning.hpp"

#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::binning_op {
namespace {

Case generate(Draw& draw) {
  Case test = draw_batch(draw, BinningProblem::op);
  const Type type = draw_type(draw);
  const int channels = draw_channels(draw);
  test.flags[factor.name] = std::to_string(draw.pick({2, 3, draw.between(1, 16)}));
  draw_rounding(draw, test.flags);
  const std::vector<Size> sizes = draw_sizes(draw, test, 3000, channels);
  for (std::size_t item = 0; item < sizes.size(); ++item)
    test.items[item].inputs = {draw_image(draw, {type, sizes[item].width, sizes[item].height, channels})};
  return test;
}

Law::Instance factor_of_one_copies(Draw& draw) {
  const Image image = draw_small_image(draw, Type::s16, draw_channels(draw));
  return [image](const Law::Solve& solve) {
    return solve({BinningProblem::op, {{factor.name, "1"}}, {{{image}}}}) == image;
  };
}

const bool attached =
    attach(BinningProblem::op,
           {.generate = generate, .laws = {{"a factor of 1 copies integers", factor_of_one_copies}}});

}  // namespace
}  // namespace pixelproof::binning_op
