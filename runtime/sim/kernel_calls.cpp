// The engine's calls for kernel code.
#include "runtime/sim/collectives.hpp"

namespace pixelproof::sim {
namespace {

Block& block() { return *running_thread->block; }
uint3 to_uint3(dim3 size) { return {size.x, size.y, size.z}; }

}  // namespace

uint3 thread_index() { return running_thread->index; }
uint3 block_index() { return block().index(); }
uint3 block_size() { return to_uint3(block().grid().kernel.block); }
uint3 grid_size() { return to_uint3(block().grid().kernel.grid); }
unsigned lane() { return running_thread->rank % 32; }
void* dynamic_shared() { return block().dynamic_shared(); }

BarrierVotes barrier(bool vote) { return block().barrier(*running_thread, vote); }
void yield() { block().yield(*running_thread); }

std::int64_t collective(Collective kind, unsigned mask, std::int64_t value, unsigned source) {
  running_thread->operand = value;
  running_thread->source_lane = source;
  return block().collective(*running_thread, kind, mask);
}

int4 multiply_matrices(uint4 left, uint2 right, int4 sums, bool left_is_signed) {
  MatrixOperands operands{left, right, left_is_signed, {sums.x, sums.y, sums.z, sums.w}};
  collective(Collective::multiply, ~0U, reinterpret_cast<std::int64_t>(&operands));
  return {operands.sums[0], operands.sums[1], operands.sums[2], operands.sums[3]};
}

void before_atomic(const void* address, std::size_t bytes, const void* code) {
  block().access(*running_thread, Access::atomic, address, bytes, code);
}

}  // namespace pixelproof::sim
