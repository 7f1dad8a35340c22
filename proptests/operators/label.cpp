#include "ops/operators/label.hpp"

#include <fmt/format.h>

#include "harness/compare/labels.hpp"
#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"
#include "reference/label.hpp"
#include "runtime/random.hpp"

namespace pixelproof::label_op {
namespace {

/// The mask in another type, with a few values that differ only in their high bytes, or their sign.
Image with_values(Draw& draw, const Image& mask, Type type) {
  const std::array values{1.0, highest_of(type), type == Type::u8 ? 2 : 256.0,
                          lowest_of(type) < 0 ? lowest_of(type) : 128};
  const int kinds = draw.pick({1, 1, 2, 4});
  const int first = draw.between(0, 3);
  Random random(draw.seed());
  Image image({type, mask.width, mask.height, 1});
  for (std::int64_t pixel = 0; pixel < image.pixels(); ++pixel)
    image.set(pixel, mask.bytes[pixel] == 0 ? 0 : values.at((first + random.below(kinds)) % values.size()));
  return image;
}

Law::Instance labels_are_a_fixed_point(Draw& draw) {
  const Size size = draw_size(draw, 2000);
  const Case test{"label", {{"connectivity", draw.pick({"4", "8"})}}, {{{draw_mask(draw, size)}}}};
  return [test](const Law::Solve& solve) {
    const Image labels = solve(test);
    return solve({"label",
                  {{"connectivity", test.flags.at("connectivity")}, {"join", "equal"}},
                  {{{labels}}}}) == labels;
  };
}

Diagnosis diagnose(const Job& job, const Answer& right, const Answer& got) {
  std::vector<Cause> causes;
  const PartitionFaults faults = compare_partitions(right.image, got.image);
  if (faults.background) return {{}, {"the foreground itself differs"}};
  const LabelParameters asked = parameters_of(job.flags);
  const int other = asked.connectivity == 4 ? 8 : 4;
  if (faults.wrong_pixels == 0) {
    if (right.image != got.image)
      causes.push_back({"renumbered", "the components are right, and only their numbers differ"});
  } else if (compare_partitions(reference::label(job.inputs[0], other, asked.join), got.image).wrong_pixels ==
             0) {
    causes.push_back({"other-connectivity", fmt::format("it is {}-connected", other)});
  } else {
    if (faults.split) causes.push_back({"split", "some components have several labels"});
    if (faults.merged) causes.push_back({"merged", "some labels cover several components"});
  }
  if (stats.is_in(job.flags) && reference::stats_table(got.image) != got.table)
    causes.push_back({"wrong-stats", "the stats are not those of its labels"});
  return causes.empty() ? Diagnosis{} : Diagnosis{{causes}};
}

void conventions(Library library, Case& test, Conventions& theirs) {
  if (library == Library::npp || library == Library::cvcuda) test.flags.emplace("join", "equal");
  if (library == Library::cvcuda || library == Library::scipy) test.flags.emplace("connectivity", "4");
  theirs.claim = Accuracy::exact;
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, LabelProblem::op);
  const Type type =
      draw.pick({Type::u8, Type::u8, Type::u8, Type::u8, Type::u16, Type::s16, Type::s32, Type::u32});
  test.flags["connectivity"] = draw.pick({"4", "8"});
  if (draw.one_in(4)) test.flags["join"] = "equal";
  if (draw.one_in(2)) test.flags["stats"] = "";
  const std::vector<Size> sizes = draw_sizes(draw, test, 2600);
  const auto mask_of = draw.tile_scale > 0 ? draw_mask_across_tiles : draw_mask;
  for (std::size_t item = 0; item < sizes.size(); ++item)
    test.items[item].inputs = {with_values(draw, mask_of(draw, sizes[item]), type)};
  return test;
}

const bool attached =
    attach(LabelProblem::op, {.generate = generate,
                              .laws = {{"labeling the labels changes nothing", labels_are_a_fixed_point}},
                              .diagnose = diagnose,
                              .conventions = conventions});

}  // namespace
}  // namespace pixelproof::label_op
