#pragma once

#include <cstddef>

#include <boost/context/detail/fcontext.hpp>

#include "runtime/sim/memory.hpp"

namespace pixelproof::sim {

/// A stack of its own for one CUDA thread. Built on Boost.Context's lowest layer, because a faulting kernel
/// is dropped where it stands: the instrumentation's hooks cannot be unwound through.
class Fiber {
 public:
  using Body = void (*)(void* argument);

  Fiber() = default;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { release_stack(); }

  /// Runs until the fiber suspends or its body returns. The first call starts `body(argument)`.
  void resume(Body body, void* argument);
  /// Called on the fiber: returns to whoever resumed it.
  void suspend();

  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] bool owns(const void* address, std::size_t bytes) const {
    return Range(stack_, stack_bytes).holds(address, bytes);
  }

 private:
  static constexpr std::size_t stack_bytes = 128 * 1024;

  static void enter(boost::context::detail::transfer_t from);
  void release_stack();

  std::byte* stack_ = nullptr;
  boost::context::detail::fcontext_t other_side_ = nullptr;
  Body body_ = nullptr;
  void* argument_ = nullptr;
  bool finished_ = false;
};

}  // namespace pixelproof::sim
