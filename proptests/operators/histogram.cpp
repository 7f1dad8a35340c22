#include "ops/operators/histogram.hpp"

#include <cmath>

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"
#include "reference/histogram.hpp"
#include "runtime/random.hpp"

namespace pixelproof::histogram_op {
namespace {

using Range = HistogramParameters::Range;

Range draw_range(Draw& draw, const Image& image) {
  const auto some_sample = [&] {
    return static_cast<float>(image.get(draw.between(0, static_cast<int>(image.samples()) - 1)));
  };
  const Range whole = is_floating(image.type) ? Range{0, 1}
                                              : Range{static_cast<float>(lowest_of(image.type)),
                                                      static_cast<float>(highest_of(image.type) + 1)};
  const int kind = draw.between(0, 4);
  if (kind < 2) return whole;
  const float one = kind == 2 ? draw_coefficient(draw) : some_sample();
  const float other = kind == 2 ? draw_coefficient(draw) : some_sample();
  return std::isfinite(one) && std::isfinite(other) && one != other
             ? Range{std::min(one, other), std::max(one, other)}
             : whole;
}

/// Moves about half the samples onto an edge between bins, or to the next value on either side.
void put_beside_edges(Draw& draw, Image& image, Range ends, int count) {
  draw.aim("beside the edges of bins");
  Random random(draw.seed());
  for (std::int64_t sample = 0; sample < image.samples(); sample += 1 + static_cast<int>(random.below(3))) {
    const double edge =
        ends.low + (double{ends.high} - ends.low) * static_cast<double>(random.below(count + 1)) / count;
    const int side = static_cast<int>(random.below(3)) - 1;
    const double step = is_floating(image.type) ? std::ldexp(edge, -traits_of(image.type).digits) * 1.5 : 1;
    image.set(sample, std::clamp(edge + side * step, lowest_of(image.type), highest_of(image.type)));
  }
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, HistogramProblem::op);
  const Type type = draw_type(draw);
  const int channels = draw_channels(draw);
  const std::vector<Size> sizes = draw_sizes(draw, test, 4000, channels);
  draw_inputs(draw, test, sizes, type, channels);
  const int many = test.items.size() == 1 && draw.one_in(4)
                       ? draw.pick({65536 / channels, draw.between(1000, 30000)})
                       : 1000;
  const int count = draw.pick({1, 3, 10, 255, 256, 256, draw.between(1, 300), many});
  const Range ends = draw_range(draw, test.first_input());
  test.flags = {{"bins", std::to_string(count)}, {"range", fmt::format("{},{}", ends.low, ends.high)}};
  for (Item& item : test.items) {
    if (draw.one_in(2)) put_beside_edges(draw, item.inputs[0], ends, count);
  }
  return test;
}

Law::Instance halves_add_up(Draw& draw) {
  const Image image = draw_small_image(draw, draw_type(draw), draw_channels(draw));
  const Range ends = draw_range(draw, image);
  const int count = draw.between(1, 40);
  return [=](const Law::Solve& solve) {
    const auto with_bins = [&](int number) {
      return solve
          .answer({HistogramProblem::op,
                   {{"bins", std::to_string(number)}, {"range", fmt::format("{},{}", ends.low, ends.high)}},
                   {{{image}}}})
          .table;
    };
    const Table coarse = with_bins(count);
    const Table fine = with_bins(2 * count);
    for (std::size_t row = 0; row < coarse.rows(); ++row) {
      if (coarse.row(row).back() != fine.row(2 * row).back() + fine.row(2 * row + 1).back()) return false;
    }
    return true;
  };
}

Diagnosis diagnose(const Job& job, const Answer& right, const Answer& got) {
  if (right.table.cells.size() != got.table.cells.size()) return wrong_stats();
  const int count = bins(job.flags);
  const Range ends = range_for(parameters_of(job.flags), job.inputs[0].type);
  const reference::BinOf exact = reference::exact_bins(job);
  const auto in_f32 = [&](auto place) -> reference::BinOf {
    return [&, place](double sample) {
      if (exact(sample) < 0) return -1;
      const float near =
          place(static_cast<float>(sample) - ends.low, ends.high - ends.low, static_cast<float>(count));
      return near >= static_cast<float>(count) ? count - 1 : (near > 0 ? static_cast<int>(near) : 0);
    };
  };
  const Cause rounded{"f32-arithmetic", "it finds the bin in f32, which moves samples beside an edge"};
  const std::vector<std::pair<Cause, reference::BinOf>> models{
      {{"high-excluded", "it leaves out the samples at the top of the range"},
       [&](double sample) { return sample == ends.high ? -1 : exact(sample); }},
      {{"outliers-clamped", "it counts the samples outside the range in the first and last bins"},
       [&](double sample) { return exact(std::clamp<double>(sample, ends.low, ends.high)); }},
      {rounded, in_f32([](float offset, float width, float number) { return offset * (number / width); })},
      {rounded, in_f32([](float offset, float width, float number) { return offset * number / width; })},
      {rounded, in_f32([](float offset, float width, float number) { return offset / width * number; })}};
  for (const auto& [cause, bin_of] : models) {
    if (reference::histogram_table(job, bin_of) == got.table) return {{{cause}}};
  }
  for (std::size_t row = 0; row < right.table.rows(); ++row) {
    if (got.table.row(row).back() > right.table.row(row).back()) return wrong_stats();
  }
  return {{}, {"no count is too high, so samples are lost, as by adding without an atomic"}};
}

void conventions(Library library, Case& /*test*/, Conventions& theirs) {
  theirs = {};
  if (library == Library::opencv || library == Library::npp) theirs.excused = {"high-excluded"};
}

const bool attached =
    attach(HistogramProblem::op, {.generate = generate,
                                  .laws = {{"the halves of a bin add up to it", halves_add_up}},
                                  .diagnose = diagnose,
                                  .conventions = conventions});

}  // namespace
}  // namespace pixelproof::histogram_op
