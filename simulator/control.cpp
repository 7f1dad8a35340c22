#include "runtime/simulator_control.hpp"
#include "simulator/api/call.hpp"

namespace pixelproof::sim::control {

void start_run(const Schedule& schedule) {
  const std::scoped_lock lock(runtime_lock());
  Machine& device = machine();
  device.is_standalone = false;
  call("the end of a run", [&] { device.queues.wait_for_all(); });
  device.fault = last_error() = cudaSuccess;
  device.schedule = schedule;
  device.random = Random(schedule.seed.value_or(0));
  device.nanoseconds = 0;
  device.statistics = {};
  device.atomics_by_address.reset();
  device.contests.clear();
  device.unwritten_read_by.clear();
  take_findings();
}

void run_queued() {
  call("queued work", [] { machine().queues.run_all(); });
}

std::vector<Finding> take_findings() {
  const std::scoped_lock lock(runtime_lock());
  machine().reported_sites.clear();
  machine().history.forget_reports();
  return std::exchange(machine().findings, {});
}

int take_fault() {
  const std::scoped_lock lock(runtime_lock());
  return std::exchange(machine().fault, 0);
}

void fence(const void* begin, std::size_t bytes, const std::string& label) {
  const std::scoped_lock lock(runtime_lock());
  const auto address = std::bit_cast<u64>(begin);
  if (const std::shared_ptr<Region> region = machine().memory.holding(address, bytes)) {
    region->open_begin = address - region->base;
    region->open_end = region->open_begin + bytes;
    region->label = label;
  }
}

Statistics statistics() {
  const std::scoped_lock lock(runtime_lock());
  return machine().statistics;
}

std::vector<Contest> contests() {
  const std::scoped_lock lock(runtime_lock());
  return listed(machine().contests);
}

void count_atomics() {
  const std::scoped_lock lock(runtime_lock());
  machine().atomics_by_address.emplace();
}

}  // namespace pixelproof::sim::control
