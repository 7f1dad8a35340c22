#include <numeric>

#include <fmt/format.h>

#include "bench/workload.hpp"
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
  all.push_back(filter(parse_weights("-1 0 1\n-2 0 2\n-1 0 1"))
                    .with({{"to", "s16"}})
                    .named("filter-sobel-to-s16", Suite::full));
  // Half of all results lie within 2^-50 of a tie, where neither an f32 nor a double settles them.
  RandomWorkload ties = filter(parse_weights("0 0 0\n0.5 1e-18 0\n0 0 0"));
  ties.images = 1;
  all.push_back(ties.named("filter-float3-ties", Suite::full));
  return all;
}

const bool registered = register_workloads(filter_workloads()) &&
                        register_workloads(filter(sharpen()).neighbours("filter-sharpen5"));

}  // namespace
}  // namespace pixelproof::filter_op
