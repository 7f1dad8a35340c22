// The packed strip for 16-bit samples. A window's sum fits 32 bits, since 65,535 x 255^2 < 2^32.
#include "variants/blur/packed_strip.cuh"

namespace pixelproof::warp_running_sum_blur {
namespace {

class ShortMeans {
 public:
  using Bits = std::uint16_t;

  __device__ ShortMeans(const BlurProblem& problem, int area)
      : sign_bit_(problem.in.type == Type::s16 ? 0x8000 : 0),
        bias_(sign_bit_ * area),
        divide_(area, problem.rounding) {}

  [[nodiscard]] __device__ Bits sign_bit() const { return sign_bit_; }
  /// It makes a sum of signed samples positive, so that one kernel serves both types.
  [[nodiscard]] __device__ unsigned bias() const { return bias_; }

  __device__ uint4 operator()(const unsigned (&sums)[words_per_lane]) const {
    int means[words_per_lane];
    divide_([&](int i) { return static_cast<double>(sums[i]) - bias_; }, means);
    const auto two = [&](int i) { return __byte_perm(means[i], means[i + 1], 0x5410); };
    return {two(0), two(2), two(4), two(6)};
  }

 private:
  Bits sign_bit_;
  unsigned bias_;
  IntegerDivider divide_;
};

const Registration warp_running_sum(Variant<BlurProblem>{
    .info = {.name = "warp-running-sum",
             .idea =
                 "Running sums of 16-bit samples in one warp's registers, 16 bytes a lane, with no barrier.",
             .inputs = "u16 and s16, with a window of up to about 185 samples across"},
    .accepts =
        [](const BlurProblem& problem) {
          return has_integer_samples(problem) && size_of(problem.in.type) == 2 &&
                 halo_lanes(problem) <= most_halo_lanes;
        },
    .run = run_packed_strips<ShortMeans>,
});

}  // namespace
}  // namespace pixelproof::warp_running_sum_blur
