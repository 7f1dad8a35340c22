#include "bench/sweep.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/draw.hpp"

namespace pixelproof {
namespace {

/// Sides shrink by multiples of 2 and of 6, so that a frame of YUV stays one.
Shape ragged_shape(Shape shape, Dice& dice) {
  shape.width -= 2 * dice.between(0, static_cast<int>(shape.width / 8));
  shape.height -= 6 * dice.between(0, static_cast<int>(shape.height / 24));
  return shape;
}

Case case_of(const std::string& op, const Draw& draw, std::uint64_t seed) {
  constexpr int alike_slices = 4;  // A volume's regions have some depth.
  const bool is_volume = find_operator(op).is_volume(draw.flags);
  Case test{op, draw.flags, {}, draw.placement};
  Dice dice(seed);
  for (int index = 0; index < draw.images; ++index) {
    const Shape shape = draw.placement.inputs.ragged ? ragged_shape(draw.shape, dice) : draw.shape;
    test.items.push_back({draw.inputs(shape, fold(seed, is_volume ? index / alike_slices : index))});
  }
  if (draw.complete != nullptr) draw.complete(test);
  return test;
}

/// What follows the operator and the number in a name.
std::string traits_text(const Draw& draw) {
  const Placement& placement = draw.placement;
  const auto word_if = [](bool holds, const char* word) { return std::string(holds ? word : ""); };
  Names words{fmt::format("{}x{}", name_of(draw.shape.type), draw.shape.channels),
              fmt::format("{}of{}x{}", draw.images, draw.shape.width, draw.shape.height),
              draw.detail,
              draw.content,
              word_if(placement.layout == Layout::planar, "planar"),
              word_if(placement.layout_out() != placement.layout, "relaid"),
              word_if(placement.inputs.ragged, "ragged"),
              word_if(placement.inputs.alignment > 1, "pitched"),
              word_if(placement.inputs.offset > 0, "crop"),
              word_if(placement.inputs.bottom_up, "bottom-up")};
  std::erase(words, "");
  return fmt::format("{}", fmt::join(words, "-"));
}

Workload drawn_workload(const std::string& op, std::uint64_t seed, int number, int side_divisor) {
  Dice dice(fold(fold_bytes(seed, op), number), side_divisor);
  const Draw draw = draw_of(op)(dice);
  const std::string stem = fmt::format("{}-s{}n{}", op, seed, number);
  const std::string again = fmt::format(
      "pixelproof bench {} --suite sweep --seed {} --count {} --workload '{}-*'", op, seed, number, stem);
  return {.name = stem + "-" + traits_text(draw),
          .op = op,
          .suite = Suite::full,
          .make = [op, draw, content_seed = dice.seed()] { return case_of(op, draw, content_seed); },
          .baseline = "auto",
          .drawn = Drawn{draw.content, again, draw.demands}};
}

}  // namespace

std::vector<Workload> sweep_workloads(const std::vector<const Operator*>& ops, std::uint64_t seed, int count,
                                      int side_divisor) {
  Names names;
  for (const Operator* op : ops) {
    if (draw_of(op->name) != nullptr) names.push_back(op->name);
  }
  const int turns = static_cast<int>(names.size());
  std::vector<Workload> workloads;
  for (int index = 0; index < count && turns > 0; ++index)
    workloads.push_back(drawn_workload(names[index % turns], seed, index / turns + 1, side_divisor));
  return workloads;
}

}  // namespace pixelproof
