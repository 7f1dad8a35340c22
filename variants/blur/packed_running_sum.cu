// Column sums of bytes are at most 255 x 255, so a register holds two.
#include "variants/blur/packed_strip.cuh"
#include "variants/common/byte_divider.cuh"

namespace pixelproof::packed_running_sum_blur {
namespace {

class ByteMeans {
 public:
  using Bits = uint8_t;

  __device__ ByteMeans(const BlurProblem& problem, int area) : divider_(area, problem.rounding) {}

  __device__ static Bits sign_bit() { return 0; }
  [[nodiscard]] __device__ unsigned bias() const { return divider_.bias(); }

  __device__ uint4 operator()(unsigned (&sums)[vector_bytes]) const { return divider_.bytes(sums); }

 private:
  ByteDivider divider_;
};

const Registration packed_running_sum(Variant<BlurProblem>{
    .info = {.name = "packed-running-sum",
             .idea =
                 "Running sums as 16-bit pairs in registers, 16 bytes a lane, and one multiply to divide.",
             .inputs = "u8, with a window of up to about 370 samples across"},
    .accepts =
        [](const BlurProblem& problem) {
          return problem.in.type == Type::u8 && halo_lanes(problem) <= most_halo_lanes;
        },
    .run = run_packed_strips<ByteMeans>,
});

}  // namespace
}  // namespace pixelproof::packed_running_sum_blur
