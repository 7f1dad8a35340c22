// Two ways to spend less between short kernels: one starts while the one before it ends, or they are one
// kernel, whose blocks wait for each other.
#pragma once

#include <pixelproof/launch.cuh>

namespace pixelproof {

__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// A kernel that calls this before it waits must still wait before it ends, and the next must wait at once.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Waits for the stream's earlier kernels, and lets a chained one start. Every thread of a chained kernel
/// must wait before touching what those kernels touch.
__device__ inline void follow_earlier_kernels() {
  wait_for_earlier_kernels();
  let_next_kernel_start();
}

/// `launch`, for a kernel that calls `follow_earlier_kernels` and has no dynamic shared memory.
template <class... Parameters, class... Arguments>
void launch_chained(Context& context, LaunchShape shape, void (*kernel)(Parameters...),
                    const Arguments&... arguments) {
  cudaFuncAttributes compiled{};
  check_cuda(cudaFuncGetAttributes(&compiled, kernel), "read a kernel's attributes");
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  // Code that was compiled for an older GPU does not wait, even on a newer one.
  const cudaLaunchConfig_t config{
      shape.grid, shape.block, 0, context.stream().handle, &early, compiled.ptxVersion >= 90 ? 1U : 0U};
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// `launch`, for a kernel whose whole grid meets at barriers. All its blocks must fit the device at once.
template <class... Parameters, class... Arguments>
void launch_cooperative(Context& context, LaunchShape shape, void (*kernel)(Parameters...),
                        const Arguments&... arguments) {
  cudaLaunchAttribute together{};
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = 1;
  const cudaLaunchConfig_t config{
      shape.grid, shape.block, shape.shared_bytes, context.stream().handle, &together, 1};
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

}  // namespace pixelproof
