// pixelproof verify resize --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/resize.hpp>
#include <pixelproof/variant.hpp>

__global__ void my_resize(const unsigned char* in, long in_pitch, int in_width, int in_height,
                          unsigned char* out, long out_pitch, int width, int height) {
  const long x = blockIdx.x * blockDim.x + threadIdx.x;
  const long y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  // floor((x + 1/2) n / m), in integers. In floats, a whole product can fall just short.
  const long from_x = (2 * x + 1) * in_width / (2L * width);
  const long from_y = (2 * y + 1) * in_height / (2L * height);
  out[y * out_pitch + x] = in[from_y * in_pitch + from_x];
}

using namespace pixelproof;

static const Registration mine(Variant<ResizeProblem>{
    // Claim Accuracy::bounded for a kernel that weighs its taps in f32.
    .info = {.name = "my-resize",
             .inputs = "u8 planes; nearest, half-pixel",
             .accuracy = Accuracy::exact,
             .aim = {{"filter", "nearest"},
                     {"mapping", ""},
                     {"antialias", ""},
                     {"fit", ""},
                     {"to", ""},
                     {"mean", ""},
                     {"std", ""}}},
    .accepts =
        [](const ResizeProblem& p) {
          return p.in.type == Type::u8 && p.out.type == Type::u8 && p.in.plane_channels() == 1 &&
                 p.out.plane_channels() == 1 && p.filter == ResizeFilter::nearest &&
                 p.mapping == Mapping::half_pixel && !p.fit && !p.normalises;
        },
    .run =
        [](const ResizeProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            my_resize<<<grid, dim3(32, 8), 0, stream>>>(in.row<unsigned char>(0), in.pitch, in.width,
                                                        in.height, out.row<unsigned char>(0), out.pitch,
                                                        out.width, out.height);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
