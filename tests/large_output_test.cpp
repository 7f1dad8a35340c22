// Outputs that are large enough to be judged in tiles, on several threads.
#include <cmath>

#include <fmt/format.h>

#include "bench/workload.hpp"
#include "harness/compare/compare.hpp"
#include "harness/stage.hpp"
#include "runtime/device.hpp"
#include "runtime/parallel.hpp"
#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

/// A window of one pixel changes nothing, so each input is also the right answer.
class LargeOutputs : public testing::Test {
 protected:
  const Case test =
      RandomWorkload{.op = "blur", .flags = {{"size", "1"}}, .width = 1100, .height = 1000, .images = 3}
          .named("", Suite::full)
          .make();

  [[nodiscard]] std::vector<Answer> right() const {
    std::vector<Answer> answers;
    answers.reserve(test.items.size());
    for (const Item& item : test.items) answers.push_back({item.inputs.front()});
    return answers;
  }
};

TEST_F(LargeOutputs, TheTilesOfTheReferenceCoverTheImage) { EXPECT_TRUE(reference_answers(test) == right()); }

TEST_F(LargeOutputs, AnAnswerOfAnotherShapeIsWrongUnderEveryClaim) {
  std::vector<Answer> fewer = right();
  fewer.pop_back();
  std::vector<Answer> turned = right();
  std::swap(turned[2].image.width, turned[2].image.height);
  for (const Accuracy claim : {Accuracy::exact, Accuracy::bounded}) {
    EXPECT_EQ(judge_case(test, right(), fewer, claim).value_or(Mismatch{}).first, "it gives 2 images, for 3");
    EXPECT_EQ(judge_case(test, right(), turned, claim).value_or(Mismatch{}).first,
              "its output is 1000 x 1100 u8x1, and should be 1100 x 1000 u8x1");
  }
}

/// Every sample is one ULP up, which the bound allows. The wrong one is not the worst in ULP: a window that
/// cancels is allowed far more.
TEST(BoundedClaim, OneWrongSampleIsFoundAmongManyThatDiffer) {
  Image image({Type::f32, 700, 500, 1});
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) image.set(sample, 1.0 + sample % 7);
  image.set(image.index(5, 5, 0), -image.get(image.index(4, 5, 0)));
  const Case test{"blur", {{"size", "2x1"}}, {{{image}}}};
  const std::vector<Answer> right = reference_answers(test);
  std::vector<Answer> near = right;
  Image& output = near[0].image;
  for (std::int64_t sample = 0; sample < output.samples(); ++sample)
    output.set(sample, std::nextafter(static_cast<float>(output.get(sample)), HUGE_VALF));
  output.set(output.index(5, 5, 0), 1e-7);
  EXPECT_FALSE(judge_case(test, right, near, Accuracy::bounded));

  for (const auto& [x, y] : {std::pair(0, 0), {127, 63}, {128, 64}, {333, 250}, {699, 499}}) {
    for (const double wrong : {1.00001 * output.get(output.index(x, y, 0)), double{NAN}, HUGE_VAL}) {
      std::vector<Answer> got = near;
      got[0].image.set(output.index(x, y, 0), wrong);
      const Mismatch found = judge_case(test, right, got, Accuracy::bounded).value_or(Mismatch{});
      EXPECT_TRUE(found.first.starts_with(fmt::format("x {}, y {},", x, y))) << found.first;
    }
  }
}

bool is_bounded_mean(float first, float second, float got) {
  Image image({Type::f32, 2, 1, 1});
  image.set(0, first);
  image.set(1, second);
  const Case test{"blur", {{"size", "2x1"}}, {{{image}}}};
  const std::vector<Answer> right = reference_answers(test);
  std::vector<Answer> answers = right;
  answers[0].image.set(1, got);
  return !judge_case(test, right, answers, Accuracy::bounded);
}

