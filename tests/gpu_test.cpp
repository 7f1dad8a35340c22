// What only a GPU can show: graphs, scaling, and a card that is busy with something else.
#include <atomic>
#include <thread>

#include <fmt/format.h>

#include "bench/contest.hpp"
#include "bench/large.hpp"
#include "bench/sampling.hpp"
#include "bench/workload.hpp"
#include "harness/patterns.hpp"
#include "harness/stage.hpp"
#include "proptests/generate/classes.hpp"
#include "proptests/judge/campaign.hpp"
#include "proptests/properties.hpp"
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
  for (const Operator* op : operators()) {
    for (int index = 0; index < 40; ++index) {
      Case test;
      with_draw(1, op->name, index, [&](Draw& draw) { test = properties_of(op->name).generate(draw); });
      test.placement.in_place = false;
      Stage stage(test, stopwatch().stream(), 0xcd);
      const Stopwatch::Work replay = stopwatch().as_graph([&] { stage.run({}); });
      ASSERT_TRUE(replay) << op->name << " " << index;
      replay();
      stage.poison_outputs();
      replay();
      ASSERT_TRUE(stage.answers() == reference_answers(test)) << op->name << " " << index;
    }
  }
}

TEST_F(Gpu, TenTimesThePixelsCostAtMostTwelveTimesTheTimeAndTenTimesTheScratch) {
  for (const Operator* op : operators()) {
    const Case source = usual_case(*op);
    const auto cost = [&](std::int64_t height) {
      const Case test = tiled_case(source, 4096, height, 1);
      Stage stage(test, stopwatch().stream(), 0xcd);
      const Buffer scratch(stage.run({}).scratch_bytes, stopwatch().stream());
      const auto work = [&] { stage.run({.scratch = {scratch.data(), scratch.size()}}); };
      std::vector<double> times(11);
      std::ranges::generate(times, [&] { return stopwatch().time(work, true, true).seconds; });
      return std::pair(median(times), scratch.size());
    };
    const auto [small_time, small_scratch] = cost(4096);
    const auto [large_time, large_scratch] = cost(40960);
    fmt::print("{}: {:.1f} times the time; scratch of {} and {} bytes\n", op->name, large_time / small_time,
               small_scratch, large_scratch);
    EXPECT_LE(large_time, 12 * small_time) << op->name;
    EXPECT_LE(large_scratch, 10 * small_scratch) << op->name;
  }
}

/// For compute-sanitizer, from which `verify` would hide a read of unwritten scratch by poisoning it.
class Sanitized : public testing::TestWithParam<std::string> {};

constexpr std::size_t sanitized_cases = 12;
constexpr std::size_t cases_across_tiles = 2;
constexpr std::size_t draws_across_tiles = 100;           // Some variants take small images alone.
constexpr std::int64_t most_taps_across_tiles = 17 * 17;  // racecheck is slow.

std::vector<Case> cases_taken(const Operator& op, const VariantInfo& info, Backend backend) {
  std::vector<Case> taken;
  for (std::size_t index = 0; index < 100 * sanitized_cases && taken.size() < sanitized_cases; ++index) {
    Case test;
    with_draw(2, op.name, index, [&](Draw& draw) {
      draw.tile_scale = taken.size() < cases_across_tiles && index < draws_across_tiles ? 1 : 0;
      draw.whole_vectors = index % 2 == 1;
      test = properties_of(op.name).generate(draw);
    });
    test = aimed(test, info.aim, index);
    if (!accepted_by(test, {info.name}, backend).front()) continue;
    if (!spans_tiles(test) || largest_window_area(test) <= most_taps_across_tiles) taken.push_back(test);
  }
  return taken;
}

