// A 3 x 1 blur that stages a row in shared memory, and forgets the barrier. To see the race:
//   pixelproof verify blur --kernel racy_blur.cu --backend sim
//   pixelproof replay pixelproof-findings/FILE.json --kernel racy_blur.cu
// With -D WITH_BARRIER, it passes.
#include <cuda_runtime.h>

template <class T>
__global__ void blur_row(const T* in, long in_pitch, T* out, long out_pitch, int width) {
  extern __shared__ int staged[];
  const int x = blockIdx.x * (blockDim.x - 2) + threadIdx.x - 1;
  staged[threadIdx.x] = in[blockIdx.y * in_pitch + min(max(x, 0), width - 1)];
#ifdef WITH_BARRIER
  __syncthreads();
#endif
  if (threadIdx.x == 0 || threadIdx.x == blockDim.x - 1 || x >= width) return;
  const int sum = staged[threadIdx.x - 1] + staged[threadIdx.x] + staged[threadIdx.x + 1];
  out[blockIdx.y * out_pitch + x] = (sum + 1) / 3;
}

// What pixelproof needs: the inputs that the kernel takes, and its launch.
#include <pixelproof/blur.hpp>
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/variant.hpp>

using namespace pixelproof;

static const Registration mine(Variant<BlurProblem>{
    .info = {.name = "racy-blur",
             .inputs = "u8 planes, 3 x 1, replicate, to nearest",
             .aim = {{"size", "3x1"}, {"anchor", ""}, {"border", "replicate"}}},
    .accepts =
        [](const BlurProblem& p) {
          const Window window = p.window.common;
          return p.in.type == Type::u8 && p.in.plane_channels() == 1 && !p.window.varies &&
                 window.width == 3 && window.height == 1 && window.anchor_x == 1 &&
                 p.border.mode == BorderMode::replicate && p.rounding != Rounding::toward_zero;
        },
    .run =
        [](const BlurProblem& p, Context& context) {
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            blur_row<<<dim3((in.width + 61) / 62, in.height), 64, 64 * sizeof(int),
                       context.stream().handle>>>(in.row<unsigned char>(0), in.pitch,
                                                  out.row<unsigned char>(0), out.pitch, in.width);
          }
          check_cuda(cudaGetLastError(), "launch blur_row");
        },
});
