// What instrumented kernel code calls in the simulator's library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <simulator/vector_types.hpp>

struct CUstream_st;

#pragma GCC visibility push(default)
namespace pixelproof::sim {

// `const` holds within one fiber, and lets the compiler read each once.
[[gnu::const]] uint3 thread_index();
[[gnu::const]] uint3 block_index();
[[gnu::const]] uint3 block_size();
[[gnu::const]] uint3 grid_size();
[[gnu::const]] unsigned lane();
[[gnu::const]] void* dynamic_shared();

struct BarrierVotes {
  unsigned yes, all;
};
BarrierVotes barrier(bool vote);

enum class Collective {
  synchronize,
  shuffle,
  ballot,
  match,
  add,
  minimum,
  maximum,
  bit_and,
  bit_or,
  bit_xor,
  multiply
};
/// Waits for the lanes of `mask` to make the same call. `source` is the lane that a shuffle reads.
std::int64_t collective(Collective kind, unsigned mask, std::int64_t value, unsigned source = 0);

/// The warp-wide matrix product that runtime/tensor_cores.cuh describes.
int4 multiply_matrices(uint4 left, uint2 right, int4 sums, bool left_is_signed);

/// Checks the address and may switch thread. The caller then updates it with no switch between.
void before_atomic(const void* address, std::size_t bytes, const void* code);
void yield();

struct Kernel {
  dim3 grid, block;
  std::size_t shared_bytes;
  std::shared_ptr<const void> arguments;
  std::size_t argument_bytes;
  void (*run_thread)(const void* arguments);
  /// An address in the thread-local segment of the kernel's module.
  const void* (*locate_shared)();
};

enum class Status {
  success,
  invalid_value,
  out_of_memory,
  invalid_configuration,
  launch_failure,
  no_image,
  illegal_address,
  misaligned_address
};

void enqueue(Kernel kernel, CUstream_st* stream);
Status take_last_status();
Status peek_last_status();
Status allocate(void** memory, std::size_t bytes);
Status release(void* memory, CUstream_st* stream);
Status copy(void* to, const void* from, std::size_t bytes, CUstream_st* stream);
Status fill(void* memory, int byte, std::size_t bytes, CUstream_st* stream);
/// Runs all queued work. After a fault, `last_fault` describes it.
Status synchronize();
const char* last_fault();

/// Runs what `queue` queues with nothing else in flight.
template <class Queue>
Status alone(Queue queue) {
  Status status = synchronize();
  if (status == Status::success) status = queue();
  return status == Status::success ? synchronize() : status;
}

constexpr int most_shared_bytes = 163 * 1024;  // The limit of sm_80, the oldest default architecture.
constexpr int multiprocessors = 2;

}  // namespace pixelproof::sim
#pragma GCC visibility pop
