// pixelproof verify border --kernel this_file.cu
#include <pixelproof/border.hpp>
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_border(const unsigned char* in, long in_pitch, int in_width, int in_height,
                          unsigned char* out, long out_pitch, int width, int height, int top, int left) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  out[y * out_pitch + x] =
      in[min(max(y - top, 0), in_height - 1) * in_pitch + min(max(x - left, 0), in_width - 1)];
}

using namespace pixelproof;

static const Registration mine(Variant<BorderProblem>{
    .info = {.name = "my-border",
             .inputs = "u8 planes, replicate",
             .accuracy = Accuracy::exact,
             .aim = {{"border", "replicate"}}},
    .accepts =
        [](const BorderProblem& p) {
          return p.in.type == Type::u8 && p.in.plane_channels() == 1 && !p.pads.varies &&
                 p.border.mode == BorderMode::replicate;
        },
    .run =
        [](const BorderProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_border<<<grid, dim3(32, 8), 0, stream>>>(
                in.row<unsigned char>(0), in.pitch, in.width, in.height, out.row<unsigned char>(0), out.pitch,
                out.width, out.height, p.pads.common.top, p.pads.common.left);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
