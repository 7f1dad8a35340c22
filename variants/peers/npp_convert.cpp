// Each sample converts alone, so the one-channel functions take rows of any channel count.
#include <array>

#include <pixelproof/convert.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::convert_peers {
namespace {

bool from_floats(const ConvertProblem& problem) {
  return problem.in.type == Type::f32 && size_of(problem.out.type) < 4 && problem.divisor == 1 &&
         problem.offset == 0 && can_address(problem.in) && can_address(problem.out);
}

/// `extra` follows the size.
template <class T, class Function, class... Extra>
void narrow(ConvertProblem problem, Context& context, const char* name, Function function, Extra... extra) {
  const NppStreamContext stream = stream_context(context);
  stack(problem.in, problem.out);
  each_plane(problem, name, [&](const Plane& in, const Plane& out) {
    return function(in.row<float>(0), step(in), out.row<T>(0), step(out), {in.width * in.channels, in.height},
                    extra..., stream);
  });
}

void run_convert(const ConvertProblem& problem, Context& context) {
  const NppRoundMode mode = std::array{NPP_RND_NEAR, NPP_RND_FINANCIAL, NPP_RND_ZERO}.at(
      static_cast<std::size_t>(problem.rounding));
  switch (problem.out.type) {
    case Type::u8:
      return narrow<Npp8u>(problem, context, "nppiConvert", nppiConvert_32f8u_C1R_Ctx, mode);
    case Type::u16:
      return narrow<Npp16u>(problem, context, "nppiConvert", nppiConvert_32f16u_C1R_Ctx, mode);
    default:
      return narrow<Npp16s>(problem, context, "nppiConvert", nppiConvert_32f16s_C1R_Ctx, mode);
  }
}

const Registration convert(Variant<ConvertProblem>{
    .info = peer("npp-convert", "nppiConvert.",
                 "tensors from f32 to u8, u16 or s16, with no scale, divisor or offset"),
    .accepts = [](const ConvertProblem& problem) { return from_floats(problem) && problem.scale == 1; },
    .run = run_convert});

const Registration scale(Variant<ConvertProblem>{
    .info = peer("npp-scale", "nppiScale, from 0 .. 1.",
                 "tensors from f32 to u8, with a scale of 255 alone, nearest-even"),
    .accepts =
        [](const ConvertProblem& problem) {
          return from_floats(problem) && problem.out.type == Type::u8 && problem.scale == 255 &&
                 problem.rounding == Rounding::nearest_even;
        },
    .run =
        [](const ConvertProblem& problem, Context& context) {
          narrow<Npp8u>(problem, context, "nppiScale", nppiScale_32f8u_C1R_Ctx, 0.0F, 1.0F);
        }});

}  // namespace
}  // namespace pixelproof::npp::convert_peers
