// pixelproof verify measure --kernel this_file.cu
#include <pixelproof/check_cuda.hpp>
#include <pixelproof/measure.hpp>
#include <pixelproof/variant.hpp>

// One thread scans the images once for each label. Bytes add up exactly, so only the mean rounds.
__global__ void my_measure(pixelproof::MeasureProblem p) {
  long count = 0;
  for (int image = 0; image < p.in.images; ++image) {
    const pixelproof::Plane in = p.in.plane(image);
    for (unsigned label = 1; label <= p.largest_label; ++label) {
      pixelproof::Measurement row{.image = image, .label = label, .min = 255};
      for (int y = 0; y < in.height; ++y) {
        for (int x = 0; x < in.width; ++x) {
          if (p.has_labels && p.labels.plane(image).row<unsigned>(y)[x] != label) continue;
          const double sample = in.row<unsigned char>(y)[x];
          row.min = fmin(row.min, sample);
          row.max = fmax(row.max, sample);
          row.sum += sample;
          ++row.count;
        }
      }
      if (row.count == 0) continue;
      row.mean = row.sum / row.count;
      if (count < p.table.capacity) p.table.rows[count] = row;
      ++count;
    }
  }
  *p.table.count = count;
}

using namespace pixelproof;

static const Registration mine(Variant<MeasureProblem>{
    .info = {.name = "my-measure",
             .inputs = "u8x1, with labels up to 16 and no variance",
             .accuracy = Accuracy::exact,
             .aim = {{"variance", ""}}},
    .accepts =
        [](const MeasureProblem& p) {
          return p.in.type == Type::u8 && p.in.channels == 1 && p.largest_label <= 16 && !p.variance;
        },
    .run =
        [](const MeasureProblem& p, Context& context) {
          my_measure<<<1, 1, 0, context.stream().handle>>>(p);
          check_cuda(cudaGetLastError(), "launch my kernel");
        },
});
