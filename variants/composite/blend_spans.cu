// A thread has two groups of 16 samples that are aligned in the output, whatever pixels they belong to.
//
//     samples   | b r g b r g b r g b r g b r g b |      spliced from words
//     mask        0 1     2     3     4     5            a byte an access; with one channel, spliced too
#include "variants/common/row_groups.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::blend_spans_composite {
namespace {

constexpr int groups_each = 2;
using Bytes = Group<uint8_t, vector_bytes>;
using BytesLoad = GroupLoad<uint8_t, vector_bytes>;

/// The mask bytes of the pixels that a group touches.
template <int channels>
class MaskLoad {
 public:
  __device__ void start(const uint8_t* pixels, unsigned sample) {
    const uint8_t* first = pixels + sample / channels;
    phase_ = static_cast<int>(channels == 1 ? BytesLoad::skip_of(first) : sample % channels);
    if constexpr (channels == 1) {
      bytes_.start(first, misalignment(first) == 0);
    } else {
#pragma unroll
      for (int i = 0; i < touched; ++i) bytes_[i] = channels * i < phase_ + vector_bytes ? first[i] : 0;
    }
  }

  [[nodiscard]] __device__ unsigned of_sample(int i) const {
    if constexpr (channels == 1) {
      return bytes_.samples(phase_)[i];
    } else {
      const unsigned next = bytes_[lesser(i / channels + 1, touched - 1)];
      return i % channels != 0 && phase_ + i % channels >= channels ? next : unsigned{bytes_[i / channels]};
    }
  }

 private:
  static constexpr int touched = vector_bytes / channels + 1;

  int phase_ = 0;  ///< The first sample's channel; or with one channel, the load's skip.
  std::conditional_t<channels == 1, BytesLoad, unsigned[touched]> bytes_{};
};

template <int channels>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    blend_spans(RowTeams teams, CompositeProblem problem, unsigned bias) {
  using Groups = RowGroups<vector_bytes>;
  const Plane out = teams.plane(problem.out);
  const int left = Groups::columns_left(teams, out);
  if (left == 0) return;
  const auto span_in = [&](const Plane& plane) { return plane.row<uint8_t>(teams.y()) + teams.x(); };
  const uint8_t* top = span_in(teams.plane(problem.top));
  const uint8_t* bottom = span_in(teams.plane(problem.bottom));
  uint8_t* to = span_in(out);
  const ImageRecord mask = problem.mask.image(teams.image());
  const uint8_t* masks = Plane{mask.data, mask.row_pitch}.row<uint8_t>(teams.y()) + teams.x() / channels;
  const auto phase = static_cast<unsigned>(teams.x() % channels);
  const int head = Groups::head_of(to);
  const int skips[] = {BytesLoad::skip_of(top + head), BytesLoad::skip_of(bottom + head),
                       channels == 1 ? BytesLoad::skip_of(masks + head) : 0};
  const Groups groups(teams, left, head, (skips[0] | skips[1] | skips[2]) == 0 ? 0 : 3);

  // 1. Start to load the groups.
  BytesLoad tops[groups_each];
  BytesLoad bottoms[groups_each];
  MaskLoad<channels> shares[groups_each];
#pragma unroll
  for (int i = 0; i < groups_each; ++i) {
    if (!groups.has(i)) continue;
    tops[i].start(top + groups.at(i), misalignment(top + head) == 0);
    bottoms[i].start(bottom + groups.at(i), misalignment(bottom + head) == 0);
    shares[i].start(masks, phase + groups.at(i));
  }

  // 2. Meanwhile, blend the samples at the row's ends.
  groups.for_each_single(
      [&](int at) { to[at] = blend_bytes(top[at], bottom[at], masks[(phase + at) / channels], bias) >> 24; });

  // 3. Blend the groups.
#pragma unroll
  for (int i = 0; i < groups_each; ++i) {
    if (!groups.has(i)) break;
    const Bytes above = tops[i].samples(skips[0]);
    const Bytes below = bottoms[i].samples(skips[1]);
    const auto blended = [&](int j) { return blend_bytes(above[j], below[j], shares[i].of_sample(j), bias); };
    Bytes result;
#pragma unroll
    for (int j = 0; j < vector_bytes; j += 4)
      result.word(j / 4) = gather_bytes(blended(j), blended(j + 1), blended(j + 2), blended(j + 3), 3);
    result.store_aligned(to + groups.at(i));
  }
}

void run(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.mask, problem.out);
  with_channels(problem.out.plane_channels(), [&](auto channels) {
    RowTeams::launch_over(problem.out, {vector_bytes, groups_each}, context, blend_spans<channels.value>,
                          problem, blend_bias(problem.rounding));
  });
}

const Registration registered(Variant<CompositeProblem>{
    .info = {.name = "blend-spans",
             .idea = "The arithmetic of `packed-blend`, in aligned accesses whatever the rows' alignments.",
             .inputs = "u8 with a mask"},
    .accepts = [](const CompositeProblem& problem) { return problem.out.type == Type::u8 && problem.masked; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::blend_spans_composite
