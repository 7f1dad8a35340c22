// Only `bench` on a GPU would otherwise make the named workloads.
#include <set>

#include <gtest/gtest.h>

#include "bench/workload.hpp"
#include "ops/operator.hpp"

namespace pixelproof {
namespace {

TEST(Workloads, EachOfTheFullSuiteCanBeMadeAndItsOperatorGivesItAShape) {
  for (const Operator* op : operators()) {
    const std::vector<Workload> workloads = workloads_of(op->name, Suite::full);
    EXPECT_FALSE(workloads.empty()) << op->name;
    for (const Workload& workload : workloads)
      EXPECT_NO_THROW(std::ignore = workload.make().output_shape()) << workload.name;
  }
}

TEST(Workloads, ManyRaggedImagesDifferInWidthAndKeepTheirPixels) {
  RandomWorkload plan{.op = "convert", .width = 1280, .height = 1, .images = 64};
  plan.placement.inputs.ragged = true;
  std::set<std::int64_t> widths;
  std::int64_t pixels = 0;
  for (const Item& item : plan.named("ragged", Suite::full).make().items) {
    widths.insert(item.inputs.front().width);
    pixels += item.inputs.front().width;
  }
  EXPECT_EQ(widths.size(), 64U);
  EXPECT_GE(*widths.begin(), 640);
  EXPECT_EQ(pixels, 64 * 1280);
}

}  // namespace
}  // namespace pixelproof
