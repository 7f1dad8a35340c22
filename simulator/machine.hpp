// The state that all kernels share. A process has one simulated device.
#pragma once

#include <functional>

#include "runtime/random.hpp"
#include "runtime/simulator_control.hpp"
#include "simulator/journal/journal.hpp"
#include "simulator/memory/address_space.hpp"
#include "simulator/memory/texture.hpp"
#include "simulator/races/history.hpp"
#include "simulator/schedule/queues.hpp"
#include "simulator/schedule/step.hpp"

namespace pixelproof::sim {

struct Machine {
  /// Findings that differ only in their threads are one.
  void report(Finding finding);
  /// Gives the origin of values that this lane is the first to find undefined. `how` is such as "reads ...".
  u32 new_origin(const Step& step, unsigned lane, const std::function<std::string()>& how);
  /// Says once that the site's bits may differ on a GPU.
  void report_inexact(const Site& site, Dim block, Dim thread);
  /// This lane has found `value` at a contested site.
  void contest(const Step& step, unsigned lane, u64 value);

  Schedule schedule{};
  Random random{0};
  AddressSpace memory;
  History history;
  Queues queues;
  std::unordered_map<u64, Texture> textures;  ///< And surfaces, by handle.

  u64 changes = 0;      ///< Grows whenever something happens that a waiting thread could be waiting for.
  u64 nanoseconds = 0;  ///< Made up, so that timed waits end.
  std::size_t heap_limit = 8 << 20, heap_used = 0;  ///< For `malloc` in a kernel.
  Statistics statistics;
  std::optional<std::unordered_map<u64, u64>> atomics_by_address;
  Contests contests;  ///< Kept while atomics are counted.

  /// No verifier has started a run: findings are printed, and a fault lasts, as on a GPU.
  bool is_standalone = true;
  std::optional<Journal> journal;  ///< Under `sanitize`. It takes the findings.
  bool runs_at_once = false;       ///< Work does not wait until the host asks for it.
  u64 callbacks = 0;               ///< How many have run.
  int fault = 0;
  std::pair<int, std::string> last_failure;  ///< A status, and its cause.
  std::vector<Finding> findings;
  std::set<u32> reported_sites;
  /// For each origin, who first met an undefined value there, and how.
  std::unordered_map<u32, std::pair<Actor, std::string>> unwritten_read_by;
};

[[gnu::visibility("hidden")]] extern Machine* const only_machine;

/// The caller holds the runtime's lock.
inline Machine& machine() { return *only_machine; }

/// The limits of an H100, but for shared memory, which is that of the architecture compiled for.
constexpr unsigned multiprocessors = 132;
constexpr unsigned most_block_threads = 1024;
constexpr std::size_t plain_shared_bytes = 48 << 10;

}  // namespace pixelproof::sim