TEST_P(Sanitized, EverySoundVariantKeepsItsClaim) {
  if (const auto reason = why_unavailable(Backend::gpu)) GTEST_SKIP() << *reason;
  const Operator& op = find_operator(GetParam());
  for (const RegisteredVariant* variant : variants(op.name, Backend::gpu)) {
    const VariantInfo& info = variant->info;
    if (info.role != Role::own) continue;
    const std::vector<Case> cases = cases_taken(op, info, Backend::gpu);
    EXPECT_EQ(cases.size(), sanitized_cases) << info.name;
    for (const Case& test : cases) {
      Stage stage(test, Backend::gpu, 0xcd);
      stage.run({.variant = info.name});
      ASSERT_FALSE(judge_case(test, reference_answers(test), stage.answers(), info.accuracy))
          << info.name << " " << &test - cases.data();
    }
  }
}

/// With no GPU, this shows that a new variant needs an `aim`.
TEST(Generators, ReachEverySoundVariantOftenEnoughToSanitizeIt) {
  for (const Operator* op : operators()) {
    for (const RegisteredVariant* variant : variants(op->name, Backend::sim)) {
      if (variant->info.role != Role::own) continue;
      EXPECT_EQ(cases_taken(*op, variant->info, Backend::sim).size(), sanitized_cases) << variant->info.name;
    }
  }
}

Names operator_names() {
  Names names;
  for (const Operator* op : operators()) names.push_back(op->name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Gpu, Sanitized, testing::ValuesIn(operator_names()),
                         [](testing::TestParamInfo<std::string> op) {
                           std::ranges::replace(op.param, '-', '_');
                           return op.param;
                         });

/// Half of the runs are beside other work.
void expect_one_hash_in_a_thousand_runs(const std::vector<Case>& cases) {
  std::atomic<bool> busy = false;
  const std::jthread competitor([&](const std::stop_token& stop) {
    const OwnedStream stream(Backend::gpu);
    for (std::uint64_t seed = 0; !stop.stop_requested(); ++seed) {
      for (int queued = 0; busy && queued < 8; ++queued)
        device(Backend::gpu).jostle(stream.get().handle, fold(seed, queued));
      synchronize(stream.get());
    }
  });
  for (const Case& test : cases) {
    Stage stage(test, stopwatch().stream(), 0xcd);
    const auto hash = [&] {
      stage.poison_outputs();
      stage.run({});
      std::uint64_t all = 0;
      for (const Buffer* buffer : stage.output_buffers()) all = fold(all, stopwatch().hash(*buffer));
      return all;
    };
    const std::uint64_t first = hash();
    ASSERT_TRUE(stage.answers() == reference_answers(test)) << describe(test);
    for (int run = 0; run < 1000; ++run) {
      busy = run >= 500;
      ASSERT_EQ(hash(), first) << describe(test);
    }
  }
}

TEST_F(Gpu, AThousandLabelingsGiveOneHashOnAnIdleOrBusyCard) {
  constexpr std::int64_t side = 1024;
  std::vector<Image> masks{random_mask(side, side, 1, 59, 1), random_mask(side, side, 1, 41, 1)};
  for (std::size_t index = 0; index < names_of(Pattern{}).size(); ++index)
    masks.push_back(pattern_mask(static_cast<Pattern>(index), side, side));
  std::vector<Case> cases;
  for (const Image& mask : masks) {
    for (const char* connectivity : {"4", "8"})
      cases.push_back({"label", {{"connectivity", connectivity}}, {{{mask}}}});
  }
  expect_one_hash_in_a_thousand_runs(cases);
}

TEST_F(Gpu, AThousandMeasurementsGiveOneHashOnAnIdleOrBusyCard) {
  std::vector<Case> cases;
  for (const char* op : {"measure", "histogram", "label", "label-stats"}) {
    for (const Workload& workload : workloads_of(op, Suite::headline)) {
      if (!workload.name.starts_with("label") && !workload.name.starts_with("stats"))
        cases.push_back(workload.make());
    }
  }
  ASSERT_EQ(cases.size(), 9U);
  expect_one_hash_in_a_thousand_runs(cases);
}

}  // namespace
}  // namespace pixelproof
