#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/sim/tracer.hpp"

namespace pixelproof::sim {

/// The simulated device: streams are queues, which run, interleaved by the seed, when the host waits.
class Machine {
 public:
  /// The process's one machine, locked while the result lives.
  class Locked {
   public:
    explicit Locked(Machine& machine) : machine_(machine), lock_(machine.mutex_) {}
    Machine* operator->() const { return &machine_; }

   private:
    Machine& machine_;
    std::scoped_lock<std::mutex> lock_;
  };
  static Locked lock();

  /// A kernel, or a copy, fill or release, which takes no time.
  using Work = std::variant<Kernel, std::function<void()>>;

  void set_conditions(const Conditions& conditions);

  [[nodiscard]] Trace trace() const { return tracer_ ? tracer_->trace() : Trace{}; }
  /// Null when the host has too little memory.
  void* allocate(std::size_t bytes);
  [[nodiscard]] GlobalMemory& memory() { return memory_; }
  void enqueue(Work work, CUstream_st* stream);
  /// Runs every queue to its end. A fault drops the kernels that remain, and is returned.
  std::optional<Fault> drain();

 private:
  struct Queue {
    CUstream_st* stream;
    std::deque<Work> waiting;
    std::unique_ptr<Grid> grid;  ///< The kernel that is running.
    std::uint64_t blocks = 0, started = 0;
    bool last_block_first = false;
    std::vector<std::unique_ptr<Block>> live;
  };

  void start(Queue& queue, Kernel kernel);
  std::optional<Fault> advance(Queue& queue);

  std::mutex mutex_;
  GlobalMemory memory_;
  Random random_{0};
  std::optional<Tracer> tracer_;
  std::uint64_t launches_ = 0;
  unsigned char poison_ = Conditions{}.poison;
  std::list<Queue> queues_;  ///< In order of first use, since addresses differ between runs.
};

}  // namespace pixelproof::sim
