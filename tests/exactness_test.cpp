#include <cfloat>
#include <cmath>

#include <Eigen/LU>

#include "harness/patterns.hpp"
#include "reference/exact.hpp"
#include "reference/label.hpp"
#include "runtime/random.hpp"
#include "tests/helpers.hpp"
#include "variants/filter/rank_one.hpp"

namespace pixelproof {
namespace {

using reference::Rational;

double to_f32(const Rational& value) {
  return reference::round_once(value, Type::f32, Rounding::toward_zero);
}

TEST(Reference, RoundsToF32AsTheHardwareDoes) {
  Random random(1);
  for (int count = 0; count < 20000; ++count) {
    // With 26 bits, ties are common.
    const double value = std::ldexp(static_cast<double>(random.below(1 << 26)) - (1 << 25),
                                    static_cast<int>(random.below(300)) - 190);
    ASSERT_EQ(to_f32(value), static_cast<float>(value)) << value;
  }
  EXPECT_TRUE(std::signbit(to_f32(-0x1p-200)));
  EXPECT_FALSE(std::signbit(to_f32(0)));
  EXPECT_EQ(to_f32(Rational(0x1p128 - 0x1p103) - 1), FLT_MAX);
  EXPECT_EQ(to_f32(0x1p128 - 0x1p103), HUGE_VAL);
}

TEST(RankOne, AgreesWithEigensRankOverRationals) {
  Random random(2);
  int separable = 0;
  for (int count = 0; count < 2000; ++count) {
    const auto width = static_cast<int>(1 + random.below(4));
    const auto height = static_cast<int>(1 + random.below(4));
    // Products of wide factors round, and so lose their rank of one.
    const int range = random.below(2) == 0 ? 4 : 1 << 14;
    std::vector<float> factors(width + height);
    for (float& factor : factors)
      factor = std::ldexp(static_cast<float>(random.below(2 * range)) - static_cast<float>(range),
                          static_cast<int>(random.below(40)) - 20);
    std::vector<float> values;
    Eigen::Matrix<Rational, Eigen::Dynamic, Eigen::Dynamic> matrix(height, width);
    for (int i = 0; i < width * height; ++i)
      matrix(i / width, i % width) = values.emplace_back(factors[i % width] * factors[width + i / width]);

    const std::optional<RankOne> found = rank_one_factors({values.data(), {width, height}});
    ASSERT_EQ(found.has_value(), matrix.fullPivLu().rank() == 1);
    separable += found ? 1 : 0;
    for (int i = 0; found && i < width * height; ++i)
      ASSERT_EQ(Rational(found->column[i / width]) * found->row[i % width], values[i]);
  }
  EXPECT_GT(separable, 500);
  EXPECT_LT(separable, 1800);
}

TEST(Patterns, TheWindingOnesAreOneLongComponent) {
  for (const Pattern pattern : {Pattern::spiral, Pattern::serpentine, Pattern::hilbert, Pattern::comb}) {
    const auto stats =
        reference::label_stats(reference::label(pattern_mask(pattern, 63, 63), 4, Join::nonzero));
    ASSERT_EQ(stats.size(), 1U) << name_of(pattern);
    EXPECT_NEAR(stats[0].area, 63 * 63 / 2.0, 70) << name_of(pattern);
  }
}

}  // namespace
}  // namespace pixelproof
