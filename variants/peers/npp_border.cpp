#include <array>

#include <pixelproof/border.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::border_peers {
namespace {

bool accepts(const BorderProblem& problem) {
  const BorderMode mode = problem.border.mode;
  return can_address(problem.in) && can_address(problem.out) && !problem.pads.varies &&
         problem.in.plane_channels() != 2 && mode != BorderMode::reflect && mode != BorderMode::reflect101;
}

/// Only bits are copied, so one type of each width serves.
template <class T, class Copy, class Constant1, class ConstantN>
void pad(const BorderProblem& problem, const NppStreamContext& stream, Copy replicate, Copy wrap,
         Constant1 one, ConstantN three, ConstantN four) {
  const Pads pads = problem.pads.common;
  each_plane(problem, "nppiCopyBorder", [&](const Plane& in, const Plane& out) {
    const auto call = [&](auto function, auto... value) {
      return function(in.row<T>(0), step(in), size(in), out.row<T>(0), step(out), size(out), pads.top,
                      pads.left, value..., stream);
    };
    if (problem.border.mode != BorderMode::constant)
      return call(problem.border.mode == BorderMode::wrap ? wrap : replicate);
    std::array<T, 4> values{};
    for (int c = 0; c < in.channels; ++c)
      values.at(c) = static_cast<T>(problem.border.bits[in.first_channel + c]);
    return in.channels == 1 ? call(one, values[0]) : call(in.channels == 3 ? three : four, values.data());
  });
}

#define PIXELPROOF_PAD(suffix)                                                                               \
  pad<Npp##suffix>(                                                                                          \
      problem, stream_context(context), PIXELPROOF_BY_CHANNELS(channels, nppiCopyReplicateBorder_##suffix),  \
      PIXELPROOF_BY_CHANNELS(channels, nppiCopyWrapBorder_##suffix), nppiCopyConstBorder_##suffix##_C1R_Ctx, \
      nppiCopyConstBorder_##suffix##_C3R_Ctx, nppiCopyConstBorder_##suffix##_C4R_Ctx)

void run(const BorderProblem& problem, Context& context) {
  const int channels = problem.in.plane_channels();
  switch (size_of(problem.in.type)) {
    case 1:
      return PIXELPROOF_PAD(8u);
    case 2:
      return PIXELPROOF_PAD(16u);
    default:
      return PIXELPROOF_PAD(32s);
  }
}

const VariantInfo info =
    peer("npp-copy-border", "nppiCopyConstBorder, ReplicateBorder or WrapBorder, once for each plane.",
         "tensors with 1, 3 or 4 channels, and constant, replicate or wrap", Accuracy::exact);

const Registration copy_border(Variant<BorderProblem>{.info = info, .accepts = accepts, .run = run});
const Registration tall(stacked<BorderProblem, accepts, run>(info));

}  // namespace
}  // namespace pixelproof::npp::border_peers
