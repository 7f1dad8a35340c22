#include "variants/resize/weight_table.cuh"

namespace pixelproof {
namespace weight_table_resize {
namespace {

constexpr int threads = 64;

__global__ void tabulate_axes(const __grid_constant__ Resizing resizing, Varying<WeightTables> tables,
                              unsigned blocks_each) {
  const auto image = static_cast<int>(blockIdx.x / blocks_each);
  const ImagePlan& plan = resizing.plan(image);
  const WeightTables own = tables.of(image);
  for (int64_t output = blockIdx.x % blocks_each * threads + thread_rank();
       output < int64_t{plan.x.outputs} + plan.y.outputs; output += blocks_each * threads) {
    const bool is_across = output < plan.x.outputs;
    const AxisTable table = is_across ? own.x : own.y;
    const auto index = static_cast<int>(output - (is_across ? 0 : plan.x.outputs));
    table.entries[index] = tabulate<int64_t>(is_across ? plan.x : plan.y, index, [&](int tap, double weight) {
      table.weights_of(index)[tap] = weight;
    });
  }
}

int stride_of(const Axis& axis) { return static_cast<int>(lesser<int64_t>(axis.most_taps(), axis.inputs)); }

}  // namespace
}  // namespace weight_table_resize

Varying<WeightTables> tabulate_weights(const Resizing& resizing, const std::vector<ImagePlan>& plans,
                                       Context& context) {
  using namespace weight_table_resize;
  int64_t entries = 0;
  int64_t weights = 0;
  for (const ImagePlan& plan : plans) {
    for (const Axis& axis : {plan.x, plan.y})
      entries += axis.outputs, weights += int64_t{axis.outputs} * stride_of(axis);
  }
  AxisTable next{context.scratch<TableEntry>(entries), context.scratch<double>(weights), 0};
  const auto take = [&](const Axis& axis) {
    const AxisTable taken{next.entries, next.weights, stride_of(axis)};
    next = {taken.entries + axis.outputs, taken.weights + int64_t{axis.outputs} * taken.stride, 0};
    return taken;
  };
  std::vector<WeightTables> each;
  each.reserve(plans.size());
  for (const ImagePlan& plan : plans) each.push_back({take(plan.x), take(plan.y)});
  const Varying<WeightTables> tables = for_kernels(each, context);
  const auto blocks_each =
      static_cast<unsigned>(lesser<int64_t>(ceil_div<int64_t>(entries, plans.size() * threads), 1024));
  launch(context, {blocks_each * static_cast<unsigned>(plans.size()), threads}, tabulate_axes, resizing,
         tables, blocks_each);
  return tables;
}

}  // namespace pixelproof
