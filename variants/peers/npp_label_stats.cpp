#include <algorithm>
#include <map>

#include <pixelproof/label.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::label_stats_peers {
namespace {

/// Info reports an area and a box for every region, the background's too. The host drops those, and fills in
/// the columns that Info lacks, so this is for judging and not for timing.
void run_info(const LabelStatsProblem& problem, Context& context) {
  const Plane labels = problem.labels.host_plane(0);
  const int pixels = labels.width * labels.height;
  const auto copy = [&](void* to, const void* from, std::size_t bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context.stream().handle), "copy");
    synchronize(context.stream());
  };
  unsigned bytes = 0;
  check(nppiCompressedMarkerLabelsUFGetInfoListSize_32u_C1R(problem.largest_label + 1, &bytes),
        "GetInfoListSize");
  auto* list = reinterpret_cast<NppiCompressedMarkerLabelsInfo*>(context.scratch<Npp8u>(bytes));
  context.fill(list, 0, bytes);
  auto* packed = context.scratch<Npp32u>(pixels);
  copy(packed, labels.data, pixels * sizeof(Npp32u));
  const NppStatus status = nppiCompressedMarkerLabelsUFInfo_32u_C1R_Ctx(
      packed, step(labels), size(labels), problem.largest_label + 1, list, nullptr, 0, nullptr, 0, nullptr,
      nullptr, nullptr, nullptr, nullptr, stream_context(context));
  // Without the optional contour directions it returns this status, after it has filled the list.
  check(status == NPP_CUDA_KERNEL_EXECUTION_ERROR ? NPP_SUCCESS : status, "nppiCompressedMarkerLabelsUFInfo");

  std::vector<NppiCompressedMarkerLabelsInfo> infos(problem.largest_label + 1);
  std::vector<Npp32u> image(pixels);
  copy(infos.data(), list, infos.size() * sizeof(infos[0]));
  copy(image.data(), labels.data, pixels * sizeof(Npp32u));
  std::map<Npp32u, ComponentStats> by_label;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    if (image[pixel] == 0) continue;
    ComponentStats& row =
        by_label.try_emplace(image[pixel], ComponentStats{.label = image[pixel], .first = pixel})
            .first->second;
    row.sum_x += pixel % labels.width;
    row.sum_y += pixel / labels.width;
  }
  std::vector<ComponentStats> rows;
  for (const auto& [label, sums] : by_label) {
    const NppiRect box =
        infos.at(label).oMarkerLabelBoundingBox;  // Its width and height hold right and bottom.
    const auto area = static_cast<int>(infos.at(label).nMarkerLabelPixelCount);
    rows.push_back({0, label, area, box.x, box.y, box.width - box.x + 1, box.height - box.y + 1, sums.first,
                    sums.sum_x, sums.sum_y, static_cast<double>(sums.sum_x) / area,
                    static_cast<double>(sums.sum_y) / area});
  }
  const std::int64_t count = std::ssize(rows);
  copy(problem.stats.rows, rows.data(), std::min(count, problem.stats.capacity) * sizeof(ComponentStats));
  copy(problem.stats.count, &count, sizeof count);
}

const Registration info_list(Variant<LabelStatsProblem>{
    .info = peer("npp-info", "nppiCompressedMarkerLabelsUFInfo, for the area and the box.",
                 "one packed image of up to 2^20 pixels, with its largest label", Accuracy::exact),
    .accepts =
        [](const LabelStatsProblem& problem) {
          const Batch& labels = problem.labels;
          return can_address(labels) && labels.images == 1 &&
                 labels.first.row_pitch == labels.widest * std::int64_t{4} && labels.pixels <= 1 << 20 &&
                 problem.largest_label <= labels.pixels;
        },
    .run = run_info});

}  // namespace
}  // namespace pixelproof::npp::label_stats_peers
