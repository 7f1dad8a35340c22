// NPP convolves, so it gets the weights, and the anchor among them, turned by 180 degrees.
#include <algorithm>
#include <cmath>

#include <pixelproof/filter.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::filter_peers {
namespace {

std::span<const float> values_of(const FilterProblem& problem) {
  const Weights& weights = *problem.on_host;
  return {weights.values, static_cast<std::size_t>(weights.window.width) * weights.window.height};
}

/// `extra` follows the anchor.
template <class T, class Weight, class Function, class... Extra>
void convolve(const FilterProblem& problem, Context& context, const char* name, Function function,
              Extra... extra) {
  const std::vector<Weight> reversed(values_of(problem).rbegin(), values_of(problem).rend());
  const auto* weights = context.upload<Weight>(reversed);
  const Window window = problem.on_host->window;
  const NppStreamContext stream = stream_context(context);
  each_plane(problem, name, [&](const Plane& in, const Plane& out) {
    return function(in.row<T>(0), step(in), size(in), {0, 0}, out.row<T>(0), step(out), size(out), weights,
                    {window.width, window.height},
                    {window.width - 1 - window.anchor_x, window.height - 1 - window.anchor_y}, extra...,
                    NPP_BORDER_REPLICATE, stream);
  });
}

#define PIXELPROOF_CONVOLVE(function, suffix, Weight, ...)                                               \
  convolve<Npp##suffix, Weight>(problem, context, #function,                                             \
                                PIXELPROOF_BY_CHANNELS(problem.in.plane_channels(), function##_##suffix) \
                                    __VA_OPT__(, ) __VA_ARGS__)

/// Whole weights, small enough that a 32-bit sum holds.
bool accepts_integer(const FilterProblem& problem) {
  if (!can_filter(problem) || problem.delta != 0 || size_of(problem.in.type) == 4) return false;
  double magnitude = 0;
  for (const float weight : values_of(problem))
    magnitude += weight == std::trunc(weight) ? std::fabs(weight) : HUGE_VAL;
  return magnitude < 1 << 15;
}

void run_integer(const FilterProblem& problem, Context& context) {
  switch (problem.in.type) {
    case Type::u8:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder, 8u, Npp32s, problem.divisor);
    case Type::u16:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder, 16u, Npp32s, problem.divisor);
    default:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder, 16s, Npp32s, problem.divisor);
  }
}

bool accepts_float(const FilterProblem& problem) {
  return can_filter(problem) && problem.delta == 0 && problem.divisor == 1;
}

void run_float(const FilterProblem& problem, Context& context) {
  switch (problem.in.type) {
    case Type::u8:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder32f, 8u, Npp32f);
    case Type::u16:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder32f, 16u, Npp32f);
    case Type::s16:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder32f, 16s, Npp32f);
    case Type::s32:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder32f, 32s, Npp32f);
    default:
      return PIXELPROOF_CONVOLVE(nppiFilterBorder, 32f, Npp32f);
  }
}

const VariantInfo integer_info = peer(
    "npp-filter", "nppiFilterBorder, once for each plane.",
    "tensors of u8, u16 or s16, with 1, 3 or 4 channels, whole weights, no delta, replicate, nearest-even");
const VariantInfo float_info =
    peer("npp-filter32f", "nppiFilterBorder32f, once for each plane.",
         "tensors with 1, 3 or 4 channels, no divisor or delta, replicate, nearest-even");

const Registration integer(Variant<FilterProblem>{
    .info = integer_info, .accepts = accepts_integer, .run = run_integer});
const Registration floating(Variant<FilterProblem>{
    .info = float_info, .accepts = accepts_float, .run = run_float});
const Registration floating_tall(stacked<FilterProblem, accepts_float, run_float>(float_info));

}  // namespace
}  // namespace pixelproof::npp::filter_peers
