// The engine's calls for host code: launches, memory and waiting.
#include <cstring>
#include <utility>

#include "runtime/sim/machine.hpp"

namespace pixelproof::sim {
namespace {

thread_local Status last_status = Status::success;
thread_local std::string fault_message;

bool within_limits(const Kernel& kernel) {
  const auto within = [](dim3 size, dim3 most) {
    return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= most.x && size.y <= most.y &&
           size.z <= most.z;
  };
  return within(kernel.grid, {0x7fffffff, 65535, 65535}) && within(kernel.block, {1024, 1024, 64}) &&
         kernel.block.x * kernel.block.y * kernel.block.z <= 1024 && kernel.shared_bytes <= most_shared_bytes;
}

}  // namespace

void enqueue(Kernel kernel, CUstream_st* stream) {
  if (within_limits(kernel)) {
    Machine::lock()->enqueue(std::move(kernel), stream);
  } else {
    last_status = Status::invalid_configuration;
  }
}

Status take_last_status() { return std::exchange(last_status, Status::success); }

Status peek_last_status() { return last_status; }

Status allocate(void** memory, std::size_t bytes) {
  *memory = Machine::lock()->allocate(bytes);
  return *memory != nullptr ? Status::success : Status::out_of_memory;
}

Status release(void* memory, CUstream_st* stream) {
  const auto machine = Machine::lock();
  machine->enqueue([&global = machine->memory(), memory] { global.release(memory); }, stream);
  return Status::success;
}

Status copy(void* to, const void* from, std::size_t bytes, CUstream_st* stream) {
  if (bytes == 0) return Status::success;
  {
    const auto machine = Machine::lock();
    const GlobalMemory& global = machine->memory();
    const bool to_device = global.is_allocated(to, 1);
    const bool from_device = global.is_allocated(from, 1);
    if (to_device != global.is_allocated(to, bytes) || from_device != global.is_allocated(from, bytes)) {
      return Status::invalid_value;
    }
    if (from_device) {
      machine->enqueue([=] { std::memmove(to, from, bytes); }, stream);
    } else {
      const auto* first = static_cast<const std::byte*>(from);
      machine->enqueue(
          [=, staged = std::vector(first, first + bytes)] { std::memcpy(to, staged.data(), bytes); }, stream);
    }
    if (to_device) return Status::success;
  }
  return synchronize();  // As with CUDA, a copy to pageable memory has finished when it returns.
}

Status fill(void* memory, int byte, std::size_t bytes, CUstream_st* stream) {
  if (bytes == 0) return Status::success;
  const auto machine = Machine::lock();
  if (!machine->memory().is_allocated(memory, bytes)) return Status::invalid_value;
  machine->enqueue([=] { std::memset(memory, byte, bytes); }, stream);
  return Status::success;
}

Status synchronize() {
  const std::optional<Fault> fault = Machine::lock()->drain();
  if (!fault) return Status::success;
  fault_message = fault->message;
  return fault->status;
}

const char* last_fault() { return fault_message.c_str(); }

}  // namespace pixelproof::sim