TEST(BoundedClaim, AnyNaNIsANaN) {
  EXPECT_TRUE(is_bounded_mean(1, NAN, -NAN));
  EXPECT_FALSE(is_bounded_mean(1, NAN, 1));
  EXPECT_FALSE(is_bounded_mean(1, HUGE_VALF, NAN));
}

TEST(BoundedClaim, ASumThatMayOverflowAllowsOverflowAndNothingElse) {
  EXPECT_TRUE(is_bounded_mean(3e38F, 3e38F, HUGE_VALF));
  EXPECT_FALSE(is_bounded_mean(3e38F, 3e38F, 5));
  EXPECT_FALSE(is_bounded_mean(1e38F, 1e38F, HUGE_VALF));
}

TEST_F(LargeOutputs, ABatchIsReportedByItsFirstWrongImage) {
  std::vector<Answer> got = right();
  got[1].image.bytes.back() ^= 1;
  got[2].image.bytes.front() ^= 1;
  const Mismatch found = judge_case(test, right(), got, Accuracy::exact).value_or(Mismatch{});
  EXPECT_TRUE(found.first.starts_with("image 1, x 1099, y 999,")) << found.first;
  EXPECT_EQ(found.wrong, 2);
}

TEST_F(LargeOutputs, ABatchComesBackFromTheDeviceInOrder) {
  Case in_place = test;
  in_place.op = "convert";
  in_place.flags = {};
  in_place.placement.in_place = true;
  EXPECT_TRUE(Stage(in_place, Backend::sim, 0).answers() == right());
}

TEST(LargeImages, ShowAStrayWriteInEveryGap) {
  constexpr std::int64_t image_bytes = 1 << 20;
  for (const bool ragged : {false, true}) {
    for (const Arrangement& arrangement : {Arrangement{.ragged = ragged}, {.ragged = ragged, .padding = 3}}) {
      DeviceImages images({2, {Type::u8, image_bytes, 1, 1}}, Layout::interleaved, arrangement, Backend::sim,
                          0xcd);
      const Buffer& buffer = images.buffers().back();
      const auto found_at = [&](std::int64_t at) {
        images.poison();
        device(Backend::sim).fill(buffer.data() + at, 0, 1, nullptr);
        return images.stray_write().has_value();
      };
      constexpr std::int64_t guard = 256;
      const auto size = static_cast<std::int64_t>(buffer.size());
      for (const std::int64_t at : {std::int64_t{0}, guard - 1, size - guard, size - 1})
        EXPECT_TRUE(found_at(at)) << at;
      for (const std::int64_t at : {guard, size - guard - 1}) EXPECT_FALSE(found_at(at)) << at;
      EXPECT_EQ(found_at(guard + image_bytes), ragged || arrangement.padding != 0);
    }
  }
}

TEST(ManySmallImages, TravelTogetherAndKeepTheirPlaces) {
  Case test = RandomWorkload{.op = "convert", .channels = {3}, .width = 61, .height = 7, .images = 1700}
                  .named("", Suite::full)
                  .make();
  const std::vector<Answer> right = reference_answers(test);
  for (const Layout layout : {Layout::interleaved, Layout::planar}) {
    for (const Arrangement& arrangement : {Arrangement{}, {.offset = 3, .padding = 5, .bottom_up = true}}) {
      test.placement = {layout, arrangement};
      Stage stage(test, Backend::sim, 0xcd);
      stage.run({});
      EXPECT_TRUE(stage.answers() == right);
      EXPECT_EQ(stage.damage(), std::nullopt);
      test.items.back().inputs.front().bytes.back() ^= 1;
      EXPECT_EQ(stage.damage(), "it changes an input");
      test.items.back().inputs.front().bytes.back() ^= 1;
    }
  }
}

TEST(Threads, AnErrorReachesTheCaller) {
  const auto work = [](std::size_t index) {
    if (index == 5) throw Error(ErrorKind::device_failure, "the sixth fails");
  };
  EXPECT_THROW(for_each_on_threads(8, 4, work), Error);
}

}  // namespace
}  // namespace pixelproof
