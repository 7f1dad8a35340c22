// Labels a small mask and prints its blobs: on the GPU when there is one, and otherwise on the simulator.
#include <cstdio>
#include <vector>

#include <pixelproof/label.hpp>

int main() try {
  using namespace pixelproof;
  constexpr int width = 5;
  constexpr int height = 2;
  const std::vector<std::uint8_t> pixels{1, 1, 0, 0, 1, 0, 1, 0, 0, 1};

  const Stream stream(default_backend());  // A cudaStream_t will do too, with memory from cudaMalloc.
  Buffer mask(pixels.size(), stream);
  const Buffer labels(pixels.size() * sizeof(std::int32_t), stream);
  const Buffer rows(pixels.size() * sizeof(ComponentStats), stream);
  const Buffer count(sizeof(std::int64_t), stream);
  mask.upload(pixels.data(), pixels.size());

  const StatsTable table{reinterpret_cast<ComponentStats*>(rows.data()), std::ssize(pixels),
                         reinterpret_cast<std::int64_t*>(count.data())};
  label(ImageView{mask.data(), Type::u8, width, height}, ImageView{labels.data(), Type::s32, width, height},
        {.connectivity = 4, .stats = table}, {.stream = stream});

  std::int64_t found = 0;
  count.download(&found, sizeof found);
  std::vector<ComponentStats> blobs(found);
  rows.download(blobs.data(), blobs.size() * sizeof(ComponentStats));
  for (const ComponentStats& blob : blobs)
    std::printf("blob %u: %d pixels from x %d\n", blob.label, blob.area, blob.left);
} catch (const pixelproof::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
