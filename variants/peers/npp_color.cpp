#include <algorithm>
#include <array>

#include <pixelproof/color.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::color_peers {
namespace {

bool goes(const ColorProblem& problem, ColorFormat from, ColorFormat into) {
  const Batch& rgb = (is_yuv(from) ? problem.out : problem.in).batches[0];
  // NPP refuses some other widths, and is only put to rows of whole words.
  const bool is_in_words =
      rgb.widest % 4 == 0 && problem.in.batches[0].alignment >= 4 && problem.out.batches[0].alignment >= 4;
  return is_in_words && problem.in.format == from && problem.out.format == into &&
         rgb.layout == Layout::interleaved && problem.chroma == Chroma::repeat &&
         problem.rounding == Rounding::nearest_even && std::ranges::all_of(problem.in.batches, can_address) &&
         std::ranges::all_of(problem.out.batches, can_address);
}

bool is_hd_video(const ColorProblem& problem) {
  return problem.matrix == ColorMatrix::bt709 && problem.range == ColorRange::limited;
}

VariantInfo for_hd_video(VariantInfo info) {
  info.aim = {{"matrix", "bt709"}, {"range", "limited"}, {"chroma", ""}, {"rounding", ""}};
  return info;
}

int pitch_of(const Component& part) { return static_cast<int>(part.pitch); }

/// Frames whose planes alternate cannot be passed as one tall image.
template <class Call>
void each_frame(const ColorProblem& problem, const char* function, Call call) {
  timed_part([&] {
    for (int image = 0; image < problem.in.batches[0].images; ++image) {
      const auto planes_of = [&](const Frames& frames) {
        return std::array{frames.host_component(image, 0), frames.host_component(image, 1)};
      };
      check(call(planes_of(problem.in), planes_of(problem.out)), function);
    }
  });
}

const Registration decode(Variant<ColorProblem>{
    .info = for_hd_video(peer("npp-nv12-to-rgb", "nppiNV12ToRGB_709CSC.",
                              "tensors of nv12 with one pitch into rgb; bt709, limited, repeat")),
    .accepts =
        [](const ColorProblem& problem) {
          return goes(problem, ColorFormat::nv12, ColorFormat::rgb) && is_hd_video(problem) &&
                 problem.in.host_component(0, 0).pitch == problem.in.host_component(0, 1).pitch;
        },
    .run =
        [](const ColorProblem& problem, Context& context) {
          const NppStreamContext stream = stream_context(context);
          each_frame(problem, "nppiNV12ToRGB", [&](const auto& in, const auto& out) {
            const Npp8u* const planes[2] = {in[0].data, in[1].data};
            return nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes, pitch_of(in[0]), out[0].data, pitch_of(out[0]),
                                                     {in[0].width, in[0].height}, stream);
          });
        }});

void run_encode(const ColorProblem& problem, Context& context) {
  constexpr double kr = 0.2126;
  constexpr double kb = 0.0722;
  constexpr double kg = 1 - kr - kb;
  constexpr double y = 219.0 / 255;
  constexpr double u = 224.0 / 255 / (2 - 2 * kb);
  constexpr double v = 224.0 / 255 / (2 - 2 * kr);
  const Npp32f twist[3][4] = {{y * kr, y * kg, y * kb, 16},
                              {-u * kr, -u * kg, u * (1 - kb), 128},
                              {v * (1 - kr), -v * kg, -v * kb, 128}};
  const NppStreamContext stream = stream_context(context);
  each_frame(problem, "nppiRGBToNV12", [&](const auto& in, const auto& out) {
    Npp8u* planes[2] = {out[0].data, out[1].data};
    int steps[2] = {pitch_of(out[0]), pitch_of(out[1])};
    return nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(in[0].data, pitch_of(in[0]), planes, steps,
                                                    {in[0].width, in[0].height}, twist, stream);
  });
}

const Registration encode(Variant<ColorProblem>{
    .info = for_hd_video(peer("npp-rgb-to-nv12", "nppiRGBToNV12, with the matrix as a colour twist.",
                              "tensors of rgb into nv12; bt709, limited, repeat")),
    .accepts =
        [](const ColorProblem& problem) {
          return goes(problem, ColorFormat::rgb, ColorFormat::nv12) && is_hd_video(problem);
        },
    .run = run_encode});

const Registration gray(Variant<ColorProblem>{
    .info = peer("npp-rgb-to-gray", "nppiRGBToGray.", "tensors of rgb into gray; bt601"),
    .accepts =
        [](const ColorProblem& problem) {
          return goes(problem, ColorFormat::rgb, ColorFormat::gray) && problem.matrix == ColorMatrix::bt601;
        },
    .run =
        [](const ColorProblem& problem, Context& context) {
          const NppStreamContext stream = stream_context(context);
          struct {
            Batch in, out;
          } images{problem.in.batches[0], problem.out.batches[0]};
          stack(images.in, images.out);
          each_plane(images, "nppiRGBToGray", [&](const Plane& in, const Plane& out) {
            return nppiRGBToGray_8u_C3C1R_Ctx(in.row<Npp8u>(0), step(in), out.row<Npp8u>(0), step(out),
                                              size(in), stream);
          });
        }});

}  // namespace
}  // namespace pixelproof::npp::color_peers
