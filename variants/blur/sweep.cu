#include "variants/common/byte_divider.cuh"
#include "variants/common/rounding.cuh"
#include "variants/common/sweep.cuh"

namespace pixelproof {
namespace {

/// An index is a rounding, then a divisor, then a quotient; it covers every remainder.
struct WindowSums {
  static constexpr uint64_t size = uint64_t{3} << 24;

  __device__ static bool agrees(uint64_t index) {
    const auto rounding = static_cast<Rounding>(index >> 24);
    const auto divisor = greater<unsigned>(index >> 8 & 0xffff, 1);
    const unsigned first = (index & 0xff) * divisor;
    const ByteDivider divider(divisor, rounding);
    bool all = true;
    for (unsigned sum = first; sum < first + divisor && sum <= 255 * divisor; ++sum) {
      all = all && divider.quotient(sum) == divide_rounded(sum, divisor, rounding);
    }
    return all;
  }
};

const Registration window_sums(
    sweep<WindowSums>("blur/u8-sums", "Every sum of bytes, for every area below 65,536 and every rounding."));

}  // namespace
}  // namespace pixelproof
