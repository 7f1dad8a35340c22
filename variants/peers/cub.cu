// CUB's histogram and its sum. Sizing their scratch, and widening the counts, are not timed.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#include <pixelproof/histogram.hpp>
#include <pixelproof/measure.hpp>

#include "ops/timed_part.hpp"
#include "variants/common/groups.cuh"

namespace pixelproof::cub_peers {
namespace {

constexpr int levels = 256;

/// With a note, it is only timed.
VariantInfo peer(std::string name, std::string idea, std::string inputs, const std::string& note = "") {
  return {.name = std::move(name),
          .idea = std::move(idea),
          .inputs = std::move(inputs),
          .role = Role::peer,
          .library = "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) +
                     "." + std::to_string(CUB_SUBMINOR_VERSION),
          .note = note,
          .timed_only = !note.empty()};
}

bool takes_bytes(const HistogramProblem& problem) {
  const Batch& in = problem.in;
  return in.type == Type::u8 && in.channels == 1 && in.ragged == nullptr && in.first.row_pitch > 0 &&
         in.first.row_pitch * in.tallest * in.images <= INT32_MAX && problem.bins == levels &&
         problem.low == 0 && problem.high == levels;
}

__global__ void widen(const int* counts, HistogramProblem problem) {
  problem.counts_of(static_cast<int>(blockIdx.x), 0)[threadIdx.x] = counts[blockIdx.x * levels + threadIdx.x];
}

void count_bytes(const HistogramProblem& given, Context& context) {
  HistogramProblem problem = given;
  join_rows(problem.in);
  int* counts = context.scratch<int>(problem.in.images * levels);
  void* scratch = nullptr;
  std::size_t bytes = 0;
  const auto count = [&](int image) {
    const Plane in = problem.in.host_plane(image);
    check_cuda(cub::DeviceHistogram::HistogramEven(scratch, bytes, in.row<const uint8_t>(0),
                                                   counts + image * levels, levels + 1, 0, levels, in.width,
                                                   in.height, in.pitch, context.stream().handle),
               "run CUB's histogram");
  };
  count(0);
  scratch = context.scratch<std::byte>(bytes);
  timed_part([&] {
    for (int image = 0; image < problem.in.images; ++image) count(image);
  });
  launch(context, {static_cast<unsigned>(problem.in.images), levels}, widen, counts, problem);
}

const Registration histogram_even(Variant<HistogramProblem>{
    .info =
        [] {
          VariantInfo info = peer("cub-histogram", "DeviceHistogram::HistogramEven, with 32-bit counts.",
                                  "tensors of u8x1, in 256 bins over 0,256");
          info.aim = {{"bins", ""}, {"range", "0,256"}};
          return info;
        }(),
    .accepts = takes_bytes,
    .run = count_bytes});

const Registration histogram_tall(Variant<HistogramProblem>{
    .info = peer("cub-histogram-tall", "The same, with the batch as one tall image.",
                 "packed batches of those",
                 "we pass the batch as one tall image, which is fastest, but gives one histogram for all"),
    .accepts =
        [](const HistogramProblem& problem) {
          return takes_bytes(problem) && problem.in.images > 1 && is_flat(problem.in);
        },
    .run =
        [](const HistogramProblem& given, Context& context) {
          HistogramProblem problem = given;
          problem.in.tallest = problem.in.first.height *= std::exchange(problem.in.images, 1);
          count_bytes(problem, context);
        }});

const Registration sum(Variant<MeasureProblem>{
    .info = peer("cub-sum", "DeviceReduce::Sum.", "one packed image of f32x1, with no labels",
                 "the sum alone, in f32"),
    .accepts =
        [](const MeasureProblem& problem) {
          const Batch& in = problem.in;
          return in.type == Type::f32 && in.images * in.channels == 1 && is_flat(in) && !problem.has_labels &&
                 !problem.variance;
        },
    .run =
        [](const MeasureProblem& problem, Context& context) {
          auto* total = context.scratch<float>(1);
          void* scratch = nullptr;
          std::size_t bytes = 0;
          const auto add = [&] {
            check_cuda(
                cub::DeviceReduce::Sum(scratch, bytes, problem.in.host_plane(0).row<const float>(0), total,
                                       static_cast<int>(problem.in.pixels), context.stream().handle),
                "run CUB's sum");
          };
          add();
          scratch = context.scratch<std::byte>(bytes);
          timed_part(add);
        }});

}  // namespace
}  // namespace pixelproof::cub_peers
