#include "ops/operators/measure.hpp"

#include <cmath>

#include "harness/compare/compare.hpp"
#include "proptests/generate/labels.hpp"
#include "proptests/properties.hpp"
#include "reference/measure.hpp"
#include "runtime/random.hpp"

namespace pixelproof::measure_op {
namespace {

Case generate(Draw& draw) {
  Case test = draw_batch(draw, MeasureProblem::op);
  const Type type = draw_type(draw);
  const int channels = draw_channels(draw);
  if (draw.one_in(2)) test.flags["variance"] = "";
  const std::vector<Size> sizes = draw_sizes(draw, test, 1500, channels);
  draw_inputs(draw, test, sizes, type, channels);
  if (!draw.one_in(4)) draw_label_images(draw, test, sizes);
  return test;
}

Law::Instance order_does_not_matter(Draw& draw) {
  const Case test{MeasureProblem::op, {{"variance", ""}}, {{{draw_small_image(draw, draw_type(draw), 1)}}}};
  Case shuffled = test;
  Image& image = shuffled.items[0].inputs[0];
  Random random(draw.seed());
  for (std::int64_t sample = 1; sample < image.samples(); ++sample)
    std::swap_ranges(image.address(sample), image.address(sample + 1),
                     image.address(static_cast<std::int64_t>(random.below(sample))));
  return [test, shuffled](const Law::Solve& solve) { return solve.answer(test) == solve.answer(shuffled); };
}

Law::Instance one_label_is_the_whole(Draw& draw) {
  const Image image = draw_small_image(draw, draw_type(draw), draw_channels(draw));
  Image ones({Type::s32, image.width, image.height, 1});
  for (std::int64_t pixel = 0; pixel < ones.pixels(); ++pixel) ones.set(pixel, 1);
  return [image, ones](const Law::Solve& solve) {
    return solve.answer({MeasureProblem::op, {}, {{{image}}}}) ==
           solve.answer({MeasureProblem::op, {}, {{{image, ones}}}});
  };
}

/// A model explains a table if every wrong cell is the model's, but for a last rounding to `f32`.
template <class Change>
bool fits(const Job& job, const Answer& right, const Answer& got, Change change) {
  std::vector<Measurement> rows;
  for (const reference::Moments& moments : reference::moments_of(job))
    change(rows.emplace_back(moments.row()));
  const TableLayout& layout = variance(job.flags) ? with_variance : without_variance;
  const Table model = layout.table_of(rows);
  for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
    if (got.table.cells[cell] == right.table.cells[cell]) continue;
    const TableColumn& column = layout.columns[cell % model.width];
    const double modelled = column.number(model.cells[cell]);
    const double error = std::fabs(column.number(got.table.cells[cell]) - modelled);
    const bool is_near = error <= 0x1p-22 * std::fabs(modelled) ||
                         (std::isnan(modelled) && std::isnan(column.number(got.table.cells[cell])));
    if (model.cells[cell] == right.table.cells[cell] || !is_near) return false;
  }
  return true;
}

Diagnosis diagnose(const Job& job, const Answer& right, const Answer& got) {
  if (right.table.cells.size() != got.table.cells.size()) return wrong_stats();
  if (!judge_item(find_operator(MeasureProblem::op), job, right, got, Accuracy::bounded))
    return {{{{"narrow-accumulator", "its sums round, by no more than f32 can"}}}};
  if (fits(job, right, got, [](Measurement& row) { row.variance *= row.count / (row.count - 1.0); }))
    return {{{{"sample-variance", "it divides the squared deviations by one less than their count"}}}};
  if (fits(job, right, got, [](Measurement& row) { row.variance = std::sqrt(row.variance); }))
    return {{{{"standard-deviation", "it gives the root of the variance"}}}};
  if (fits(job, right, got,
           [](Measurement& row) { row.min = std::min(row.min, 0.0), row.max = std::max(row.max, 0.0); }))
    return {{{{"extremes-from-zero", "its minimum or its maximum starts at 0"}}}};
  return wrong_stats();
}

/// Labels are given, so no library may renumber them; but none promises exact sums.
void conventions(Library library, Case& /*test*/, Conventions& theirs) {
  theirs = {};
  if (library != Library::pixelproof) theirs.excused = {"narrow-accumulator"};
}

const bool attached =
    attach(MeasureProblem::op, {.generate = generate,
                                .laws = {{"the order of the samples does not matter", order_does_not_matter},
                                         {"one label measures the whole image", one_label_is_the_whole}},
                                .diagnose = diagnose,
                                .conventions = conventions});

}  // namespace
}  // namespace pixelproof::measure_op
