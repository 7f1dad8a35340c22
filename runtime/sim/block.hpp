#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simulator/engine.hpp>

#include "runtime/random.hpp"
#include "runtime/sim/fiber.hpp"
#include "runtime/sim/memory.hpp"
#include "runtime/sim/static_shared.hpp"

namespace pixelproof::sim {

class Block;
class Tracer;

struct Thread {
  Fiber fiber;
  Block* block = nullptr;
  uint3 index{};
  unsigned rank = 0;         ///< The index in the block, x first.
  std::int64_t operand = 0;  ///< What it brings to a warp operation, and then what it takes away.
  unsigned source_lane = 0;
};

/// The CUDA thread that this host thread is running; null in host code, which is instrumented too.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread* running_thread;

/// What the blocks of one launch have in common.
struct Grid {
  Kernel kernel;
  ModuleMemory module;
  GlobalMemory* memory;
  Random* random;
  unsigned char poison;
  unsigned accesses_per_switch;  ///< On average.
  Tracer* tracer;
  const void* stream;
  std::uint64_t launch;
};

struct Fault {
  Status status;
  std::string message;
};

enum class Access { read, write, atomic };

/// One live block: its threads, and the seeded choice of which runs next.
class Block {
 public:
  Block(const Grid& grid, uint3 index);

  /// Runs until the block ends, faults, or has switched thread `switches` times.
  void run(std::uint64_t switches);
  [[nodiscard]] bool finished() const { return alive_ == 0; }
  [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] uint3 index() const { return index_; }
  [[nodiscard]] void* dynamic_shared() { return dynamic_shared_.data(); }

  // The rest is called by the running thread.
  void access(Thread& thread, Access kind, const void* address, std::size_t bytes, const void* code);
  BarrierVotes barrier(Thread& thread, bool vote);
  std::int64_t collective(Thread& thread, Collective kind, unsigned mask);
  void yield(Thread& thread);
  [[noreturn]] void fail(Thread& thread, Status status, const std::string& what);

 private:
  /// Lanes that wait for the rest of `mask` to reach the same warp operation.
  struct Meeting {
    Collective kind;
    unsigned mask, arrived;
  };
  struct Warp {
    unsigned alive = 0, meetings_held = 0;
    std::vector<Meeting> meetings;
  };

  void retire(const Thread& thread);
  void release_barrier_if_full();
  void release_full_meetings(unsigned warp);
  void report_deadlock();

  const Grid& grid_;
  uint3 index_;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  std::vector<Thread*> runnable_, at_barrier_;
  std::size_t alive_;
  unsigned barrier_yes_ = 0, barriers_passed_ = 0;
  std::uint64_t accesses_until_switch_ = 0;
  StaticShared static_shared_;
  std::vector<uint4> dynamic_shared_;
  std::optional<Fault> fault_;
};

}  // namespace pixelproof::sim
