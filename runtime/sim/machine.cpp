#include "runtime/sim/machine.hpp"

#include <algorithm>
#include <array>

namespace pixelproof::sim {
namespace {

constexpr std::size_t live_blocks = 4;
constexpr std::uint64_t switches_per_turn = 256;  // On average, before another block gets a turn.
// Frequent switches find narrow races; rare ones let a thread run far ahead of its neighbours.
constexpr std::array<unsigned, 4> switch_rates{2, 8, 64, 1024};

}  // namespace

Machine::Locked Machine::lock() {
  static auto* machine = new Machine;  // Never destroyed: static buffers may be released after it would be.
  return Locked(*machine);
}

void Machine::set_conditions(const Conditions& conditions) {
  random_ = Random(conditions.schedule_seed);
  poison_ = conditions.poison;
  tracer_ = conditions.traced ? std::optional(Tracer()) : std::nullopt;
}

void* Machine::allocate(std::size_t bytes) {
  void* memory = memory_.allocate(bytes, poison_);
  if (tracer_) tracer_->forget(memory, bytes);
  return memory;
}

void Machine::enqueue(Work work, CUstream_st* stream) {
  auto queue = std::ranges::find(queues_, stream, &Queue::stream);
  Queue& chosen = queue != queues_.end() ? *queue : queues_.emplace_back();
  chosen.stream = stream;
  chosen.waiting.push_back(std::move(work));
}

void Machine::start(Queue& queue, Kernel kernel) {
  queue.blocks = std::uint64_t{kernel.grid.x} * kernel.grid.y * kernel.grid.z;
  queue.started = 0;
  queue.last_block_first = random_.below(4) == 0;  // CUDA promises no order.
  const ModuleMemory module = ModuleMemory::around(kernel.locate_shared());
  const unsigned rate = switch_rates[random_.below(switch_rates.size())];
  queue.grid = std::make_unique<Grid>(Grid{std::move(kernel), module, &memory_, &random_, poison_, rate,
                                           tracer_ ? &*tracer_ : nullptr, queue.stream, ++launches_});
}

std::optional<Fault> Machine::advance(Queue& queue) {
  while (queue.live.size() < live_blocks && queue.started < queue.blocks) {
    const std::uint64_t rank = queue.last_block_first ? queue.blocks - 1 - queue.started : queue.started;
    ++queue.started;
    const dim3 size = queue.grid->kernel.grid;
    const uint3 index{static_cast<unsigned>(rank % size.x), static_cast<unsigned>(rank / size.x % size.y),
                      static_cast<unsigned>(rank / size.x / size.y)};
    queue.live.push_back(std::make_unique<Block>(*queue.grid, index));
  }
  const auto block = queue.live.begin() + static_cast<std::ptrdiff_t>(random_.below(queue.live.size()));
  (*block)->run(1 + random_.below(2 * switches_per_turn));
  std::optional<Fault> fault = (*block)->fault();
  if ((*block)->finished()) queue.live.erase(block);
  if (queue.live.empty() && queue.started == queue.blocks) queue.grid.reset();
  return fault;
}

std::optional<Fault> Machine::drain() {
  std::optional<Fault> fault;
  while (!queues_.empty()) {
    // Copies alone draw no random number, so a kernel's schedule does not depend on what was copied before
    // it.
    const std::uint64_t turn = queues_.size() == 1 ? 0 : random_.below(queues_.size());
    const auto place = std::next(queues_.begin(), static_cast<std::ptrdiff_t>(turn));
    Queue& queue = *place;
    if (queue.grid && !fault) {
      fault = advance(queue);
    } else if (queue.waiting.empty()) {
      queues_.erase(place);
    } else {
      Work work = std::move(queue.waiting.front());
      queue.waiting.pop_front();
      if (auto* action = std::get_if<std::function<void()>>(&work)) {
        (*action)();
      } else if (!fault) {
        start(queue, std::get<Kernel>(std::move(work)));
      }
    }
  }
  return fault;
}

}  // namespace pixelproof::sim
