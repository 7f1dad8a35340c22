// The letterbox: every sample of an output that its picture does not cover.
#include "variants/common/vectors.cuh"
#include "variants/resize/resizing.cuh"

namespace pixelproof {
namespace padding_resize {
namespace {

constexpr int warps = 8;
constexpr int rows_per_block = 64;

/// A warp fills a span of a row. `levels` has the bits of each of the plane's channels.
template <class Bits>
__device__ void fill_span(Bits* first, int64_t count, const unsigned* levels, int channels) {
  constexpr int per_vector = vector_bytes / sizeof(Bits);
  const bool is_one_level = levels[0] == levels[channels - 1] && levels[0] == levels[channels / 2] &&
                            levels[0] == levels[(channels - 1) / 2];
  const int64_t vectors = is_one_level && misalignment(first) == 0 ? count / per_vector : 0;
  const unsigned word = static_cast<Bits>(levels[0]) * (~0U / std::numeric_limits<Bits>::max());
  for (int64_t vector = lane_rank(); vector < vectors; vector += warp_size)
    reinterpret_cast<uint4*>(first)[vector] = {word, word, word, word};
  for (int64_t sample = vectors * per_vector + lane_rank(); sample < count; sample += warp_size)
    first[sample] = levels[channels == 3 ? sample % 3 : sample & (channels - 1)];
}

template <class Bits>
__global__ void PIXELPROOF_BOUNDS(warps* warp_size, 6)
    fill_around(const __grid_constant__ Resizing resizing, Tiling tiling, const unsigned* levels) {
  const Plane out = resizing.problem.out.plane(tiling.plane());
  const auto [left, top, width, height] = resizing.plan(out.image).picture;
  tiling.for_each(1, out.height, [&, left = left, top = top, width = width, height = height](Tile tile) {
    for (int64_t y = tile.y + warp_rank(); y < lesser<int64_t>(tile.y + rows_per_block, out.height);
         y += warps) {
      const auto fill = [&](int64_t from, int64_t to) {
        fill_span(out.row<Bits>(y) + from * out.channels, (to - from) * out.channels,
                  levels + out.first_channel, out.channels);
      };
      if (y < top || y >= top + height) {
        fill(0, out.width);
      } else if (width < out.width) {
        fill(0, left), fill(left + width, out.width);
      }
    }
  });
}

__global__ void convert_levels(const __grid_constant__ Resizing resizing, unsigned* levels) {
  levels[thread_rank()] = 0;
  resizing.store_level(resizing.problem.value[thread_rank()], thread_rank(),
                       reinterpret_cast<std::byte*>(levels + thread_rank()));
}

}  // namespace
}  // namespace padding_resize

void fill_padding(const Resizing& resizing, Context& context) {
  using namespace padding_resize;
  const Batch& out = resizing.problem.out;
  if (!resizing.problem.fit) return;
  auto* levels = context.scratch<unsigned>(out.channels);
  launch(context, {1, static_cast<unsigned>(out.channels)}, convert_levels, resizing, levels);
  const Tiling tiling(out, out.planes(), 1, rows_per_block,
                      [](const ImageRecord& image) { return Extent{1, image.height}; });
  with_bits_of(out.type, [&]<class Bits>(Bits) {
    launch(context, {tiling.blocks(), warps * warp_size}, fill_around<Bits>, resizing, tiling, levels);
  });
}

}  // namespace pixelproof
