// Unites the runs that touch across the edges of tiles.
#include "variants/label/run_steps.cuh"

namespace pixelproof::run_steps {
namespace {

/// Of only `count` pixels, from `bit` on, of the word at (x, y) of a map of classes.
__device__ Likeness likeness_at_seam(const Plane& in, Type type, int64_t x, int64_t y, bool has_above,
                                     int bit, int count) {
  constexpr int most = 8;
  unsigned own[most + 2];
  unsigned above[most + 2];
  on_bits_of(type, [&]<class T>(T) {
#pragma unroll
    for (int i = 0; i < most + 2; ++i) {
      const int64_t pixel = x + bit + i - 1;
      const bool is_needed = i < count + 2 && pixel >= 0 && pixel < in.width;
      own[i] = is_needed ? in.row<T>(y)[pixel] : 0;
      above[i] = is_needed && has_above ? in.row<T>(y - 1)[pixel] : 0;
    }
  });
  const auto like = [&](const unsigned* others) {
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < most; ++i) bits |= own[i + 1] != 0 && own[i + 1] == others[i] ? 1U << i : 0;
    return bits << bit;
  };
  return {like(own + 1), like(own), like(own + 2), {like(above), like(above + 1), like(above + 2)}};
}

/// One warp takes a tile's top row, a byte to a lane; one its left column; and one, for diagonals, its right.
/// A narrow tile has only the first.
template <bool of_classes>
__global__ void unite_runs_across_seams(const __grid_constant__ LabelProblem problem, Tiling tiling,
                                        Runs all) {
  follow_earlier_kernels();
  constexpr int nodes = runs_per_word<of_classes>;
  const Plane out = problem.out.plane(tiling.plane());
  const auto runs = all.of<of_classes>(out);
  using Place = PlaceIn<wide>;
  const Touching touching(problem);
  const bool on_top = warp_rank() == 0;
  const Place own = on_top ? Place(lane_rank() / 4, 0) : Place(warp_rank() == 1 ? 0 : wide - 1, lane_rank());
  tiling.for_each(out.width, out.height, [&](Tile tile) {
    if (!own.is_in(out, tile)) return;
    const int index = own.word(runs.across, tile);
    const int64_t y = tile.y + own.y;
    const bool has_above = y > 0 && !touching.starts_slice(y);
    const auto word_at = [&](int dx, int dy) {
      return Place(own.x + dx, own.y).is_in(out, tile) && (dy == 0 || has_above)
                 ? runs.word(index + dy * runs.across + dx)
                 : RunWord{};
    };
    const Neighbourhood around([&](int dx, int dy) { return word_at(dx, dy).starts; });
    const int bit = on_top ? 8 * (lane_rank() % 4) : (own.x == 0 ? 0 : word_bits - 1);
    const Likeness like = of_classes ? likeness_at_seam(problem.in.plane(tiling.plane()), problem.in.type,
                                                        own.pixel(tile), y, has_above, bit, on_top ? 8 : 1)
                                     : Likeness::of_mask([&](int dx, int dy) { return word_at(dx, dy).set; });
    // Where the row above crosses the seam too, and both sides hang from it, that link is enough.
    const bool linked_above = own.y > 0 && (like.above.straight & like.above.behind & 1) != 0;
    bool needs_left = warp_rank() == 1 && like.joins_left() && !linked_above;
    Contacts contacts =
        like.contacts(touching.diagonal).among((on_top ? 0xffU : (own.y > 0 ? 1U : 0U)) << bit);
    // A side's pixel links straight up within its tile.
    if (!on_top)
      contacts =
          own.x == 0 ? Contacts{contacts.behind & ~like.above.straight, 0} : Contacts{0, contacts.forward};
    const int first = index * nodes;
    for (; needs_left || contacts.any() != 0; needs_left = false) {
      const Link link = needs_left ? Link{0, -1, __popc(around.left) - 1} : around.take(contacts, like);
      unite(runs, first + link.run,
            first + (link.dx - (needs_left ? 0 : runs.across)) * nodes + link.other_run);
    }
  });
}

}  // namespace

void unite_across_seams(const LabelProblem& problem, const Tiling& tiles, const Runs& runs,
                        Context& context) {
  const unsigned seams = is_narrow(tiles) ? 1 : (problem.connectivity > 6 ? 3 : 2);
  launch_chained(context, {tiles.blocks(), seams * warp_size},
                 runs.of_classes ? unite_runs_across_seams<true> : unite_runs_across_seams<false>, problem,
                 tiles, runs);
}

}  // namespace pixelproof::run_steps
