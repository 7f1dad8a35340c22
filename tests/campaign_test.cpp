#include "proptests/judge/campaign.hpp"

#include "proptests/generate/classes.hpp"
#include "proptests/properties.hpp"
#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

TEST(Generators, EveryOperatorHasImagesThatSpanTilesEachWay) {
  for (const Operator* op : operators()) {
    for (int index = 0; index < 4; ++index) {
      Case test;
      with_draw(1, op->name, index, [&](Draw& draw) {
        draw.tile_scale = 1;
        draw.whole_vectors = index % 2 == 1;
        test = properties_of(op->name).generate(draw);
      });
      const Image& image = test.first_input();
      EXPECT_GT(std::min(image.width, image.height), 128) << op->name;
      EXPECT_GT(image.width * image.channels, 256) << op->name;
      EXPECT_TRUE(classes_of(test).contains("several tiles each way"));
      EXPECT_TRUE(accepted_by(test, {"auto"}, Backend::sim).front()) << describe(test);
    }
  }
}

TEST(Classes, DescribeTheCaseAfterItsAim) {
  const Case drawn{"filter", {}, {{{Image({Type::u8, 3, 5, 1})}, {{"weights", "[[1,127,1,1]]"}}}}};
  using Names = std::set<std::string>;
  EXPECT_EQ(classes_of(drawn), (Names{"parameters for each image", "weights at a byte's limits",
                                      "whole weights", "window wider than the image"}));
  EXPECT_EQ(classes_of(aimed(drawn, {{"weights", "[[0.5,1],[0.25,0.5]]"}}, 0)),
            (Names{"dyadic weights", "weights of rank one"}));
}

}  // namespace
}  // namespace pixelproof
