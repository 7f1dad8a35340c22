// NPP takes one row of weights for both axes, so it is given ours.
#include <pixelproof/gaussian.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::gaussian_peers {
namespace {

bool accepts(const GaussianProblem& problem) {
  const Bell& bell = problem.bells.front();
  return can_filter(problem) && problem.in.type != Type::s32 && bell.sigma_x == bell.sigma_y &&
         bell.width == bell.height;
}

template <class T, class Function>
void smooth(const GaussianProblem& problem, Context& context, Function function) {
  const int taps = problem.on_host->window.width;
  const float* weights = context.upload(std::span(problem.on_host->values, taps));
  const NppStreamContext stream = stream_context(context);
  each_plane(problem, "nppiFilterGaussAdvancedBorder", [&](const Plane& in, const Plane& out) {
    return function(in.row<T>(0), step(in), size(in), {0, 0}, out.row<T>(0), step(out), size(out), taps,
                    weights, NPP_BORDER_REPLICATE, stream);
  });
}

#define PIXELPROOF_SMOOTH(suffix) \
  smooth<Npp##suffix>(            \
      problem, context,           \
      PIXELPROOF_BY_CHANNELS(problem.in.plane_channels(), nppiFilterGaussAdvancedBorder_##suffix))

void run(const GaussianProblem& problem, Context& context) {
  switch (problem.in.type) {
    case Type::u8:
      return PIXELPROOF_SMOOTH(8u);
    case Type::u16:
      return PIXELPROOF_SMOOTH(16u);
    case Type::s16:
      return PIXELPROOF_SMOOTH(16s);
    default:
      return PIXELPROOF_SMOOTH(32f);
  }
}

const VariantInfo info =
    peer("npp-gauss", "nppiFilterGaussAdvancedBorder, once for each plane.",
         "tensors of u8, u16, s16 or f32, with 1, 3 or 4 channels, both axes alike, replicate, "
         "nearest-even");

const Registration each(Variant<GaussianProblem>{.info = info, .accepts = accepts, .run = run});
const Registration tall(stacked<GaussianProblem, accepts, run>(info));

}  // namespace
}  // namespace pixelproof::npp::gaussian_peers
