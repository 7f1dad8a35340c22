// Doubles settle most samples. On generated cases, they must give what GMP alone gives.
#include <gtest/gtest.h>

#include "ops/shared_parameters.hpp"
#include "proptests/properties.hpp"
#include "reference/pixel_definition.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

using reference::Exact;
using reference::Rational;

class FastReference : public testing::TestWithParam<std::string> {
 protected:
  /// A corner of the first image of each case, which keeps GMP quick.
  static void for_each_case(const std::function<void(const Job&, const Region&)>& use) {
    for (int index = 0; index < 300 && !HasFailure() && !IsSkipped(); ++index) {
      Case test;
      with_draw(1, "fast reference", index,
                [&](Draw& draw) { test = properties_of(GetParam()).generate(draw); });
      SCOPED_TRACE(flags_text(test.job(0).flags));
      const Shape shape = test.output_shape();
      use(test.job(0),
          {0, 0, std::min<std::int64_t>(shape.width, 12), std::min<std::int64_t>(shape.height, 6)});
    }
  }

  static void expect_enclosed(const reference::Balls& balls, const std::vector<Exact>& channels) {
    ASSERT_EQ(std::ssize(balls), std::ssize(channels) * channels[0].finite.size());
    for (std::size_t sample = 0; sample < balls.size(); ++sample) {
      if (!std::isfinite(balls[sample].middle)) continue;
      const reference::Rationals& values = channels[sample % channels.size()].finite;
      const auto pixel = static_cast<Eigen::Index>(sample / channels.size());
      const Rational& value = values(pixel / values.cols(), pixel % values.cols());
      ASSERT_TRUE(balls[sample].low() <= value && value <= balls[sample].high()) << "sample " << sample;
    }
  }

  const PixelDefinition& definition = pixel_definition_of(GetParam());
};

TEST_P(FastReference, RoundsAsTheRationalsDo) {
  for_each_case([&](const Job& job, const Region& region) {
    if (definition.balls(job, region).empty()) GTEST_SKIP() << "it uses no doubles";
    EXPECT_TRUE(definition.rounded(job, region) == reference::round_once(definition.exact(job, region),
                                                                         definition.op.output_shape(job).type,
                                                                         parameter::rounding(job.flags)));
  });
}

TEST_P(FastReference, EnclosesTheValueAndItsErrorBound) {
  for_each_case([&](const Job& job, const Region& region) {
    if (definition.balls(job, region).empty()) GTEST_SKIP() << "it uses no doubles";
    expect_enclosed(definition.balls(job, region), definition.exact(job, region));
    expect_enclosed(definition.error_bound_balls(job, region), definition.error_bound(job, region));
  });
}

Names operators_with_levels() {
  Names names;
  for (const Operator* op : operators()) {
    if (op->has_image() && op->output == Holds::levels) names.push_back(op->name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(, FastReference, testing::ValuesIn(operators_with_levels()));

/// Ties and flat areas are common in pictures, and GMP would take minutes over them.
TEST(FastReferenceOnPictures, LeavesNoDoubtAboutTiesOrCancellation) {
  Image noise({Type::u8, 64, 64, 4});
  Random random(1);
  for (std::uint8_t& byte : noise.bytes) byte = random.below(256);
  Image flat({Type::u8, 64, 64, 1});
  std::ranges::fill(flat.bytes, 201);
  const Flags truncating{{"rounding", "toward-zero"}};
  for (const Case& test :
       {Case{"blur", {{"size", "2"}}, {{{noise}}}}, Case{"blur", {{"size", "7"}}, {{{flat}}}},
        Case{"filter", {{"weights", "[[0.3,1e-14,0,-0.3,-1e-14]]"}, {"to", "f32"}}, {{{flat}}}},
        Case{"composite", truncating, {{{noise, noise}}}},
        Case{"convert", {{"divisor", "6"}}, {{{noise}}}}}) {
    const auto& definition = pixel_definition_of(test.op);
    for (const reference::Ball& ball : definition.balls(test.job(0), noise.whole()))
      ASSERT_TRUE(proxy_of(ball, test.output_shape().type)) << test.op;
  }
}

}  // namespace
}  // namespace pixelproof
