// Adds 4,096 floats with an atomic. The order of the additions changes between runs, and so does the last
// bit. With -D FIXED_POINT, they are added as integers, which gives one sum in any order.
#include <cstdio>

#ifdef FIXED_POINT
using Sum = unsigned long long;
constexpr float unit = 0x1p40F;
#else
using Sum = float;
constexpr float unit = 1;
#endif

__global__ void add(Sum* sum) {  // NOLINT(misc-use-internal-linkage)
  const float term = 1 / static_cast<float>(1 + blockIdx.x * blockDim.x + threadIdx.x);
  atomicAdd(sum, static_cast<Sum>(term * unit));
}

int main() {
  Sum* on_device = nullptr;
  Sum sum = 0;
  cudaMalloc(&on_device, sizeof sum);
  cudaMemset(on_device, 0, sizeof sum);
  add<<<16, 256>>>(on_device);
  cudaMemcpy(&sum, on_device, sizeof sum, cudaMemcpyDeviceToHost);
  std::printf("the sum is %.7f\n", static_cast<double>(sum) / unit);
}
