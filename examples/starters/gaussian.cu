// pixelproof verify gaussian --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/gaussian.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_gaussian(const unsigned char* in, long in_pitch, unsigned char* out, long out_pitch,
                            int width, int height, pixelproof::Bell bell) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  float total = 0;
  for (int j = -bell.height / 2; j <= bell.height / 2; ++j) {
    const unsigned char* row = in + min(max(y + j, 0), height - 1) * in_pitch;
    for (int i = -bell.width / 2; i <= bell.width / 2; ++i) {
      const float across = static_cast<float>(i) / bell.sigma_x;
      const float down = static_cast<float>(j) / bell.sigma_y;
      const float weight = expf(-(across * across + down * down) / 2);
      sum = fmaf(weight, row[min(max(x + i, 0), width - 1)], sum);
      total += weight;
    }
  }
  out[y * out_pitch + x] = __float2int_rn(sum / total);
}

using namespace pixelproof;

static const Registration mine(Variant<GaussianProblem>{
    // It has weights of its own, and sums in f32, so it cannot claim Accuracy::exact.
    .info = {.name = "my-gaussian",
             .inputs = "u8 planes, replicate, nearest-even",
             .accuracy = Accuracy::bounded,
             .aim = {{"border", "replicate"}, {"rounding", ""}, {"to", ""}}},
    .accepts =
        [](const GaussianProblem& p) {
          return p.in.type == Type::u8 && p.out.type == Type::u8 && p.in.plane_channels() == 1 &&
                 !p.window.varies && p.border.mode == BorderMode::replicate &&
                 p.rounding == Rounding::nearest_even;
        },
    .run =
        [](const GaussianProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_gaussian<<<grid, dim3(32, 8), 0, stream>>>(in.row<unsigned char>(0), in.pitch,
                                                          out.row<unsigned char>(0), out.pitch, in.width,
                                                          in.height, p.bells.front());
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
