#include "ops/operators/label.hpp"

#include <fmt/format.h>

#include "harness/compare/labels.hpp"
#include "harness/patterns.hpp"
#include "ops/volume.hpp"
#include "proptests/generate/labels.hpp"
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
  const LabelParameters asked = parameters_of(job.flags);
  const int depth = depth_of(find_operator(LabelProblem::op), job.flags);
  const auto is_labelled_with = [&](int neighbours, int least_area) {
    return compare_partitions(reference::label(job.inputs[0], neighbours, asked.join, least_area, depth),
                              got.image)
               .wrong_pixels == 0;
  };
  if (faults.background) {
    if (asked.min_area > 0 && is_labelled_with(asked.connectivity, asked.min_area + 1))
      return {{{{"other-min-area", "it also drops components of just the least area"}}}};
    if (std::ranges::count(got.image.bytes, 0) == got.image.byte_count())
      return {{{{"all-zero", "it labels nothing"}}}};
    if (asked.min_area > 1 && is_labelled_with(asked.connectivity, 0))
      return {{{{"other-min-area", "it drops nothing"}}}};
    if (asked.min_area < 2 && is_labelled_with(asked.connectivity, 2))
      return {{{{"other-min-area", "it drops the components of one pixel"}},
               {{"all-zero", "a pixel with no neighbour gets no label"}}}};
    return {{}, {"the foreground itself differs"}};
  }
  const std::vector<int> others = depth > 0 ? std::vector{6, 18, 26, 4, 8} : std::vector{4, 8};
  if (faults.wrong_pixels == 0) {
    if (right.image != got.image)
      causes.push_back({"renumbered", "the components are right, and only their numbers differ"});
  } else if (const auto other = std::ranges::find_if(others,
                                                     [&](int each) {
                                                       return each != asked.connectivity &&
                                                              is_labelled_with(each, asked.min_area);
                                                     });
             other != others.end()) {
    causes.push_back(
        {"other-connectivity", fmt::format("it is {}-connected{}", *other,
                                           depth > 0 && !is_of_volumes(*other) ? ", slice by slice" : "")});
  } else {
    if (faults.split) causes.push_back({"split", "some components have several labels"});
    if (faults.merged) causes.push_back({"merged", "some labels cover several components"});
  }
  if (stats.is_in(job.flags) && reference::stats_table(got.image, depth) != got.table)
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
  const bool is_volume = draw.one_in(4);
  test.flags["connectivity"] = is_volume ? draw.pick({"6", "18", "26"}) : draw.pick({"4", "8"});
  if (draw.one_in(4)) test.flags["join"] = "equal";
  if (draw.one_in(2)) test.flags["stats"] = "";
  if (draw.one_in(6)) test.flags["min-area"] = std::to_string(draw.pick({1, 2, 3, draw.between(2, 60)}));
  const std::vector<Size> sizes = is_volume ? draw_slices(draw, test) : draw_sizes(draw, test, 2600);
  const auto mask_of = draw.tile_scale > 0 ? draw_mask_across_tiles : draw_mask;
  // A volume percolates at 10% to 31%, by its connectivity.
  const int sparse = is_volume && !draw.one_in(3) ? draw.between(5, 35) : 0;
  const int classes = !is_volume && draw.one_in(8) ? draw.between(2, 5) : 0;
  if (classes != 0) draw.aim("class map"), test.flags["join"] = "equal";
  for (std::size_t item = 0; item < sizes.size(); ++item) {
    const auto [width, height] = sizes[item];
    const int cell = draw.pick({1, 1, 2, 3});
    test.items[item].inputs = {
        classes != 0 ? random_classes({type, width, height, 1}, cell, classes, draw.seed())
                     : with_values(draw,
                                   sparse != 0 ? random_mask(width, height, cell, sparse, draw.seed())
                                               : mask_of(draw, sizes[item]),
                                   type)};
  }
  return test;
}

const bool attached =
    attach(LabelProblem::op, {.generate = generate,
                              .laws = {{"labeling the labels changes nothing", labels_are_a_fixed_point}},
                              .diagnose = diagnose,
                              .conventions = conventions});

}  // namespace
}  // namespace pixelproof::label_op
