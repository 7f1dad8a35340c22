// The simulator as a back end.
#include "runtime/cuda_device.hpp"
#include "runtime/simulator_control.hpp"

namespace pixelproof {
namespace {

namespace control = sim::control;

class SimDevice final : public CudaDevice {
 public:
  SimDevice() { control::start_run({}); }

  std::string name() override { return "simulator"; }

  /// So few that small images take the paths that large ones take on a GPU.
  int multiprocessors() override { return 2; }

  /// A fault may have been given to a call whose status nobody looked at.
  void synchronize(CUstream_st* stream) override {
    const cudaError_t status = cudaStreamSynchronize(stream);
    const auto fault = static_cast<cudaError_t>(control::take_fault());
    check_cuda(fault != cudaSuccess ? fault : status, "finish the stream's work");
  }

  void set_conditions(std::optional<Conditions> conditions) override {
    control::start_run(conditions ? sim::Schedule{conditions->schedule_seed, conditions->poison,
                                                  conditions->is_interrupted, conditions->is_quiet}
                                  : sim::Schedule{});
    if (conditions && conditions->traced) control::count_atomics();
  }

  Trace trace() override {
    control::run_queued();
    const sim::Statistics statistics = control::statistics();
    return {control::take_findings(), statistics.thread_instructions, statistics.atomics_on_busiest_address,
            control::contests()};
  }

  // The seeded scheduler already delays and interleaves everything.
  void jostle(CUstream_st* /*stream*/, std::uint64_t /*seed*/) override {}

  void fence(const void* begin, std::size_t bytes, const std::string& label) override {
    control::fence(begin, bytes, label);
  }
};

}  // namespace
}  // namespace pixelproof

pixelproof::Device* pixelproof_open_device() {
  static auto* simulator = new pixelproof::SimDevice;
  return simulator;
}
