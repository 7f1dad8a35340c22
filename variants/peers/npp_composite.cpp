// NPP's plain modes take straight alpha, its PREMUL modes take premultiplied, and both give premultiplied.
#include <array>

#include <pixelproof/composite.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::composite_peers {
namespace {

bool accepts(const CompositeProblem& problem) {
  return !problem.masked && problem.alpha_out == Alpha::premultiplied &&
         problem.rounding == Rounding::nearest_even && problem.out.plane_channels() == 4 &&
         problem.out.type != Type::f32 && can_address(problem.top) && can_address(problem.bottom) &&
         can_address(problem.out) && problem.out.first.data != problem.top.first.data &&
         problem.out.first.data != problem.bottom.first.data;
}

NppiAlphaOp mode_of(const CompositeProblem& problem) {
  constexpr std::array plain{NPPI_OP_ALPHA_OVER, NPPI_OP_ALPHA_IN,  NPPI_OP_ALPHA_OUT,
                             NPPI_OP_ALPHA_ATOP, NPPI_OP_ALPHA_XOR, NPPI_OP_ALPHA_PLUS};
  constexpr std::array premultiplied{NPPI_OP_ALPHA_OVER_PREMUL, NPPI_OP_ALPHA_IN_PREMUL,
                                     NPPI_OP_ALPHA_OUT_PREMUL,  NPPI_OP_ALPHA_ATOP_PREMUL,
                                     NPPI_OP_ALPHA_XOR_PREMUL,  NPPI_OP_ALPHA_PLUS_PREMUL};
  return (problem.alpha_in == Alpha::straight ? plain : premultiplied)
      .at(static_cast<std::size_t>(problem.mode));
}

template <class T, class Function>
void alpha_comp(CompositeProblem problem, const NppStreamContext& stream, Function function) {
  stack(problem.top, problem.bottom, problem.out);
  for (int index = 0; index < problem.out.images; ++index) {
    const Plane top = problem.top.host_plane(index);
    const Plane bottom = problem.bottom.host_plane(index);
    const Plane out = problem.out.host_plane(index);
    check(function(top.row<T>(0), step(top), bottom.row<T>(0), step(bottom), out.row<T>(0), step(out),
                   size(out), mode_of(problem), stream),
          "nppiAlphaComp");
  }
}

void run(const CompositeProblem& problem, Context& context) {
  if (problem.out.type == Type::u8)
    return alpha_comp<Npp8u>(problem, stream_context(context), nppiAlphaComp_8u_AC4R_Ctx);
  alpha_comp<Npp16u>(problem, stream_context(context), nppiAlphaComp_16u_AC4R_Ctx);
}

const Registration registered(Variant<CompositeProblem>{
    .info = peer("npp-alpha-comp", "nppiAlphaComp.",
                 "interleaved tensors of u8 or u16 with four channels, premultiplied out, nearest-even"),
    .accepts = accepts,
    .run = run});

}  // namespace
}  // namespace pixelproof::npp::composite_peers
