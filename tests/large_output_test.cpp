// Outputs that are too large for the reference, and large enough to be judged on several threads.
#include <fmt/format.h>

#include "bench/workload.hpp"
#include "proptests/parallel.hpp"
#include "proptests/stage.hpp"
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

TEST_F(LargeOutputs, TheSpotCheckFindsAWrongPixelAnywhereOnItsTwoLines) {
  const Operator& blur = find_operator("blur");
  EXPECT_FALSE(blur.spot_check(test.job(0), right().front()));
  for (const auto& [x, y] :
       {std::pair(511, 500), {512, 500}, {1090, 500}, {550, 511}, {550, 512}, {550, 990}}) {
    Answer got = right().front();
    got.image.bytes.at(got.image.index(x, y, 0)) ^= 1;
    const Mismatch found = blur.spot_check(test.job(0), got).value_or(Mismatch{});
    EXPECT_TRUE(found.first.starts_with(fmt::format("x {}, y {},", x, y))) << found.first;
  }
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

TEST(Threads, AnErrorReachesTheCaller) {
  const auto work = [](std::size_t index) {
    if (index == 5) throw Error(ErrorKind::device_failure, "the sixth fails");
  };
  EXPECT_THROW(for_each_on_threads(8, 4, work), Error);
}

}  // namespace
}  // namespace pixelproof
