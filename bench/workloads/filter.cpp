#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "bench/content.hpp"
#include "bench/draw.hpp"
#include "ops/weights.hpp"
#include "runtime/random.hpp"

namespace pixelproof::filter_op {
namespace {

RandomWorkload filter(const WeightTable& table, Type type = Type::u8, int channels = 1) {
  return {"filter", {{"weights", weights_text(table)}, {"border", "replicate"}}, type, {channels}};
}

WeightTable sharpen() {
  WeightTable table{5, 5};
  for (int index = 0; index < 25; ++index) {
    const int ring = std::max(std::abs(index % 5 - 2), std::abs(index / 5 - 2));
    table.values.push_back(std::array{5.0F, 1.5F, -1.0F}.at(ring));
  }
  return table;
}

/// Uniform in +-1 / side, then shifted to sum to 1: about half are negative, and outputs spread over the
/// whole range.
WeightTable arbitrary(int side) {
  Random random(side);
  std::vector<double> values(static_cast<std::size_t>(side) * side);
  for (double& value : values) value = (static_cast<double>(random.below(1U << 31)) * 0x1p-30 - 1) / side;
  const double shift =
      (1 - std::accumulate(values.begin(), values.end(), 0.0)) / static_cast<double>(values.size());
  WeightTable table{side, side};
  for (const double value : values) table.values.push_back(static_cast<float>(value + shift));
  return table;
}

template <class Weight>
WeightTable square_of(int side, Weight weight) {
  WeightTable table{side, side};
  for (int index = 0; index < side * side; ++index)
    table.values.push_back(static_cast<float>(weight(index % side - side / 2, index / side - side / 2)));
  return table;
}

WeightTable summing_to_one(WeightTable table) {
  const double sum = std::accumulate(table.values.begin(), table.values.end(), 0.0);
  for (float& value : table.values) value = static_cast<float>(value / sum);
  return table;
}

WeightTable bell(int side) {
  const double sigma = (side - 1) / 6.0;
  return summing_to_one(
      square_of(side, [&](int x, int y) { return std::exp(-(x * x + y * y) / (2 * sigma * sigma)); }));
}

WeightTable diagonal(int side) {
  return summing_to_one(square_of(side, [](int x, int y) { return x == y ? 1 : 0; }));
}

WeightTable sobel() { return parse_weights("-1 0 1\n-2 0 2\n-1 0 1"); }
WeightTable tenths() { return parse_weights("0.1 0.1 0.1\n0.1 0.2 0.1\n0.1 0.1 0.1"); }

/// Nothing in these warns of ties. But those on each colour of a checkerboard sum to a half.
WeightTable halved_by_checkerboard(int side) {
  WeightTable table = arbitrary(side);
  double sums[2] = {};
  for (std::size_t index = 0; index < table.values.size(); ++index) sums[index % 2] += table.values[index];
  for (const int colour : {0, 1}) table.values[colour] += static_cast<float>(0.5 - sums[colour]);
  return table;
}

/// Ordinary calls beside the headline's, on pictures.
std::vector<Workload> everyday_workloads() {
  std::vector<Workload> all;
  const auto add = [&](const std::string& name, const RandomWorkload& plan,
                       Content content = Content::smooth) {
    all.push_back(plan.showing(maker_of(content)).named("filter-" + name, Suite::full));
    all.back().too_slow = {"naive"};
    all.back().baseline = "tiled";
  };
  const auto add_bells = [&](Type type, int channels, std::initializer_list<int> sides) {
    for (const int side : sides)
      add(fmt::format("bell{}-{}x{}", side, name_of(type), channels), filter(bell(side), type, channels));
  };
  add_bells(Type::u8, 1, {5, 9, 15, 31});
  add_bells(Type::u8, 3, {5, 15});
  add_bells(Type::u16, 1, {5, 9});
  add_bells(Type::f32, 1, {5, 9, 15});
  add("bell5-page-toward-zero", filter(bell(5)).with({{"rounding", "toward-zero"}}), Content::flat);
  RandomWorkload crops = filter(bell(7), Type::u8, 3);
  crops.width = crops.height = 224, crops.images = 512;
  add("bell7-crops", crops);
  add("tenths", filter(tenths()));
  add("sixths", filter(summing_to_one(parse_weights("0 1 0\n1 2 1\n0 1 0"))));
  add("diagonal9-u8x3", filter(diagonal(9), Type::u8, 3));
  add("sobel-to-f32", filter(sobel()).with({{"to", "f32"}}));
  add("float31", filter(arbitrary(31)));
  return all;
}

std::vector<Workload> filter_workloads() {
  std::vector<Workload> all{filter(sharpen()).named("filter-sharpen5", Suite::quick)};
  for (const int side : {3, 7, 15, 5, 11}) {
    const Suite suite = side == 5 || side == 11 ? Suite::full : Suite::headline;
    all.push_back(filter(arbitrary(side))
                      .named(fmt::format("filter-float{}", side), suite,
                             {"filter-float", "window side", static_cast<double>(side)}));
  }
  all.push_back(filter(sharpen(), Type::u8, 3).named("filter-sharpen5-u8x3", Suite::full));
  all.push_back(filter(sharpen())
                    .with({{"border", "reflect101"}, {"rounding", "toward-zero"}})
                    .named("filter-sharpen5-other-modes", Suite::full));
  all.push_back(filter(arbitrary(3), Type::f32).named("filter-float3-f32x1", Suite::full));
  all.push_back(
      filter(parse_weights("1 4 6 4 1\n4 16 24 16 4\n6 24 36 24 6\n4 16 24 16 4\n1 4 6 4 1"), Type::u16)
          .with({{"divisor", "256"}})
          .named("filter-binomial5-u16x1", Suite::full));
  all.push_back(filter(sobel()).with({{"to", "s16"}}).named("filter-sobel-to-s16", Suite::full));
  // Half of all results lie within 2^-50 of a tie, where neither an f32 nor a double settles them.
  RandomWorkload ties = filter(parse_weights("0 0 0\n0.5 1e-18 0\n0 0 0"));
  ties.images = 1;
  all.push_back(ties.named("filter-float3-ties", Suite::full));
  all.push_back(filter(halved_by_checkerboard(5))
                    .showing(maker_of(Content::ties))
                    .named("ties-filter", Suite::headline));
  return all;
}

const bool registered = register_workloads(filter_workloads()) && register_workloads(everyday_workloads()) &&
                        register_workloads(filter(sharpen()).neighbours("filter-sharpen5"));

/// A kind of weights that users have.
struct Kernel {
  std::string name;
  WeightTable table;
  int divisor = 1;
  bool is_signed = false;  ///< Its results are as often negative.
};

Kernel draw_classic(Dice& dice) {
  return dice.pick<Kernel>(
      {{3, {"sobel", sobel(), 1, true}},
       {2, {"laplace", parse_weights("0 1 0\n1 -4 1\n0 1 0"), 1, true}},
       {2, {"sharpen", parse_weights("0 -1 0\n-1 5 -1\n0 -1 0")}},
       {1, {"sharpen", sharpen()}},
       {1, {"tenths", tenths()}},
       {1, {"binomial", parse_weights("1 2 1\n2 4 2\n1 2 1"), 16}},
       {1,
        {"binomial", parse_weights("1 4 6 4 1\n4 16 24 16 4\n6 24 36 24 6\n4 16 24 16 4\n1 4 6 4 1"), 256}}});
}

Kernel draw_kernel(Dice& dice) {
  if (dice.chance(35)) return draw_classic(dice);
  const int side = dice.between(3, dice.pick<int>({{55, 7}, {30, 15}, {12, 31}, {3, 63}})) | 1;
  const std::string name = dice.pick<const char*>(
      {{7, "gauss"}, {5, "arbitrary"}, {2, "mean"}, {2, "disc"}, {2, "diagonal"}, {2, "line"}});
  if (name == "arbitrary") return {name, arbitrary(side)};
  if (name == "line") {
    WeightTable line = dice.chance(50) ? WeightTable{side, 1} : WeightTable{1, side};
    for (int index = 0; index < side; ++index)
      line.values.push_back(static_cast<float>(0.1 + dice.fraction()));
    return {name, summing_to_one(line)};
  }
  if (name == "gauss") return {name, bell(side)};
  if (name == "diagonal") return {name, diagonal(side)};
  return {name, summing_to_one(square_of(side, [&](int x, int y) {
            return name == "mean" || 4 * (x * x + y * y) <= side * side ? 1 : 0;
          }))};
}

/// Arbitrary weights that smooth, or a derivative along the rows.
Draw draw_separable(Dice& dice) {
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  const int side = dice.between(3, dice.pick<int>({{55, 7}, {30, 15}, {15, 63}})) | 1;
  WeightTable down{side, 1};
  for (int index = 0; index < side; ++index) down.values.push_back(static_cast<float>(0.1 + dice.fraction()));
  WeightTable across = down = summing_to_one(down);
  const bool is_signed = dice.chance(30);
  if (is_signed)
    std::ranges::transform(std::span(across.values).first(side / 2), across.values.begin(), std::negate());
  const Type to = is_signed ? Type::f32 : type;
  Draw draw = draw_images(dice, type, channels,
                          {1.0 * channels * (size_of(type) + size_of(to)), 2.0 * channels * side});
  draw.flags = {{"weights-x", weights_text(across)},
                {"weights-y", weights_text(down)},
                {"to", std::string(name_of(to))}};
  draw.detail = fmt::format("{}{}", is_signed ? "derivative" : "separable", side);
  draw.demands.taps = 2 * side;
  draw_border(dice, draw);
  draw_rounding(dice, draw);
  return draw;
}

Draw draw_filter(Dice& dice) {
  if (dice.chance(15)) return draw_separable(dice);
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  const Kernel kernel = draw_kernel(dice);
  const std::vector<float>& weights = kernel.table.values;
  Type to = type;
  if (!is_floating(type) && dice.chance(kernel.is_signed ? 75 : 10))
    to = type == Type::u8 && dice.chance(50) ? Type::s16 : Type::f32;
  Draw draw =
      draw_images(dice, type, channels,
                  {1.0 * channels * (size_of(type) + size_of(to)), 1.0 * channels * std::ssize(weights)});
  draw.flags = {{"weights", weights_text(kernel.table)}, {"divisor", std::to_string(kernel.divisor)}};
  draw.detail = fmt::format("{}{}x{}", kernel.name, kernel.table.width, kernel.table.height);
  if (to != type) draw.detail += "-to-" + (draw.flags["to"] = name_of(to));
  if (kernel.is_signed && to == Type::u8 && dice.chance(50)) draw.flags["delta"] = "128";
  if (dice.chance(10)) draw.flags["flip"] = "";
  draw.demands.taps = static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0));
  draw_border(dice, draw);
  draw_rounding(dice, draw);
  return draw;
}

const bool drawn = register_draw("filter", draw_filter);

}  // namespace
}  // namespace pixelproof::filter_op
