#include "runtime/sim/block.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <span>

#include "runtime/sim/collectives.hpp"
#include "runtime/sim/tracer.hpp"

namespace pixelproof::sim {

constinit thread_local Thread* running_thread = nullptr;

namespace {

constexpr unsigned lanes = 32;

std::string text(uint3 index) {
  return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ", " + std::to_string(index.z) +
         ")";
}

const char* verb(Access kind) {
  return kind == Access::read ? "reads " : kind == Access::write ? "writes " : "atomically updates ";
}

}  // namespace

Block::Block(const Grid& grid, uint3 index)
    : grid_(grid),
      index_(index),
      threads_(std::size_t{grid.kernel.block.x} * grid.kernel.block.y * grid.kernel.block.z),
      warps_((threads_.size() + lanes - 1) / lanes),
      alive_(threads_.size()),
      static_shared_(grid.module.shared, grid.poison),
      dynamic_shared_(grid.kernel.shared_bytes / sizeof(uint4) + 1) {
  std::memset(dynamic_shared_.data(), grid.poison, grid.kernel.shared_bytes);
  const dim3 size = grid.kernel.block;
  for (unsigned rank = 0; rank < threads_.size(); ++rank) {
    Thread& thread = threads_[rank];
    thread.block = this;
    thread.rank = rank;
    thread.index = {rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
    warps_[rank / lanes].alive |= 1U << rank % lanes;
    runnable_.push_back(&thread);
  }
}

void Block::run(std::uint64_t switches) {
  const auto body = [](void* erased) {
    const Kernel& kernel = static_cast<Block*>(erased)->grid_.kernel;
    kernel.run_thread(kernel.arguments.get());
  };
  static_shared_.swap_in();
  for (; switches > 0 && !finished() && !fault_; --switches) {
    if (runnable_.empty()) return report_deadlock();
    std::swap(runnable_[grid_.random->below(runnable_.size())], runnable_.back());
    Thread& thread = *runnable_.back();
    runnable_.pop_back();
    accesses_until_switch_ = 1 + grid_.random->below(std::uint64_t{2} * grid_.accesses_per_switch);
    running_thread = &thread;
    thread.fiber.resume(body, this);
    running_thread = nullptr;
    if (thread.fiber.finished()) retire(thread);
  }
  static_shared_.swap_out();
}

void Block::access(Thread& thread, Access kind, const void* address, std::size_t bytes, const void* code) {
  if (thread.fiber.owns(address, bytes)) return;
  if (Range(grid_.kernel.arguments.get(), grid_.kernel.argument_bytes).holds(address, bytes)) return;

  const Range dynamic(dynamic_shared_.data(), grid_.kernel.shared_bytes);
  if (grid_.module.shared.holds(address, bytes)) {
    static_shared_.touch(address, bytes);
  } else if (!dynamic.holds(address, bytes) && !grid_.module.image.holds(address, bytes) &&
             !grid_.memory->is_open(address, bytes)) {
    const bool just_past_shared = Range(dynamic_shared_.data(), dynamic.bytes + 1024).holds(address, 1) &&
                                  !grid_.memory->is_allocated(address, 1) && dynamic.bytes > 0;
    fail(thread, Status::illegal_address,
         verb(kind) + std::to_string(bytes) + " bytes " +
             (just_past_shared ? "past its dynamic shared memory" : grid_.memory->describe(address)));
  }
  if (--accesses_until_switch_ == 0) yield(thread);
  if (grid_.tracer == nullptr) return;
  const bool is_shared = grid_.module.shared.holds(address, bytes) || dynamic.holds(address, bytes);
  const std::uint64_t owner = is_shared ? fold(fold(fold(grid_.launch, index_.x), index_.y), index_.z) : 0;
  grid_.tracer->record({kind, code, grid_.stream, grid_.launch, index_, thread.rank, barriers_passed_,
                        warps_[thread.rank / lanes].meetings_held},
                       owner, address, bytes);
}

void Block::yield(Thread& thread) {
  runnable_.push_back(&thread);
  thread.fiber.suspend();
}

BarrierVotes Block::barrier(Thread& thread, bool vote) {
  barrier_yes_ += vote ? 1 : 0;
  at_barrier_.push_back(&thread);
  release_barrier_if_full();
  thread.fiber.suspend();
  return {static_cast<unsigned>(thread.operand), static_cast<unsigned>(alive_)};
}

void Block::release_barrier_if_full() {
  if (at_barrier_.size() != alive_) return;
  for (Thread* waiting : at_barrier_) {
    waiting->operand = barrier_yes_;
    runnable_.push_back(waiting);
  }
  at_barrier_.clear();
  ++barriers_passed_;
  barrier_yes_ = 0;
}

std::int64_t Block::collective(Thread& thread, Collective kind, unsigned mask) {
  const unsigned own_bit = 1U << thread.rank % lanes;
  if ((mask & own_bit) == 0)
    fail(thread, Status::launch_failure, "calls a warp operation with a mask that leaves out its own lane");
  std::vector<Meeting>& meetings = warps_[thread.rank / lanes].meetings;
  auto meeting = meetings.begin();
  while (meeting != meetings.end() && (meeting->kind != kind || meeting->mask != mask)) ++meeting;
  if (meeting == meetings.end()) meeting = meetings.insert(meeting, {kind, mask, 0});
  meeting->arrived |= own_bit;
  release_full_meetings(thread.rank / lanes);
  thread.fiber.suspend();
  return thread.operand;
}

void Block::release_full_meetings(unsigned warp) {
  Thread* first = &threads_[std::size_t{warp} * lanes];
  std::erase_if(warps_[warp].meetings, [&](const Meeting& meeting) {
    // As on the GPU, lanes that have exited are not waited for.
    if (meeting.arrived != (meeting.mask & warps_[warp].alive)) return false;
    ++warps_[warp].meetings_held;
    combine(meeting.kind, meeting.arrived, first, grid_.poison);
    for (unsigned rest = meeting.arrived; rest != 0; rest &= rest - 1) {
      runnable_.push_back(first + std::countr_zero(rest));
    }
    return true;
  });
}

void Block::retire(const Thread& thread) {
  --alive_;
  warps_[thread.rank / lanes].alive &= ~(1U << thread.rank % lanes);
  release_full_meetings(thread.rank / lanes);
  release_barrier_if_full();
}

void Block::fail(Thread& thread, Status status, const std::string& what) {
  running_thread = nullptr;
  fault_ = Fault{status, "thread " + text(thread.index) + " of block " + text(index_) + " " + what};
  thread.fiber.suspend();
  std::abort();  // A faulted block is never resumed.
}

void Block::report_deadlock() {
  fault_ = Fault{Status::launch_failure,
                 "deadlock in block " + text(index_) + ": " + std::to_string(at_barrier_.size()) +
                     " threads wait at a barrier, and " + std::to_string(alive_ - at_barrier_.size()) +
                     " at warp operations that other lanes of their masks never reach"};
}

}  // namespace pixelproof::sim
