#include "ops/operators/convert.hpp"

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::convert_op {
namespace {

Law::Instance widening_is_undone(Draw& draw) {
  const Type narrow = draw.pick({Type::u8, Type::u16, Type::s16});
  const Image image = draw_small_image(draw, narrow, draw_channels(draw));
  const std::string factor = draw.pick({"1", "255", "65535"});
  return [=](const Law::Solve& solve) {
    const Image wide = solve({"convert", {{"to", "f32"}, {"divisor", factor}}, {{{image}}}});
    return solve({"convert", {{"to", std::string(name_of(narrow))}, {"scale", factor}}, {{{wide}}}}) == image;
  };
}

Linear linear(const Job& job) {
  const ConvertParameters asked = parameters_of(job.flags);
  return {{{1, 1, {asked.scale}}}, 0, 0, 1.0 * asked.divisor, asked.offset};
}

void conventions(Library library, Case& /*test*/, Conventions& theirs) {
  if (library == Library::opencv) theirs.claim = Accuracy::bounded;
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, ConvertProblem::op);
  const Type from = draw.one_in(3) ? draw.pick({Type::f32, Type::f32, Type::f16}) : draw_type(draw);
  const Type to = draw_type(draw);
  const int channels = draw_channels(draw);
  test.flags["to"] = name_of(to);
  draw_rounding(draw, test.flags);
  if (draw.one_in(2)) test.flags["scale"] = fmt::format("{}", draw_coefficient(draw));
  if (draw.one_in(3)) test.flags["divisor"] = std::to_string(draw_divisor(draw));
  if (draw.one_in(3)) test.flags["offset"] = fmt::format("{}", draw_coefficient(draw));
  test.placement.in_place = size_of(from) == size_of(to) && draw.one_in(4);
  std::vector<Size> sizes = draw_sizes(draw, test, 3000, channels);
  if (sizes.size() == 1 && channels == 1 && draw.tile_scale == 0 && !draw.whole_vectors && draw.one_in(4))
    sizes = {{1, draw.between(65536, 66000)}};
  draw_inputs(draw, test, sizes, from, channels);
  return test;
}

const bool attached =
    attach(ConvertProblem::op, {.generate = generate,
                                .laws = {{"converting to f32 and back changes nothing", widening_is_undone}},
                                .suspects = dividing_by_shifts,
                                .linear = linear,
                                .conventions = conventions});

}  // namespace
}  // namespace pixelproof::convert_op
