// NPP joins equal values, labels the background too, and needs packed output rows. So it labels into scratch
// memory, and one more kernel copies the foreground's labels out, outside NPP's time.
#include <utility>

#include <pixelproof/label.hpp>
#include <pixelproof/launch.cuh>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::label_peers {
namespace {

__global__ void keep_foreground(Plane in, const Npp32u* labels, Plane out) {
  const std::int64_t pixel = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (pixel >= std::int64_t{in.width} * in.height) return;
  const int y = static_cast<int>(pixel) / in.width;
  const int x = static_cast<int>(pixel) - y * in.width;
  out.row<Npp32u>(y)[x] = in.row<Npp8u>(y)[x] != 0 ? labels[pixel] + 1 : 0;
}

bool accepts(const LabelProblem& problem) {
  return problem.in.type == Type::u8 && problem.join == Join::equal && problem.stats.count == nullptr &&
         can_address(problem.in) && problem.in.pixels < INT_MAX / 16;
}

template <bool compress>
void run(const LabelProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  const NppiSize extent = size(problem.in.host_plane(0));
  const int pixels = extent.width * extent.height;
  const int packed = extent.width * static_cast<int>(sizeof(Npp32u));
  int markers_bytes = 0;
  int compress_bytes = 0;
  check(nppiLabelMarkersUFGetBufferSize_32u_C1R(extent, &markers_bytes), "nppiLabelMarkersUFGetBufferSize");
  check(nppiCompressMarkerLabelsGetBufferSize_32u_C1R(pixels, &compress_bytes),
        "nppiCompressMarkerLabelsGetBufferSize");
  const std::size_t stride =
      (std::size_t{1} * pixels + 63) / 64 * 64;  // Each image is aligned as the first is.
  auto* labels = context.scratch<Npp32u>(stride * problem.in.images);
  auto* buffer = context.scratch<Npp8u>(std::max(markers_bytes, compress_bytes));
  // Its own count includes the background's regions.
  if (problem.counts != nullptr) context.fill(problem.counts, 0, problem.in.images * sizeof(std::int32_t));

  Npp32u* next = labels;
  each_plane(problem, "nppiLabelMarkersUF or Compress", [&](const Plane& in, const Plane& /*out*/) {
    Npp32u* own = std::exchange(next, next + stride);
    const NppStatus status = nppiLabelMarkersUF_8u32u_C1R_Ctx(
        in.row<Npp8u>(0), step(in), own, packed, extent, problem.connectivity == 8 ? nppiNormInf : nppiNormL1,
        buffer, stream);
    if (!compress || status < 0) return status;
    int largest = 0;
    return nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(own, packed, extent, pixels, &largest, buffer, stream);
  });
  for (int index = 0; index < problem.in.images; ++index, labels += stride) {
    launch(context, {static_cast<unsigned>(pixels / 256 + 1), 256}, keep_foreground,
           problem.in.host_plane(index), labels, problem.out.host_plane(index));
  }
}

VariantInfo info(std::string name, std::string idea, std::string note) {
  VariantInfo about =
      peer(std::move(name), std::move(idea), "tensors of u8, joining equal pixels, with no stats");
  about.note = std::move(note);
  return about;
}

const Registration markers(Variant<LabelProblem>{
    .info = info("npp-markers", "nppiLabelMarkersUF.", "labels are left unnumbered"),
    .accepts = accepts,
    .run = run<false>});

const Registration compressed(Variant<LabelProblem>{
    .info = info("npp-compress", "nppiLabelMarkersUF, then nppiCompressMarkerLabelsUF.",
                 "labels have gaps, where the background's were"),
    .accepts = accepts,
    .run = run<true>});

}  // namespace
}  // namespace pixelproof::npp::label_peers
