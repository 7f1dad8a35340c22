// pixelproof verify label-stats --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/label.hpp>
#include <pixelproof/variant.hpp>

// One thread scans the images once for each label: the simplest kernel that is right.
__global__ void my_stats(pixelproof::Batch labels, unsigned largest, pixelproof::StatsTable table) {
  long count = 0;
  for (int image = 0; image < labels.images; ++image) {
    const pixelproof::Plane plane = labels.plane(image);
    for (unsigned label = 1; label <= largest; ++label) {
      pixelproof::ComponentStats row{.image = image, .label = label, .left = plane.width};
      int right = 0;
      for (int pixel = 0; pixel < plane.width * plane.height; ++pixel) {
        const int x = pixel % plane.width;
        const int y = pixel / plane.width;
        if (plane.row<unsigned>(y)[x] != label) continue;
        if (row.area++ == 0) row.first = pixel;
        row.top = row.first / plane.width;
        row.left = min(row.left, x);
        right = max(right, x);
        row.width = right - row.left + 1;
        row.height = y - row.top + 1;
        row.sum_x += x;
        row.sum_y += y;
      }
      if (row.area == 0) continue;
      row.centroid_x = static_cast<double>(row.sum_x) / row.area;
      row.centroid_y = static_cast<double>(row.sum_y) / row.area;
      if (count < table.capacity) table.rows[count] = row;
      ++count;
    }
  }
  *table.count = count;
}

using namespace pixelproof;

static const Registration mine(Variant<LabelStatsProblem>{
    .info = {.name = "my-label-stats", .inputs = "labels up to 64", .accuracy = Accuracy::exact},
    .accepts = [](const LabelStatsProblem& p) { return p.largest_label <= 64; },
    .run =
        [](const LabelStatsProblem& p, Context& context) {
          cudaStream_t stream = context.stream().handle;
          my_stats<<<1, 1, 0, stream>>>(p.labels, p.largest_label, p.stats);
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
