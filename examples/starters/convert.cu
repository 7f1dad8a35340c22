// pixelproof verify convert --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/convert.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_convert(const float* in, long in_stride, unsigned char* out, long out_pitch, int width,
                           int height, float scale) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  // A double holds the product of two floats exactly.
  const double product = static_cast<double>(in[y * in_stride + x]) * scale;
  out[y * out_pitch + x] = __double2int_rn(fmin(fmax(product, 0.0), 255.0));
}

using namespace pixelproof;

static const Registration mine(Variant<ConvertProblem>{
    // Claim Accuracy::bounded for a kernel that computes in f32.
    .info = {.name = "my-convert",
             .inputs = "f32 planes to u8, scale alone, nearest-even",
             .accuracy = Accuracy::exact,
             .aim = {{"to", "u8"}, {"divisor", ""}, {"offset", ""}}},
    .accepts =
        [](const ConvertProblem& p) {
          return p.in.type == Type::f32 && p.out.type == Type::u8 && p.in.plane_channels() == 1 &&
                 p.divisor == 1 && p.offset == 0 && p.rounding == Rounding::nearest_even;
        },
    .run =
        [](const ConvertProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_convert<<<grid, dim3(32, 8), 0, stream>>>(in.row<float>(0), in.pitch / 4,
                                                         out.row<unsigned char>(0), out.pitch, out.width,
                                                         out.height, p.scale);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
