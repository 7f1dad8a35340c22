#include "bench/prepared.hpp"

#include <algorithm>

namespace pixelproof {
namespace {

std::int64_t rows_in(const Case& test) {
  std::int64_t rows = 0;
  for (const Item& item : test.items) rows += item.inputs.front().height;
  return rows;
}

/// The first images, or the top of the first. Rows keep their length, and so the same variants take them.
Case first_rows(const Case& test, std::int64_t rows, const Demands& demands) {
  constexpr std::int64_t step = 6;  // A frame of YUV stays one.
  Case part{test.op, test.flags, {}, test.placement};
  const std::int64_t height = test.first_input().height;
  if (rows >= height) {
    part.items.assign(test.items.begin(), test.items.begin() + rows / height);
    return part;
  }
  const std::int64_t kept = std::min((rows / step + 1) * step, height);
  Item& item = part.items.emplace_back();
  for (const Image& input : test.items.front().inputs)
    item.inputs.push_back(input.cropped({0, 0, input.width, kept}));
  if (demands.keep_rows != nullptr)
    demands.keep_rows(part, static_cast<double>(kept) / static_cast<double>(height));
  return part;
}

}  // namespace

Prepared::Prepared(const Workload& workload) : test(workload.make()) {
  if (!workload.drawn) return;
  const Demands& demands = workload.drawn->demands;
  expected.emplace(test, demands.taps);
  std::int64_t larger = rows_in(test);
  for (const int divisor : {32, 1024}) {
    Case probe = first_rows(test, rows_in(test) / divisor, demands);
    if (2 * rows_in(probe) > larger) break;
    larger = rows_in(probe);
    probes.insert(probes.begin(), std::move(probe));
  }
}

}  // namespace pixelproof
