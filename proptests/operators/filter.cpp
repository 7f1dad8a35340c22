#include "ops/operators/filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/judge/window_laws.hpp"
#include "proptests/operators/filter.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::filter_op {

Linear linear(const Job& job) {
  WeightTable table = table_in(job.flags);
  const auto [width, height, x, y] = find_operator(FilterProblem::op).footprint(job.flags);
  const auto column = table.values.begin() + width;
  std::vector<Grid> passes{{width, height, {table.values.begin(), table.values.end()}}};
  if (is_separable(job.flags))
    passes = {{width, 1, {table.values.begin(), column}}, {1, height, {column, table.values.end()}}};
  for (Grid& pass : passes) {
    if (flip(job.flags)) std::ranges::reverse(pass.values);
  }
  return {passes,
          x,
          y,
          1.0 * parameter::divisor(job.flags),
          delta(job.flags),
          parameter::whole_border(job.flags, job.inputs[0].type)};
}

namespace {

/// Not negative, and summing to 1 or just under: in 24 bits, or as nearly as `f32` allows.
std::vector<float> draw_smoothing(Draw& draw, int length, bool is_dyadic) {
  std::vector<float> line(length);
  for (float& weight : line) weight = static_cast<float>(draw.between(1, draw.pick({3, 1000})));
  const double total = std::accumulate(line.begin(), line.end(), 0.0);
  for (float& weight : line)
    weight = static_cast<float>(is_dyadic ? std::floor(weight / total * 0x1p24) * 0x1p-24 : weight / total);
  if (is_dyadic) line.front() += static_cast<float>(1 - std::accumulate(line.begin(), line.end(), 0.0));
  return line;
}

WeightTable draw_weights(Draw& draw, Size size) {
  const auto eighths = [&](int most) { return static_cast<float>(draw.between(-most, most)) / 8; };
  const auto area = static_cast<float>(size.width * size.height);
  switch (draw.between(0, 9)) {
    case 0:
      return tabulate(size, [&](int, int) { return static_cast<float>(draw.between(-2, 4)); });
    case 1:
      return tabulate(size, [&](int, int) { return eighths(area > 9 ? 2 : 9); });
    case 2:
      return tabulate(size, [&](int, int) { return draw.pick({-128.0F, 127.0F, 127.0F, 0.0F}); });
    case 3: {
      const WeightTable row = tabulate({size.width, 1}, [&](int, int) { return eighths(2000) / 128; });
      const WeightTable column = tabulate({size.height, 1}, [&](int, int) { return eighths(7); });
      return tabulate(size, [&](int x, int y) { return row.values[x] * column.values[y]; });
    }
    case 4:
      return tabulate(size, [&](int, int) { return draw_coefficient(draw); });
    case 5:
      return tabulate(
          size, [&](int, int) { return draw.pick({0.5F, -0.5F, 0.0F, 0.5F + 0x1p-24F, 0x1p-60F, 0.1F}); });
    case 6:
    case 7: {
      const std::vector<float> row = draw_smoothing(draw, size.width, false);
      const std::vector<float> column = draw_smoothing(draw, size.height, false);
      return tabulate(size, [&](int x, int y) { return row[x] * column[y]; });
    }
    default:
      return tabulate(
          size, [&](int, int) { return static_cast<float>(draw.between(-100000, 300000)) / 100000 / area; });
  }
}

void draw_lines(Draw& draw, Size window, Flags& flags) {
  const int kind = draw.between(0, 3);
  for (const auto& [axis, length] : {std::pair(&weights_x, window.width), {&weights_y, window.height}}) {
    const std::vector<float> line =
        kind < 2 ? draw_smoothing(draw, length, kind == 0) : draw_weights(draw, {length, 1}).values;
    flags[axis->name] = weights_text({length, 1, line});
  }
}

/// Separable weights become their products, rounded, and cut down to what a table may hold.
void multiply_out(Flags& flags) {
  if (!is_separable(flags)) return;
  const WeightTable lines = table_in(flags);
  const Size size{std::min(lines.width, largest_filter_side), std::min(lines.height, largest_filter_side)};
  flags["weights"] = weights_text(tabulate(size, [&](int x, int y) {
    const float product = lines.values[x] * lines.values[lines.width + y];
    return std::isfinite(product) ? product : 1;
  }));
  for (const Parameter* axis : {&weights_x, &weights_y}) flags.erase(axis->name);
  if (size.width < lines.width || size.height < lines.height) flags.erase("anchor");
}

void suit(const VariantInfo& variant, Case& test) {
  if (std::ranges::count(variant.takes, "separable") != 0) return;
  multiply_out(test.flags);
  for (Item& item : test.items) multiply_out(item.flags);
}

void draw_finish(Draw& draw, Flags& flags) {
  if (draw.one_in(3))
    flags["divisor"] = std::to_string(draw.one_in(2) ? draw.between(1, 64) : draw_divisor(draw));
  if (draw.one_in(4)) flags["delta"] = fmt::format("{}", draw.one_in(2) ? 128 : draw_coefficient(draw));
  if (draw.one_in(4)) flags["flip"] = "";
  if (draw.one_in(4)) flags["to"] = name_of(draw_type(draw));
  draw_rounding(draw, flags);
}

Case draw_small_filter(Draw& draw) {
  const Type type = draw_type(draw);
  const Size window{draw.between(1, 5), draw.between(1, 5)};
  Case test{"filter",
            {{"weights", weights_text(draw_weights(draw, window))}},
            {{{draw_small_image(draw, type, draw_channels(draw))}}}};
  draw_anchor(draw, test.flags, window);
  draw_border(draw, test.flags, type, test.first_input().channels);
  draw_finish(draw, test.flags);
  return test;
}

Law::Instance equals_padding_first(Draw& draw) { return padding_first(draw_small_filter(draw), 5); }

Law::Instance commutes_with_transposing(Draw& draw) {
  const Case test = draw_small_filter(draw);
  const WeightTable table = parameter::weights(test.flags);
  const WeightTable turned =
      tabulate({table.height, table.width}, [&](int x, int y) { return table.values[x * table.width + y]; });
  return transposing_commutes(test, {{"weights", weights_text(turned)}});
}

Law::Instance equals_its_products(Draw& draw) {
  Case lines = draw_small_filter(draw);
  const WeightTable drawn = parameter::weights(lines.flags);
  lines.flags.erase("weights");
  for (const auto& [axis, length] : {std::pair(&weights_x, drawn.width), {&weights_y, drawn.height}}) {
    lines.flags[axis->name] = weights_text(tabulate(
        {length, 1}, [&](int, int) { return static_cast<float>(draw.between(-2000, 2000)) / 1024; }));
  }
  Case table = lines;
  multiply_out(table.flags);
  return [=](const Law::Solve& solve) { return solve(lines) == solve(table); };
}

void toggle_flip(Flags& flags) {
  if (flags.erase(flip.name) == 0) flags[flip.name] = "";
}

Suspects suspects(const Job& job) {
  Suspects all = dividing_by_shifts(job);
  all.push_back(textbook({{"flipped-weights", "it turns the weights by 180 degrees"},
                          stage::window,
                          [](Model& model) { toggle_flip(model.flags); }}));
  return all;
}

/// Convolution turns the weights, and the anchor among them.
void reverse_weights(Flags& flags) {
  toggle_flip(flags);
  const auto [width, height, x, y] = weights_of(table_in(flags), flags).window;
  const auto mirrored = [](int anchor, int side) {
    return anchor >= side ? anchor : side - 1 - (anchor == -1 ? side / 2 : anchor);
  };
  flags["anchor"] = fmt::format("{},{}", mirrored(x, width), mirrored(y, height));
}

void turn_weights_upside_down(Flags& flags) {
  const WeightTable table = parameter::weights(flags);
  flags["weights"] = weights_text(tabulate({table.width, table.height}, [&](int x, int y) {
    return table.values[(table.height - 1 - y) * table.width + x];
  }));
}

void conventions(Library library, Case& test, Conventions& theirs) {
  apply_window_conventions(library, test, theirs);
  if (!parameter::weights.is_in(test.flags) && !is_separable(test.flags))
    return;  // It is refused later, as for `run`.
  if (!is_separable(test.flags)) std::erase(theirs.excused, "rounding-per-pass");  // A table has one pass.
  if (library == Library::npp) reverse_weights(test.flags);
  if (library == Library::opencv) theirs.claim = Accuracy::bounded;
  if (library != Library::pillow || is_separable(test.flags)) return;
  test.flags.emplace("rounding", "nearest-away");
  turn_weights_upside_down(test.flags);
  theirs = {Accuracy::bounded, {"frame-unfiltered"}};
}

Case generate(Draw& draw) {
  constexpr std::int64_t most_taps = 24000;
  Case test = draw_batch(draw, FilterProblem::op);
  const Type type = draw.one_in(4) ? Type::u8 : draw_type(draw);
  const int channels = draw_channels(draw);
  draw_border(draw, test.flags, type, channels);
  draw_finish(draw, test.flags);

  const bool per_image = draw_per_image(draw, test);
  const bool separable = draw.one_in(4);
  int largest_area = 1;
  for (std::size_t item = 0; item < (per_image ? test.items.size() : 1); ++item) {
    Flags& flags = per_image ? test.items[item].flags : test.flags;
    const Size window =
        draw_window(draw, separable && draw.one_in(3) ? largest_separable_side : largest_filter_side);
    separable ? draw_lines(draw, window, flags)
              : void(flags["weights"] = weights_text(draw_weights(draw, window)));
    draw_anchor(draw, flags, window);
    largest_area = std::max(largest_area, window.width * window.height);
  }
  const std::vector<Size> sizes = draw_sizes(draw, test, most_taps / (largest_area + 4), channels);
  draw_inputs(draw, test, sizes, type, channels);
  return test;
}

const bool attached =
    attach(FilterProblem::op,
           {.generate = generate,
            .laws = {{"filter through a border equals padding first", equals_padding_first},
                     {"filter commutes with transposing", commutes_with_transposing},
                     {"a separable filter equals the table of its products", equals_its_products}},
            .suspects = suspects,
            .linear = linear,
            .conventions = conventions,
            .suit = suit});

}  // namespace
}  // namespace pixelproof::filter_op
