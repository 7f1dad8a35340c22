// pixelproof verify histogram --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/histogram.hpp>
#include <pixelproof/variant.hpp>

// Over 0 to 256, a byte's bin is a product and a shift.
__global__ void my_histogram(pixelproof::HistogramProblem p) {
  const pixelproof::Plane plane = p.in.plane(static_cast<int>(blockIdx.x));
  for (int y = 0; y < plane.height; ++y) {
    for (long x = threadIdx.x; x < plane.row_samples(); x += blockDim.x) {
      long* counts = p.counts_of(plane.image, plane.first_channel + static_cast<int>(x % plane.channels));
      atomicAdd(reinterpret_cast<unsigned long long*>(&counts[plane.row<unsigned char>(y)[x] * p.bins >> 8]),
                1ULL);
    }
  }
}

using namespace pixelproof;

static const Registration mine(Variant<HistogramProblem>{
    .info = {.name = "my-histogram",
             .inputs = "u8, over 0 to 256",
             .accuracy = Accuracy::exact,
             .aim = {{"range", "0,256"}}},
    .accepts = [](const HistogramProblem& p) { return p.in.type == Type::u8 && p.low == 0 && p.high == 256; },
    .run =
        [](const HistogramProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          check_cuda(cudaMemsetAsync(p.counts, 0, p.count_bytes(), stream), "clear the counts");
          my_histogram<<<p.in.planes(), 128, 0, stream>>>(p);
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
