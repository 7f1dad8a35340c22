// pixelproof verify composite --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/composite.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_over(const unsigned char* top, long top_pitch, const unsigned char* bottom,
                        long bottom_pitch, unsigned char* out, long out_pitch, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int clear = 255 - top[y * top_pitch + 4 * x + 3];
  for (int at = 4 * x; at < 4 * x + 4; ++at)
    out[y * out_pitch + at] =
        min(top[y * top_pitch + at] + (bottom[y * bottom_pitch + at] * clear + 127) / 255, 255);
}

using namespace pixelproof;

static const Registration mine(Variant<CompositeProblem>{
    // Claim Accuracy::bounded for a kernel that computes in f32.
    .info = {.name = "my-composite",
             .inputs = "premultiplied u8x4, over, to nearest",
             .accuracy = Accuracy::exact,
             .aim = {{"mode", ""}, {"alpha-in", "premultiplied"}, {"alpha-out", "premultiplied"}}},
    .accepts =
        [](const CompositeProblem& p) {
          return p.out.type == Type::u8 && p.out.plane_channels() == 4 && !p.masked &&
                 p.mode == CompositeMode::over && p.alpha_in == Alpha::premultiplied &&
                 p.alpha_out == Alpha::premultiplied && p.rounding != Rounding::toward_zero;
        },
    .run =
        [](const CompositeProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int index = 0; index < p.top.planes(); ++index) {
            const Plane top = p.top.host_plane(index);
            const Plane bottom = p.bottom.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_over<<<grid, dim3(32, 8), 0, stream>>>(
                top.row<unsigned char>(0), top.pitch, bottom.row<unsigned char>(0), bottom.pitch,
                out.row<unsigned char>(0), out.pitch, out.width, out.height);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
