// Instructions that CUDA C++ has no function for.
#pragma once

#include <cstdint>

#include <cuda_runtime.h>

namespace pixelproof {

/// sum + the two unsigned 16-bit halves times the two low signed bytes of `weights`.
__device__ inline unsigned dot_halves(unsigned halves, unsigned weights, unsigned sum) {
  asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(weights));
  return sum;
}

/// sum + the four unsigned bytes of `bytes` times the four signed bytes of `weights`.
__device__ inline int dot_bytes(unsigned bytes, unsigned weights, int sum) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(weights));
  return sum;
}

/// sum + the two signed halves of `weights` times the two low unsigned bytes of `bytes`, or the two high
/// ones.
__device__ inline int dot_byte_pair(unsigned weights, unsigned bytes, bool high, int sum) {
  if (high) {  // NOLINT(bugprone-branch-clone): it does not read assembly.
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  } else {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  }
  return sum;
}

/// `value`, clamped to 0 .. `most`: one instruction from sm_90 on.
__device__ inline int clamp_from_zero(int value, int most) { return __vimin_s32_relu(value, most); }

/// Four numbers, each clamped to a byte, as one word.
__device__ inline unsigned pack_saturated(int a, int b, int c, int d) {
  unsigned word = 0;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(d), "r"(c));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(b), "r"(a));
  return word;
}

/// A sample in global memory. `__ldg` would mask a narrow one at once, and so wait for it.
template <class T>
__device__ T load_global(const T* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return *address;
}

/// The compiler would widen a factor that a loop keeps, and then multiply 64 bits by 64.
__device__ inline std::int64_t add_wide_product(std::int64_t sum, int a, int b) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
  return sum;
}

/// The same shared address, for a whole warp to call. After a shuffle it stays in a register; otherwise each
/// use in a loop would wait to read the block's rank in its cluster.
template <class T>
__device__ T* held_in_register(T* shared) {
  const unsigned address = __shfl_sync(~0U, static_cast<unsigned>(__cvta_generic_to_shared(shared)), 0);
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

#if __CUDA_ARCH__ >= 800
/// Starts to copy 8 aligned bytes from global to shared memory, without a register.
__device__ inline void start_copy(uint2* shared, const uint2* global) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global)
               : "memory");
}

/// Likewise 16 bytes, which go past the L1 cache.
__device__ inline void start_copy(uint4* shared, const uint4* global) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global)
               : "memory");
}

/// Makes a group of the copies that this thread has started since the last one.
__device__ inline void group_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for this thread's groups of copies, but for the latest few.
template <int latest>
__device__ void finish_copies_except() {
  asm volatile("cp.async.wait_group %0;" ::"n"(latest) : "memory");
}

/// Waits for this thread's copies.
__device__ inline void finish_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#else
// Before sm_80, a copy is done at once.
template <class Vector>
__device__ void start_copy(Vector* shared, const Vector* global) {
  *shared = *global;
}
__device__ inline void group_copies() {}
template <int latest>
__device__ void finish_copies_except() {}
__device__ inline void finish_copies() {}
#endif

/// Starts to bring an address into the L2 cache, without holding a register for it.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace pixelproof
