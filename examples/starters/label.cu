// pixelproof verify label --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/label.hpp>
#include <pixelproof/variant.hpp>

// Each pixel takes the least label around it. Labels are pixel indices, so only the partition is right.
__global__ void my_spread(const unsigned char* mask, long mask_pitch, int* labels, long stride, int width,
                          int height, bool first, int* changed) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int* label = labels + y * stride + x;
  if (first) *label = mask[y * mask_pitch + x] == 0 ? 0 : y * width + x + 1;
  if (first || *label == 0) return;
  const int around[] = {x > 0 ? label[-1] : 0, x + 1 < width ? label[1] : 0, y > 0 ? label[-stride] : 0,
                        y + 1 < height ? label[stride] : 0};
  for (const int other : around) {
    if (other != 0 && atomicMin(label, other) > other) *changed = 1;
  }
}

__global__ void my_count(const int* labels, long stride, int width, int height, int* count) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height && labels[y * stride + x] == y * width + x + 1) atomicAdd(count, 1);
}

using namespace pixelproof;

static const Registration mine(Variant<LabelProblem>{
    .info = {.name = "my-label", .inputs = "u8, 4-connected, no stats", .accuracy = Accuracy::bounded},
    .accepts =
        [](const LabelProblem& p) {
          return p.in.type == Type::u8 && p.connectivity == 4 && p.join == Join::nonzero &&
                 p.stats.count == nullptr;
        },
    .run =
        [](const LabelProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          int* changed = context.scratch<int>(1);
          for (int index = 0; index < p.in.planes(); ++index) {
            const Plane in = p.in.host_plane(index);
            const Plane out = p.out.host_plane(index);
            const dim3 grid((out.width + 31) / 32, (out.height + 7) / 8);
            for (int round = 0, again = 1; round < 2 || again != 0; ++round) {
              context.fill(changed, 0, sizeof *changed);
              my_spread<<<grid, dim3(32, 8), 0, stream>>>(in.row<unsigned char>(0), in.pitch, out.row<int>(0),
                                                          out.pitch / 4, in.width, in.height, round == 0,
                                                          changed);
              check_cuda(cudaMemcpyAsync(&again, changed, sizeof again, cudaMemcpyDeviceToHost, stream),
                         "read a flag");
              check_cuda(cudaStreamSynchronize(stream), "finish a round");
            }
            if (p.counts == nullptr) continue;
            context.fill(p.counts + index, 0, sizeof *p.counts);
            my_count<<<grid, dim3(32, 8), 0, stream>>>(out.row<int>(0), out.pitch / 4, in.width, in.height,
                                                       p.counts + index);
          }
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
