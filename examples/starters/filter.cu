// pixelproof verify filter --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/filter.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_filter(const unsigned char* in, long in_pitch, unsigned char* out, long out_pitch,
                          int width, int height, const float* weights, pixelproof::Window window) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int j = 0; j < window.height; ++j) {
    const unsigned char* row = in + min(max(y - window.anchor_y + j, 0), height - 1) * in_pitch;
    for (int i = 0; i < window.width; ++i)
      sum = fmaf(weights[j * window.width + i], row[min(max(x - window.anchor_x + i, 0), width - 1)], sum);
  }
  out[y * out_pitch + x] = min(max(__float2int_rn(sum), 0), 255);
}

using namespace pixelproof;

static const Registration mine(Variant<FilterProblem>{
    // It sums in f32, so it cannot claim Accuracy::exact.
    .info = {.name = "my-filter",
             .inputs = "u8 planes, weights alone, replicate, nearest-even",
             .accuracy = Accuracy::bounded,
             .aim = {{"border", "replicate"}, {"rounding", ""}, {"divisor", ""}, {"delta", ""}}},
    .accepts =
        [](const FilterProblem& p) {
          return p.in.type == Type::u8 && p.out.type == Type::u8 && p.in.plane_channels() == 1 &&
                 !p.window.varies && p.divisor == 1 && p.delta == 0 &&
                 p.border.mode == BorderMode::replicate && p.rounding == Rounding::nearest_even;
        },
    .run =
        [](const FilterProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          const Weights weights = with_device_weights(p, context).window.common;
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_filter<<<grid, dim3(32, 8), 0, stream>>>(in.row<unsigned char>(0), in.pitch,
                                                        out.row<unsigned char>(0), out.pitch, in.width,
                                                        in.height, weights.values, weights.window);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
