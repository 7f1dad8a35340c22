#include "runtime/sim/fiber.hpp"

#include <new>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

namespace pixelproof::sim {
namespace {

namespace context = boost::context::detail;

/// Mapping a stack costs far more than running a thread, so stacks are kept. The machine's lock guards them.
std::vector<std::byte*>& spare_stacks() {
  static auto* stacks = new std::vector<std::byte*>;
  return *stacks;
}

std::byte* take_stack(std::size_t bytes) {
  if (!spare_stacks().empty()) {
    std::byte* stack = spare_stacks().back();
    spare_stacks().pop_back();
    return stack;
  }
  const auto guard = static_cast<std::size_t>(getpagesize());
  void* mapping = mmap(nullptr, guard + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED || mprotect(mapping, guard, PROT_NONE) != 0) throw std::bad_alloc();
  return static_cast<std::byte*>(mapping) + guard;
}

}  // namespace

void Fiber::resume(Body body, void* argument) {
  if (stack_ == nullptr) {
    stack_ = take_stack(stack_bytes);
    body_ = body;
    argument_ = argument;
    // Stacks that all began at the same page offset would fight over a few cache sets.
    const std::size_t size = stack_bytes - reinterpret_cast<std::uintptr_t>(stack_) / 4096 % 61 * 64;
    other_side_ = context::make_fcontext(stack_ + size, size, enter);
  }
  other_side_ = context::jump_fcontext(other_side_, this).fctx;
  if (finished_) release_stack();
}

void Fiber::suspend() { other_side_ = context::jump_fcontext(other_side_, nullptr).fctx; }

void Fiber::enter(context::transfer_t from) {
  auto& self = *static_cast<Fiber*>(from.data);
  self.other_side_ = from.fctx;
  self.body_(self.argument_);
  self.finished_ = true;
  self.suspend();
}

void Fiber::release_stack() {
  if (stack_ != nullptr) spare_stacks().push_back(stack_);
  stack_ = nullptr;
}

}  // namespace pixelproof::sim
