// Like the layouts, it uses nothing of the variants that it judges.
#include <pixelproof/launch.cuh>
#include <pixelproof/variant.hpp>

#include "ops/sweep.hpp"

namespace pixelproof::comparison_sweeps {
namespace {

constexpr unsigned threads = 256;
constexpr int vector_size = sizeof(uint4);

__global__ void compare_bytes(SweepComparison problem) {
  const std::int64_t first = (std::int64_t{blockIdx.x} * threads + threadIdx.x) * vector_size;
  if (first >= problem.bytes) return;
  const uint4 right = *reinterpret_cast<const uint4*>(problem.right + first);
  const uint4 got = *reinterpret_cast<const uint4*>(problem.got + first);
  if (((right.x ^ got.x) | (right.y ^ got.y) | (right.z ^ got.z) | (right.w ^ got.w)) != 0) {
    std::int64_t wrong = first;
    while (problem.got[wrong] == problem.right[wrong]) ++wrong;
    atomicMin(problem.first_wrong, static_cast<unsigned long long>(wrong) << 8 | problem.got[wrong]);
  }
  *reinterpret_cast<uint4*>(problem.got + first) = {~right.x, ~right.y, ~right.z, ~right.w};
}

const Registration comparison(Variant<SweepComparison>{
    .info = {.name = "bytes"}, .run = [](const SweepComparison& problem, Context& context) {
      const auto vectors = static_cast<unsigned>(problem.bytes / vector_size);
      launch(context, {(vectors + threads - 1) / threads, threads}, compare_bytes, problem);
    }});

}  // namespace
}  // namespace pixelproof::comparison_sweeps
