#include <pixelproof/blur.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp {
namespace {

bool accepts_box(const BlurProblem& problem) {
  return can_address(problem.in) && can_address(problem.out) && !problem.window.varies && problem.in.type != Type::s32 &&
         problem.in.plane_channels() != 2 && problem.border.mode == BorderMode::replicate &&
         problem.rounding == Rounding::nearest_even;
}

/// Calls the one of three functions that fits the channel count, on every plane.
template <class T, class Function, class... Extra>
void each_plane(const BlurProblem& problem, const char* name, Function one, Function three, Function four, Extra... extra) {
  const Window window = problem.window.common;
  const int channels = problem.in.plane_channels();
  const Function function = channels == 1 ? one : (channels == 3 ? three : four);
  for (int index = 0; index < problem.in.planes(); ++index) {
    const Plane in = problem.in.host_plane(index);
    const Plane out = problem.out.host_plane(index);
    check(function(in.row<T>(0), step(in), size(in), {0, 0}, out.row<T>(0), step(out), size(out),
                   {window.width, window.height}, {window.anchor_x, window.anchor_y}, NPP_BORDER_REPLICATE, extra...),
          name);
  }
}

#define PIXELPROOF_BOX(function, suffix, ...)                                                                  \
  each_plane<Npp##suffix>(problem, #function, function##_##suffix##_C1R_Ctx, function##_##suffix##_C3R_Ctx, \
                          function##_##suffix##_C4R_Ctx, __VA_ARGS__)

void run_box(const BlurProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  switch (problem.in.type) {
    case Type::u8: return PIXELPROOF_BOX(nppiFilterBoxBorder, 8u, stream);
    case Type::u16: return PIXELPROOF_BOX(nppiFilterBoxBorder, 16u, stream);
    case Type::s16: return PIXELPROOF_BOX(nppiFilterBoxBorder, 16s, stream);
    default: return PIXELPROOF_BOX(nppiFilterBoxBorder, 32f, stream);
  }
}

void run_advanced(const BlurProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  int bytes = 0;
  check(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(size(problem.in.host_plane(0)), problem.in.plane_channels(), &bytes),
        "nppiFilterBoxBorderAdvancedGetDeviceBufferSize");
  auto* buffer = context.scratch<Npp8u>(bytes);
  switch (problem.in.type) {
    case Type::u8: return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 8u, buffer, stream);
    case Type::u16: return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 16u, buffer, stream);
    case Type::s16: return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 16s, buffer, stream);
    default: return PIXELPROOF_BOX(nppiFilterBoxBorderAdvanced, 32f, buffer, stream);
  }
}

constexpr const char* inputs = "tensors of u8, u16, s16 or f32, with 1, 3 or 4 channels, replicate, nearest-even";

const Registration box(Variant<BlurProblem>{
    .info = peer("npp-box", "nppiFilterBoxBorder, once for each plane.", inputs), .accepts = accepts_box, .run = run_box});

const Registration advanced(Variant<BlurProblem>{
    .info = peer("npp-box-advanced", "nppiFilterBoxBorderAdvanced, once for each plane.", inputs),
    .accepts = accepts_box, .run = run_advanced});

}  // namespace
}  // namespace pixelproof::npp
