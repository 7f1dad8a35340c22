// pixelproof verify blur --kernel this_file.cu
#include <pixelproof/blur.hpp>
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_blur(const unsigned char* in, long in_pitch, unsigned char* out, long out_pitch, int width,
                        int height, pixelproof::Window window) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 0;
  for (int j = 0; j < window.height; ++j) {
    const unsigned char* row = in + min(max(y - window.anchor_y + j, 0), height - 1) * in_pitch;
    for (int i = 0; i < window.width; ++i) sum += row[min(max(x - window.anchor_x + i, 0), width - 1)];
  }
  out[y * out_pitch + x] = __double2int_rn(static_cast<double>(sum) / (window.width * window.height));
}

using namespace pixelproof;

static const Registration mine(Variant<BlurProblem>{
    // Claim Accuracy::bounded for a kernel that computes in f32.
    .info = {.name = "my-blur",
             .inputs = "u8 planes, replicate, nearest-even",
             .accuracy = Accuracy::exact,
             .aim = {{"border", "replicate"}, {"rounding", ""}}},
    .accepts =
        [](const BlurProblem& p) {
          return p.in.type == Type::u8 && p.in.plane_channels() == 1 && !p.window.varies &&
                 p.border.mode == BorderMode::replicate && p.rounding == Rounding::nearest_even;
        },
    .run =
        [](const BlurProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_blur<<<grid, dim3(32, 8), 0, stream>>>(in.row<unsigned char>(0), in.pitch,
                                                      out.row<unsigned char>(0), out.pitch, in.width,
                                                      in.height, p.window.common);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
