// A crop or a ragged batch of RGBA bytes is aligned only to its pixels, so a thread moves one pixel an
// access.
#include "variants/common/groups.cuh"
#include "variants/common/row_teams.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_words_composite {
namespace {

constexpr int pixels_each = 8;

template <class Pixels>
__global__ void composite_words(RowTeams teams, CompositeProblem problem, Pixels combine) {
  const auto own_in = [&](const Batch& batch) {
    return teams.plane(batch).row<unsigned>(teams.y()) + teams.x() + RowTeams::rank();
  };
  const ImageRecord size = problem.out.image(teams.image());
  const int left = teams.columns_left(size.width, size.height, teams.span()) - RowTeams::rank();
  const unsigned* top = own_in(problem.top);
  const unsigned* bottom = own_in(problem.bottom);
  unsigned above[pixels_each] = {};
  unsigned below[pixels_each] = {};
#pragma unroll
  for (int i = 0; i < pixels_each; ++i) {
    if (const int x = i * RowTeams::team(); x < left) above[i] = top[x], below[i] = bottom[x];
  }
  unsigned* out = own_in(problem.out);
#pragma unroll
  for (int i = 0; i < pixels_each; ++i) {
    if (const int x = i * RowTeams::team(); x < left) out[x] = combine(above[i], below[i]);
  }
}

bool accepts(const CompositeProblem& problem) {
  return has_byte_pixels(problem) && problem.out.layout == Layout::interleaved &&
         std::min({problem.top.alignment, problem.bottom.alignment, problem.out.alignment}) >= 4;
}

void run(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.out);
  with_alphas(problem, [&]<class Pixels>(Pixels combine) {
    RowTeams::launch_over(problem.out, {.group = 1, .most_each = pixels_each, .by_pixels = true}, context,
                          composite_words<Pixels>, problem, combine);
  });
}

const Registration packed_words(Variant<CompositeProblem>{
    .info = {.name = "packed-words",
             .idea = "The arithmetic of `packed`, a pixel an access, as the crop of a larger image allows.",
             .inputs = "interleaved u8 with four channels and no mask, whose pixels are aligned",
             // The remainder corrects the reciprocal.
             .meant = {"inexact packed_pixels.cuh"}},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_words_composite
