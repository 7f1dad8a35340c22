// How many thread instructions a second the simulator runs, with its checks, on one core.
#include <algorithm>

#include <benchmark/benchmark.h>

#include "bench/workload.hpp"
#include "harness/stage.hpp"
#include "runtime/device.hpp"

namespace pixelproof {
namespace {

void simulate(benchmark::State& state, const std::string& op, const std::string& workload,
              const std::string& variant) {
  const std::vector<Workload> all = workloads_of(op, Suite::full);
  const Case test = std::ranges::find(all, workload, &Workload::name)->make();
  Stage stage(test, Backend::sim, 0);
  stage.run({.variant = variant});  // Decodes the kernels.
  device(Backend::sim).set_conditions(std::nullopt);
  while (state.KeepRunning()) {
    stage.run({.variant = variant});
    synchronize(Backend::sim);
  }
  state.counters["instructions"] = {static_cast<double>(device(Backend::sim).trace().thread_instructions),
                                    benchmark::Counter::kIsRate};
}

}  // namespace
}  // namespace pixelproof

int main(int count, char** arguments) {
  for (const auto& [op, workload, variant] :
       std::vector<std::array<std::string, 3>>{{"blur", "blur-u8x1-k5-1080p", "naive"},
                                               {"blur", "blur-u8x1-k5-1080p", "tiled"},
                                               {"filter", "filter-sharpen5-1080p", "tensor-integer"},
                                               {"label", "label-c4-g4-d50-1080p", "run-union-find"}}) {
    benchmark::RegisterBenchmark((workload + "/").append(variant).c_str(), pixelproof::simulate, op, workload,
                                 variant)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
