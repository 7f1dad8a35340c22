#include <pixelproof/blur.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::blur_peers {
namespace {

bool accepts(const BlurProblem& problem) { return can_filter(problem) && problem.in.type != Type::s32; }

/// `extra` follows the border type.
template <class T, class Function, class... Extra>
void box(const BlurProblem& problem, const char* name, Function function, Extra... extra) {
  const Window window = problem.window.common;
  each_plane(problem, name, [&](const Plane& in, const Plane& out) {
    return function(in.row<T>(0), step(in), size(in), {0, 0}, out.row<T>(0), step(out), size(out),
                    {window.width, window.height}, {window.anchor_x, window.anchor_y}, NPP_BORDER_REPLICATE,
                    extra...);
  });
}

#define PIXELPROOF_BOX(function, suffix, ...) \
  box<Npp##suffix>(problem, #function,        \
                   PIXELPROOF_BY_CHANNELS(problem.in.plane_channels(), function##_##suffix), __VA_ARGS__)

void run_box(const BlurProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  switch (problem.in.type) {
    case Type::u8:
      return PIXELPROOF_BOX(nppiFilterBoxBorder, 8u, stream);
    case Type::u16:
      return PIXELPROOF_BOX(nppiFilterBoxBorder, 16u, stream);
    case Type::s16:
      return PIXELPROOF_BOX(nppiFilterBoxBorder, 16s, stream);
    default:
      return PIXELPROOF_BOX(nppiFilterBoxBorder, 32f, stream);
  }
}

void run_advanced(const BlurProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  int bytes = 0;
  check(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(size(problem.in.host_plane(0)),
                                                       problem.in.plane_channels(), &bytes),
        "nppiFilterBoxBorderAdvancedGetDeviceBufferSize");
  auto* buffer = context.scratch<Npp8u>(bytes);
  switch (problem.in.type) {
    case Type::u8:
      return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 8u, buffer, stream);
    case Type::u16:
      return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 16u, buffer, stream);
    case Type::s16:
      return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 16s, buffer, stream);
    default:
      return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 32f, buffer, stream);
  }
}

/// Its buffer's size is an `int`, and takes up to 8 bytes a sample.
bool accepts_advanced(const BlurProblem& problem) {
  return accepts(problem) && problem.in.pixels * problem.in.channels < INT_MAX / 8;
}

constexpr const char* inputs =
    "tensors of u8, u16, s16 or f32, with 1, 3 or 4 channels, replicate, nearest-even";
const VariantInfo box_info = peer("npp-box", "nppiFilterBoxBorder, once for each plane.", inputs);
const VariantInfo advanced_info =
    peer("npp-box-advanced", "nppiFilterBoxBorderAdvanced, once for each plane.", inputs);

const Registration plain(Variant<BlurProblem>{.info = box_info, .accepts = accepts, .run = run_box});
const Registration plain_tall(stacked<BlurProblem, accepts, run_box>(box_info));
const Registration advanced(Variant<BlurProblem>{
    .info = advanced_info, .accepts = accepts, .run = run_advanced});
const Registration advanced_tall(stacked<BlurProblem, accepts_advanced, run_advanced>(advanced_info));

}  // namespace
}  // namespace pixelproof::npp::blur_peers
