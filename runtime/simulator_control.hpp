// What a verifier asks of the simulator, beyond CUDA's own calls.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/findings.hpp"

namespace pixelproof::sim {

struct Schedule {
  /// Without one, warps keep together and take long turns, which is fastest.
  std::optional<std::uint64_t> seed{};
  unsigned char poison = 0xcd;
  bool (*is_interrupted)() = nullptr;  ///< Asked now and then. It ends the work as a fault does.
  bool is_quiet = false;               ///< Kernels print nothing.
};

struct Statistics {
  std::uint64_t thread_instructions = 0;
  std::uint64_t atomics_on_busiest_address = 0;  ///< Only after `count_atomics`.
};

namespace control {

/// Until this is called, findings are printed as they are made, and anything unsupported ends the process
/// with status 3. From then on they wait for `take_findings`.
void start_run(const Schedule& schedule);

/// Runs all queued work. The host learns nothing from that, so races with later work still show.
void run_queued();

/// One for each fault, however many threads met it.
std::vector<Finding> take_findings();

/// The status of a fault since the last call, or 0. Under a verifier, CUDA's calls give a fault only once.
int take_fault();

/// Makes it a fault for kernels to touch the rest of this range's allocation.
void fence(const void* begin, std::size_t bytes, const std::string& label);

/// Since the run started.
Statistics statistics();
/// Only after `count_atomics`.
std::vector<Contest> contests();
void count_atomics();

}  // namespace control
}  // namespace pixelproof::sim
