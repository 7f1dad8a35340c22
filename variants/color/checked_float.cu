// lanes.cuh has who holds which pixels, and checked_form.cuh the arithmetic.
#include <algorithm>

#include "variants/color/from_rgb.cuh"
#include "variants/color/from_yuv.cuh"

namespace pixelproof::checked_float_color {
namespace {

/// BGR becomes RGB, and NV21 NV12, by changing places among the forms or among their weights.
std::array<Form, 3> forms_in_memory_order(const ColorProblem& problem) {
  std::array<Form, 3> forms = forms_of(problem);
  if (problem.out.format == ColorFormat::bgr) std::swap(forms[0], forms[2]);
  if (problem.out.format == ColorFormat::nv21) std::swap(forms[1], forms[2]);
  for (Form& form : forms) {
    if (problem.in.format == ColorFormat::bgr) std::swap(form.weights[0], form.weights[2]);
    // The first colour's chroma comes first, and red's is V.
    if (problem.out.format == ColorFormat::rgb) std::swap(form.weights[1], form.weights[2]);
  }
  return forms;
}

Conversion conversion_of(const ColorProblem& problem) {
  const bool decodes = is_yuv(problem.in.format);
  const Frames& rgb = decodes ? problem.out : problem.in;
  const Frames& yuv = decodes ? problem.in : problem.out;
  const auto is_ragged = [](const Batch& batch) { return batch.ragged != nullptr; };
  const auto share = [&](bool is_odd) {
    return 1 - static_cast<float>(own_quarters(problem.chroma, is_odd)) / 4;
  };
  return {.first = {rgb, yuv, [](const Batch& batch) { return batch.first; }},
          .image_pitches = {rgb.batches[0].image_pitch, yuv.batches[0].image_pitch,
                            yuv.batches[1].image_pitch, yuv.batches[2].image_pitch},
          .is_ragged = is_ragged(rgb.batches[0]) || std::ranges::any_of(yuv.batches, is_ragged),
          .has_planar_colours = rgb.batches[0].layout == Layout::planar,
          .has_planar_chromas = yuv.format == ColorFormat::i420,
          .is_left = problem.chroma == Chroma::left,
          .paired = yuv.host_component(0, 1).paired,
          .swaps_chromas = (rgb.format == ColorFormat::rgb) != (yuv.format == ColorFormat::nv21),
          .shares = {-share(false), share(true)},
          .forms = {forms_in_memory_order(problem), problem},
          .rgb = rgb,
          .yuv = yuv};
}

bool has_whole_rows(const Conversion& conversion) {
  const auto is_aligned = [](const Batch& batch) { return batch.alignment >= pixels; };
  return !conversion.is_ragged && conversion.first.width % pixels == 0 &&
         is_aligned(conversion.rgb.batches[0]) && std::ranges::all_of(conversion.yuv.batches, is_aligned);
}

void run(const ColorProblem& problem, Context& context) {
  const Conversion conversion = conversion_of(problem);
  const bool interpolates = is_yuv(problem.in.format) && problem.chroma != Chroma::repeat;
  with_flag(has_whole_rows(conversion), [&](auto whole) {
    const auto from_video = interpolates ? from_yuv<true, whole.value> : from_yuv<false, whole.value>;
    const auto from_colours =
        problem.out.format == ColorFormat::gray ? from_rgb<false, whole.value> : from_rgb<true, whole.value>;
    const auto tiles_of = [&](const ImageRecord& image) {
      return Extent{ceil_div<int64_t>(image.width, tile_width),
                    ceil_div<int64_t>(image.height + (interpolates ? 1 : 0), tile_height)};
    };
    for_each_run(pixels_of(problem), 1, tiles_of, [&](const TileRun& images) {
      launch(context, {images.blocks(), teams * team_lanes},
             is_yuv(problem.in.format) ? from_video : from_colours, images, conversion);
    });
  });
}

bool has_short_pitches(const Batch& batch) {
  for (int index = 0; index < (batch.ragged != nullptr ? batch.images : 1); ++index) {
    if (std::abs(batch.host_image(index).row_pitch) > INT32_MAX) return false;
  }
  return true;
}

bool accepts(const ColorProblem& problem) {
  return std::ranges::all_of(problem.in.batches, has_short_pitches) &&
         std::ranges::all_of(problem.out.batches, has_short_pitches);
}

const Registration checked_float(Variant<ColorProblem>{
    .info =
        {.name = "checked-float",
         .idea =
             "Sixteen pixels a lane in f32; one comparison of integers settles what that leaves in doubt.",
         .inputs = "pitches below 2^31"},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::checked_float_color
