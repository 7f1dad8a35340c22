// pixelproof verify color --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/color.hpp>
#include <pixelproof/variant.hpp>

using namespace pixelproof;

__global__ void my_color(Component red, Component green, Component blue, Component gray) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= gray.width || y >= gray.height) return;
  // BT.601's weights are whole thousandths.
  gray(x, y) = (299 * red(x, y) + 587 * green(x, y) + 114 * blue(x, y) + 500) / 1000;
}

static const Registration mine(Variant<ColorProblem>{
    // Claim Accuracy::bounded for a kernel that computes in f32.
    .info = {.name = "my-color",
             .inputs = "into gray; bt601, nearest-away",
             .accuracy = Accuracy::exact,
             .aim = {{"into", "gray"}, {"matrix", "bt601"}, {"rounding", "nearest-away"}}},
    .accepts =
        [](const ColorProblem& p) {
          return p.out.format == ColorFormat::gray && p.matrix == ColorMatrix::bt601 &&
                 p.rounding == Rounding::nearest_away;
        },
    .run =
        [](const ColorProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int image = 0; image < p.in.batches[0].images; ++image) {
            const Component gray = p.out.host_component(image, 0);
            const dim3 grid((gray.width + 31) / 32, (gray.height + 7) / 8);
            my_color<<<grid, dim3(32, 8), 0, stream>>>(p.in.host_component(image, 0),
                                                       p.in.host_component(image, 1),
                                                       p.in.host_component(image, 2), gray);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
