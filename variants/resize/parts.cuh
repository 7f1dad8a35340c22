// The fast kernels hold a centre in an `int`, which a long side in an awkward ratio overflows. Such a picture
// is cut into parts. Each has views of its own, with a margin of inputs, and counts its centres from there.
#pragma once

#include "variants/common/cropped.cuh"
#include "variants/resize/resizing.cuh"

namespace pixelproof {

struct AxisPart {
  int first_input, first_output;
  Axis axis;
};

/// An axis that is short, or cannot be cut, is its only part.
inline std::vector<AxisPart> parts_of(const Axis& whole) {
  constexpr int longest_side = 1 << 18;  // Beyond it, a cubic's weights could overflow the lifted `f32`.
  // No window of four inputs meets a cut, even with weights of 0.
  const int64_t margin = ceil_div(whole.reach(), whole.unit) + 4;
  const int64_t inner = Axis::most_units / whole.unit - 2 * margin - 8;
  if (whole.is_short() || greater(whole.inputs, whole.outputs) >= longest_side || inner <= 0)
    return {{0, 0, whole}};
  const auto count = ceil_div<int64_t>(whole.outputs, inner * whole.unit / whole.step + 1);
  const auto under = [&](int64_t output) { return (whole.step * output + whole.start) / whole.unit; };
  std::vector<AxisPart> parts;
  for (int64_t index = 0; index < count; ++index) {
    const int64_t first = index * whole.outputs / count;
    const int64_t end = (index + 1) * whole.outputs / count;
    const auto input = greater<int64_t>(under(first) - margin, 0);
    Axis axis = whole;
    axis.start += whole.step * first - whole.unit * input;
    axis.inputs = static_cast<int>(lesser<int64_t>(under(end - 1) + margin + 1, whole.inputs) - input);
    axis.outputs = static_cast<int>(end - first);
    parts.push_back({static_cast<int>(input), static_cast<int>(first), axis});
  }
  return parts;
}

/// Whether `holds(part, plans)` for every part. Most problems are their only one.
template <class Holds>
bool holds_for_parts(const ResizeProblem& problem, Holds holds) {
  constexpr int64_t few_parts = 4;
  constexpr int64_t pixels_worth_a_launch = 1 << 20;
  const std::vector<ImagePlan> plans = plans_of(problem);
  const ImagePlan& whole = plans.front();
  if (whole.has_short_sides() || problem.fit || problem.in.ragged != nullptr || problem.out.ragged != nullptr)
    return holds(problem, plans);
  const std::vector<AxisPart> across = parts_of(whole.x);
  const std::vector<AxisPart> down = parts_of(whole.y);
  const int64_t pixels = greater(problem.in.pixels, problem.out.pixels);
  if (std::ssize(across) * std::ssize(down) > greater(few_parts, pixels / pixels_worth_a_launch))
    return holds(problem, plans);
  for (const AxisPart& y : down) {
    for (const AxisPart& x : across) {
      ResizeProblem part = problem;
      part.in = cropped(problem.in, x.first_input, y.first_input, x.axis.inputs, y.axis.inputs);
      part.out = cropped(problem.out, x.first_output, y.first_output, x.axis.outputs, y.axis.outputs);
      ImagePlan plan = whole;
      plan.picture = part.picture(0), plan.x = x.axis, plan.y = y.axis;
      if (!holds(part, std::vector{plan})) return false;
    }
  }
  return true;
}

template <void (*run)(const ResizeProblem&, const std::vector<ImagePlan>&, Context&)>
void run_parts(const ResizeProblem& problem, Context& context) {
  holds_for_parts(problem, [&](const ResizeProblem& part, const std::vector<ImagePlan>& plans) {
    run(part, plans, context);
    return true;
  });
}

}  // namespace pixelproof
