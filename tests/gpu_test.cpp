// What only a GPU can show: graphs, and a card that is busy with something else.
#include <atomic>
#include <thread>

#include "bench/contest.hpp"
#include "proptests/draw.hpp"
#include "proptests/patterns.hpp"
#include "proptests/stage.hpp"
#include "runtime/hash.hpp"
#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(Backend::gpu)) GTEST_SKIP() << *reason;
  }
};

TEST_F(Gpu, EveryAutoReplaysInAGraph) {
  for (const auto& op : operators()) {
    for (int index = 0; index < 40; ++index) {
      Case test;
      with_draw(1, op->about.name, index, [&](Draw& draw) { test = op->generate(draw); });
      test.placement.in_place = false;
      Stage stage(test, stopwatch().stream(), 0xcd);
      const Stopwatch::Work replay = stopwatch().as_graph([&] { stage.run({}); });
      ASSERT_TRUE(replay) << op->about.name << " " << index;
      replay();
      stage.poison_outputs();
      replay();
      ASSERT_TRUE(stage.answers() == reference_answers(test)) << op->about.name << " " << index;
    }
  }
}

TEST_F(Gpu, AThousandLabelingsGiveOneHashOnAnIdleOrBusyCard) {
  std::atomic<bool> busy = false;
  const std::jthread competitor([&](const std::stop_token& stop) {
    const OwnedStream stream(Backend::gpu);
    for (std::uint64_t seed = 0; !stop.stop_requested(); ++seed) {
      for (int queued = 0; busy && queued < 8; ++queued)
        device(Backend::gpu).jostle(stream.get().handle, fold(seed, queued));
      synchronize(stream.get());
    }
  });
  constexpr std::int64_t side = 1024;
  std::vector<Image> masks{random_mask(side, side, 1, 59, 1), random_mask(side, side, 1, 41, 1)};
  for (std::size_t index = 0; index < names_of(Pattern{}).size(); ++index)
    masks.push_back(pattern_mask(static_cast<Pattern>(index), side, side));
  for (std::size_t index = 0; index < 2 * masks.size(); ++index) {
    const Case test{"label", {{"connectivity", index % 2 == 0 ? "4" : "8"}}, {{{masks[index / 2]}}}};
    Stage stage(test, stopwatch().stream(), 0xcd);
    const auto hash = [&] {
      stage.poison_outputs();
      stage.run({});
      return stopwatch().hash(*stage.output_buffers().back());
    };
    const std::uint64_t first = hash();
    ASSERT_TRUE(stage.answers() == reference_answers(test)) << index;
    for (int run = 0; run < 1000; ++run) {
      busy = run >= 500;
      ASSERT_EQ(hash(), first) << index;
    }
  }
}

}  // namespace
}  // namespace pixelproof
