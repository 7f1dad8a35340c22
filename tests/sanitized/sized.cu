// Adds up a buffer of as many mebibytes as its argument says, and ignores every error.
#include <cstdio>
#include <cstdlib>

// NOLINTNEXTLINE(misc-use-internal-linkage)
__global__ void add_bytes(const unsigned char* bytes, size_t count, unsigned* sum) {
  unsigned own = 0;
  for (size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += size_t{gridDim.x} * blockDim.x)
    own += bytes[at];
  atomicAdd(sum, own);
}

int main(int /*count*/, char** arguments) {
  const size_t count = std::strtoull(arguments[1], nullptr, 10) << 20;
  unsigned char* bytes = nullptr;
  unsigned* sum = nullptr;
  unsigned result = 0;
  cudaMalloc(&sum, sizeof result);
  cudaMemset(sum, 0, sizeof result);
  cudaMalloc(&bytes, count);
  cudaMemset(bytes, 1, count);
  add_bytes<<<64, 256>>>(bytes, count, sum);
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%u\n", result);
}
