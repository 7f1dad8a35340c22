// Kernels are compiled with -fsanitize=thread,alignment,bounds, but linked to these handlers instead of the
// sanitizers' runtimes. Every load and store thereby becomes a bounds check and a place to switch thread.
#include <cstdint>
#include <cstring>
#include <string>

#include "runtime/sim/block.hpp"

namespace {

using pixelproof::sim::Access;
using pixelproof::sim::running_thread;
using pixelproof::sim::Status;

// Inlined, so that the return address is in the kernel.
[[gnu::always_inline]] inline void on_access(Access kind, const void* address, std::size_t bytes) {
  if (running_thread != nullptr && bytes != 0) {
    running_thread->block->access(*running_thread, kind, address, bytes, __builtin_return_address(0));
  }
}

/// How each record that UBSan passes begins.
struct SourceLocation {
  const char* file;
  std::uint32_t line, column;
};

void on_undefined(const SourceLocation& where, Status status, const std::string& what) {
  if (running_thread == nullptr) return;
  const std::string file = where.file;
  running_thread->block->fail(
      *running_thread, status,
      what + " at " + file.substr(file.rfind('/') + 1) + ":" + std::to_string(where.line));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#pragma GCC visibility push(default)
extern "C" {

#define PIXELPROOF_ACCESS_HOOKS(bytes)                                                          \
  void __tsan_read##bytes(void* address) { on_access(Access::read, address, bytes); }           \
  void __tsan_write##bytes(void* address) { on_access(Access::write, address, bytes); }         \
  void __tsan_unaligned_read##bytes(void* address) { on_access(Access::read, address, bytes); } \
  void __tsan_unaligned_write##bytes(void* address) { on_access(Access::write, address, bytes); }
PIXELPROOF_ACCESS_HOOKS(1)
PIXELPROOF_ACCESS_HOOKS(2)
PIXELPROOF_ACCESS_HOOKS(4)
PIXELPROOF_ACCESS_HOOKS(8)
PIXELPROOF_ACCESS_HOOKS(16)

void __tsan_read_range(void* address, std::size_t bytes) { on_access(Access::read, address, bytes); }
void __tsan_write_range(void* address, std::size_t bytes) { on_access(Access::write, address, bytes); }
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void __tsan_vptr_update(void** /*slot*/, void* /*table*/) {}

// The standard library's own atomics, in the host half of a kernel file.
#define PIXELPROOF_ATOMIC_HOOKS(bits)                                                                       \
  std::int##bits##_t __tsan_atomic##bits##_load(const std::int##bits##_t* address, int /*order*/) {         \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                         \
  void __tsan_atomic##bits##_store(std::int##bits##_t* address, std::int##bits##_t value, int /*order*/) {  \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                     \
  }                                                                                                         \
  std::int##bits##_t __tsan_atomic##bits##_fetch_add(std::int##bits##_t* address, std::int##bits##_t value, \
                                                     int /*order*/) {                                       \
    return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);                                            \
  }
// NOLINTBEGIN(readability-non-const-parameter): the builtins write through them.
PIXELPROOF_ATOMIC_HOOKS(8)
PIXELPROOF_ATOMIC_HOOKS(32)
PIXELPROOF_ATOMIC_HOOKS(64)
// NOLINTEND(readability-non-const-parameter)

void __ubsan_handle_type_mismatch_v1(const SourceLocation* where, void* /*address*/) {
  on_undefined(*where, Status::misaligned_address, "makes a misaligned access");
}

void __ubsan_handle_out_of_bounds(const SourceLocation* where, std::intptr_t /*index*/) {
  on_undefined(*where, Status::illegal_address, "indexes past the bounds of an array");
}

// The compiler leaves these uninstrumented, so modules are linked with --wrap.
void* __wrap_memcpy(void* to, const void* from, std::size_t bytes) {
  on_access(Access::read, from, bytes);
  on_access(Access::write, to, bytes);
  return std::memcpy(to, from, bytes);
}

void* __wrap_memset(void* to, int byte, std::size_t bytes) {
  on_access(Access::write, to, bytes);
  return std::memset(to, byte, bytes);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
