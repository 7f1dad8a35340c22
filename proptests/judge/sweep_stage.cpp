#include "proptests/judge/sweep_stage.hpp"

#include <bit>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/compare/pixels.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

/// In powers of two, since freeing a buffer waits for every stream.
void reserve(Buffer& buffer, std::size_t bytes, Stream stream) {
  if (buffer.size() < bytes) buffer = Buffer(std::bit_ceil(bytes), stream);
}

std::uint8_t* bytes_of(const Buffer& buffer) { return reinterpret_cast<std::uint8_t*>(buffer.data()); }

ImageView view_of(const Buffer& buffer, const Shape& shape) {
  return {buffer.data(), shape.type, shape.width, shape.height, shape.channels};
}

Image download(const Buffer& buffer, const Shape& shape, const Region& region) {
  Image part({shape.type, region.width, region.height, shape.channels});
  for (std::int64_t y = 0; y < region.height; ++y) {
    buffer.download(part.address(part.index(0, y, 0)), part.byte_count() / part.height,
                    shape.index(region.x, region.y + y, 0) * size_of(shape.type));
  }
  return part;
}

std::string text_of(const Image& input) {
  if (input.pixels() > 1)
    return fmt::format("a sum of {}", std::accumulate(input.bytes.begin(), input.bytes.end(), 0));
  return input.type == Type::u8 ? fmt::format("{}", fmt::join(input.bytes, ",")) : sample_text(input, 0);
}

}  // namespace

void SweepStage::set(const SweepCall& call) {
  call_ = &call;
  for (std::size_t input = 0; input < call.inputs.size(); ++input)
    reserve(inputs_.at(input), call.inputs[input].byte_count(), stream_.get());
  for (Buffer* output : {&right_, &got_}) reserve(*output, output_shape().byte_count(), stream_.get());
}

bool SweepStage::is_taken_by(const std::string& variant) const try {
  run(variant, true);
  return true;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::not_accepted) throw;
  return false;
}

std::vector<std::string> SweepStage::failures_of(const std::vector<std::string>& variants) {
  const Stream stream = stream_.get();
  std::vector<unsigned long long> first_wrong(variants.size());
  const std::size_t bytes = std::span(first_wrong).size_bytes();
  reserve(first_wrong_, bytes, stream);
  device(stream.backend).fill(first_wrong_.data(), 0xff, bytes, stream.handle);

  SweepLayout layout = call_->layout;
  std::ranges::transform(inputs_, layout.inputs, bytes_of);
  layout.right = bytes_of(right_);
  layout.got = bytes_of(got_);
  run_helper(space_.name, layout);
  for (std::size_t each = 0; each < variants.size(); ++each) {
    run(variants[each], false);
    run_helper("bytes",
               SweepComparison{layout.right, layout.got, output_shape().index(0, call_->judged_rows, 0),
                               reinterpret_cast<unsigned long long*>(first_wrong_.data()) + each});
  }
  first_wrong_.download(first_wrong.data(), bytes);

  std::vector<std::string> failures(variants.size());
  std::ranges::transform(first_wrong, failures.begin(), [&](unsigned long long wrong) {
    return wrong == ~0ULL ? ""
                          : describe(static_cast<std::int64_t>(wrong >> 8), static_cast<int>(wrong & 0xff));
  });
  return failures;
}

void SweepStage::audit(std::uint64_t seed) const {
  constexpr std::int64_t pixels = 16;
  const Shape shape = output_shape();
  Random random(seed);
  const Region outputs{static_cast<std::int64_t>(random.below(shape.width - pixels + 1)),
                       static_cast<std::int64_t>(random.below(call_->judged_rows)), pixels, 1};
  if (pixel_definition_of(space_.op).rounded({inputs_under(outputs), call_->flags}, {0, 0, pixels, 1}) !=
      download(right_, shape, outputs)) {
    throw Error(ErrorKind::device_failure,
                fmt::format("the sweep's own answers to {} {} differ from the reference", space_.op,
                            flags_text(call_->flags)));
  }
}

void SweepStage::run(const std::string& variant, bool dry_run) const {
  std::vector<ImageView> in(call_->inputs.size());
  for (std::size_t input = 0; input < in.size(); ++input)
    in[input] = view_of(inputs_.at(input), call_->inputs[input]);
  call_->run(in, view_of(got_, output_shape()),
             {.stream = stream_.get(), .variant = variant, .dry_run = dry_run});
}

template <class Problem>
void SweepStage::run_helper(const std::string& name, const Problem& problem) const {
  const std::vector<const RegisteredVariant*> helpers = variants(Problem::op, stream_.get().backend);
  const auto helper = std::ranges::find(helpers, name, [](const auto* each) { return each->info.name; });
  if (helper == helpers.end()) throw Error(ErrorKind::unavailable, "the sweeps' own kernels are not loaded");
  Context context(stream_.get(), {});
  (*helper)->run(&problem, context);
}

Shape SweepStage::output_shape() const {
  Shape shape = call_->inputs.front();
  shape.type = Type::u8;
  return shape;
}

std::vector<Image> SweepStage::inputs_under(const Region& outputs) const {
  const Window window = call_->layout.window;
  const Region region{
      outputs.x, outputs.y,
      std::min(outputs.width + std::max(window.width - 1, 0), output_shape().width - outputs.x),
      std::max(window.height, 1)};
  std::vector<Image> images(call_->inputs.size());
  for (std::size_t input = 0; input < images.size(); ++input)
    images[input] = download(inputs_.at(input), call_->inputs[input], region);
  return images;
}

std::string SweepStage::describe(std::int64_t sample, int got) const {
  const Shape shape = output_shape();
  const std::int64_t pixel = sample / shape.channels;
  const Region place{pixel % shape.width, pixel / shape.width, 1, 1};
  std::vector<std::string> inputs;
  std::ranges::transform(inputs_under(place), std::back_inserter(inputs), text_of);
  const std::int64_t channel = sample % shape.channels;
  return fmt::format("with {}, on {}: x {}, y {}, channel {} is {} but should be {}",
                     flags_text(call_->flags), fmt::join(inputs, " and "), place.x, place.y, channel, got,
                     download(right_, shape, place).get(channel));
}

}  // namespace pixelproof
