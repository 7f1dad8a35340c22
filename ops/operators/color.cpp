#include "ops/operators/color.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace color_op {
namespace {

bool is_rgb(ColorFormat format) { return format == ColorFormat::rgb || format == ColorFormat::bgr; }

void require_direction(ColorFormat source, ColorFormat target) {
  if (is_yuv(known(source, "format")) ? is_rgb(known(target, "format"))
                                      : is_rgb(source) && !is_rgb(known(target, "format")))
    return;
  refuse("there is no way from {} into {}: YUV goes into rgb or bgr, and those into YUV or gray",
         name_of(source), name_of(target));
}

void require_even(std::int64_t width, std::int64_t height, ColorFormat format) {
  if (width % 2 != 0 || height % 2 != 0)
    refuse("a frame of {} x {} has an odd side, but those of {} must be even", width, height,
           name_of(format));
}

/// The height of a frame whose planes follow one another in this many rows.
std::int64_t frame_height(std::int64_t rows, ColorFormat format) {
  if (rows % 3 != 0)
    refuse("an image of {} has 3/2 of its frame's even height, and so cannot have {} rows", name_of(format),
           rows);
  return rows / 3 * 2;
}

Shape converted_shape(const Job& job) {
  const Shape& in = job.inputs[0];
  const ColorFormat source = from(job.flags);
  const ColorFormat target = into(job.flags);
  require_direction(source, target);
  const std::int64_t height =
      is_yuv(source) && job.inputs.size() == 1 ? frame_height(in.height, source) : in.height;
  if (target != ColorFormat::gray) require_even(in.width, height, is_yuv(source) ? source : target);
  return {Type::u8, in.width, is_yuv(target) ? height / 2 * 3 : height, is_rgb(target) ? 3 : 1};
}

Call bind(Operands& on) {
  return [&on, parameters = parameters_of(on.flags)](const Options& options) {
    return color(on.inputs, on.outputs, parameters, options);
  };
}

const Operator& descriptor = declare({
    .name = ColorProblem::op,
    .summary = "Between RGB and YUV 4:2:0, or into grey",
    .inputs = {{"frame", {Type::u8}}},
    .parameters = {&from, &into, &matrix, &range, &chroma, &parameter::rounding},
    .shape = converted_shape,
    .changes_layout = true,
    .takes_planes = true,
    .bind = bind,
});

Frames frames_of(const Planes& planes, ColorFormat format, const std::string& role, const Options& options) {
  const std::size_t apart = format == ColorFormat::i420 ? 3 : (is_yuv(format) ? 2 : 1);
  if (planes.size() != 1 && planes.size() != apart)
    refuse("{} has {} planes, but {} has {}", role, planes.size(), name_of(format), apart);
  Frames frames{format, planes.size() == 1, {}};
  for (std::size_t index = 0; index < 3; ++index) {
    const std::size_t plane = std::min(index, planes.size() - 1);
    const Batch& batch = frames.batches[index] =
        batch_of(planes[plane], role, options, descriptor.inputs[0].types);
    const int channels = is_rgb(format) ? 3 : (plane == 1 && apart == 2 ? 2 : 1);
    if (batch.channels != channels)
      refuse("{}{} has {} channels, but as {} it must have {}", role, plane > 0 ? "'s chroma" : "",
             batch.channels, name_of(format), channels);
    if (channels == 2 && batch.layout == Layout::planar)
      refuse("{}'s chroma is planar, but must be interleaved", role);
    require_same_count(frames.batches[0], batch, role + "'s chroma");
  }
  return frames;
}

void require_sizes(const Frames& frames, int image, const Component& pixels, const char* role) {
  if (is_yuv(frames.format)) {
    if (frames.in_one_image) frame_height(frames.batches[0].host_image(image).height, frames.format);
    require_even(pixels.width, pixels.height, frames.format);
  }
  for (int index = 0; index < (is_yuv(frames.format) ? 3 : 1); ++index) {
    const Component part = frames.host_component(image, index);
    const int halving = index == 0 ? 1 : 2;
    if (part.width != pixels.width / halving || part.height != pixels.height / halving)
      refuse("{}{} is {} x {}, but must be {} x {}", role, index > 0 ? "'s chroma" : "", part.width,
             part.height, pixels.width / halving, pixels.height / halving);
  }
}

}  // namespace
}  // namespace color_op

CallInfo color(const Planes& in, const Planes& out, const ColorParameters& parameters,
               const Options& options) {
  color_op::require_direction(parameters.from, parameters.into);
  const bool has_yuv = parameters.into != ColorFormat::gray;
  for (const auto& [given, needed] :
       {std::pair<bool, const Parameter*>(parameters.matrix.has_value(), &color_op::matrix),
        {parameters.range.has_value(), &color_op::range}}) {
    if (has_yuv && !given) refuse("YUV needs its {} named: {}", needed->name, needed->allowed());
  }
  ColorProblem problem{color_op::frames_of(in, parameters.from, "the input", options),
                       color_op::frames_of(out, parameters.into, "the output", options),
                       known(parameters.matrix.value_or(ColorMatrix::bt601), "matrix"),
                       has_yuv ? known(*parameters.range, "range") : ColorRange::full,
                       known(parameters.chroma, "place of chroma"),
                       known(parameters.rounding, "rounding")};
  Batch(&from)[3] = problem.in.batches;
  Batch(&to)[3] = problem.out.batches;
  require_same_count(from[0], to[0], "the output");
  const auto is_ragged = [](const Batch& batch) { return batch.ragged != nullptr; };
  const bool any_ragged = std::ranges::any_of(from, is_ragged) || std::ranges::any_of(to, is_ragged);
  for (int image = 0; image < (any_ragged ? from[0].images : 1); ++image) {
    const Component pixels = problem.in.host_component(image, 0);
    color_op::require_sizes(problem.in, image, pixels, "the input");
    color_op::require_sizes(problem.out, image, pixels, "the output");
  }
  for (const Images& written : out) {
    for (const Images& read : in) require_apart(read, written);
  }
  require_planes_apart(out);
  return dispatch(problem, {from, from + 1, from + 2, to, to + 1, to + 2}, options);
}

}  // namespace pixelproof
