// `bench --suite sweep`: its draws, its contests on the simulator, and its summary.
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "bench/content.hpp"
#include "bench/contest.hpp"
#include "bench/sweep.hpp"
#include "bench/sweep_summary.hpp"
#include "harness/compare/compare.hpp"
#include "harness/stage.hpp"
#include "runtime/hash.hpp"
#include "tests/helpers.hpp"

namespace pixelproof::drawn_test {
namespace {

Names names_in(const std::vector<Workload>& workloads) {
  Names names;
  std::ranges::transform(workloads, std::back_inserter(names), &Workload::name);
  return names;
}

TEST(Drawn, EveryOperatorTakesWhatIsDrawnForIt) {
  std::set<std::string> ops;
  for (const Workload& workload : sweep_workloads(operators(), 1, 30 * std::ssize(operators()), 32)) {
    const Prepared prepared(workload);
    EXPECT_NO_THROW(Stage(prepared.test, Backend::sim, 0).run({.dry_run = true})) << workload.name;
    for (const Case& probe : prepared.probes)
      EXPECT_NO_THROW(Stage(probe, Backend::sim, 0).run({.dry_run = true})) << workload.name;
    ops.insert(workload.op);
  }
  EXPECT_EQ(ops.size(), operators().size());
}

TEST(Drawn, AWorkloadDependsOnItsSeedAndNumberAlone) {
  const std::vector<Workload> all = sweep_workloads(operators(), 7, 3 * std::ssize(operators()), 16);
  const Workload alone = sweep_workloads({&find_operator("convert")}, 7, 3, 16).back();
  const auto same = std::ranges::find(all, alone.name, &Workload::name);
  ASSERT_NE(same, all.end());
  EXPECT_TRUE(same->make() == alone.make());
  EXPECT_EQ(alone.drawn->again,
            "pixelproof bench convert --suite sweep --seed 7 --count 3 --workload 'convert-s7n3-*'");
}

/// Results from other machines are compared by these names.
TEST(Drawn, ASeedDrawsTheSameEverywhere) {
  EXPECT_EQ(names_in(sweep_workloads({&find_operator("convert")}, 1, 2)),
            (Names{"convert-s1n1-u8x1-4of1834x1709-scaled-to-f32-smooth-ragged",
                   "convert-s1n2-f16x3-1of2994x427-affine-to-f32-noise"}));
}

TEST(Drawn, ContentIsWhatItsNameSays) {
  for (const Type type : PixelTypes::all) {
    const Shape shape{type, 1000, 600, 1};
    const auto share_of_steps = [&](Content content, auto holds) {
      const Image image = image_of(content, shape, 1);
      double count = 0;
      for (std::int64_t at = 1; at < image.samples(); ++at)
        count += holds(std::fabs(image.get(at) - image.get(at - 1)) / white_of(type)) ? 1 : 0;
      return count / static_cast<double>(image.samples());
    };
    const double least_step = is_floating(type) ? std::ldexp(1, -traits_of(type).digits) : 1 / white_of(type);
    EXPECT_GT(share_of_steps(Content::ties, [&](double step) { return step == least_step; }), 0.99);
    EXPECT_GT(share_of_steps(Content::flat, [](double step) { return step == 0; }), 0.7);
    EXPECT_GT(share_of_steps(Content::smooth, [](double step) { return step > 0 && step < 0.05; }), 0.8);
    EXPECT_GT(share_of_steps(Content::noise, [](double step) { return step > 0.05; }), 0.8);
    if (!is_floating(type)) continue;
    EXPECT_NEAR(share_of_steps(Content::holes, [](double step) { return std::isnan(step); }), 2e-4, 1e-4);
  }
}

TEST(Drawn, PatchesOfTheReferenceCoverEachCorner) {
  const Case test = RandomWorkload{"blur", {{"size", "3"}}, Type::u16, {2}, 300, 200, 3}.named("", {}).make();
  const Expected expected(test, 1e9);
  const std::vector<Answer> right = reference_answers(test);
  EXPECT_EQ(expected.fault_in(test, right), std::nullopt);
  for (const auto& [item, x, y] : {std::tuple(0, 0, 0), {0, 299, 0}, {2, 0, 199}, {2, 299, 199}}) {
    std::vector<Answer> got = right;
    *got[item].image.address(got[item].image.index(x, y, 1)) ^= 1;
    const std::string fault = expected.fault_in(test, got).value_or("");
    EXPECT_TRUE(fault.starts_with(fmt::format("image {}, x {}, y {}, channel 1 is", item, x, y))) << fault;
  }
}

const GpuDescription invented_gpu{.multiprocessors = 100, .l2_bytes = 1 << 26, .peak_bytes_per_second = 1e12};

/// Runs work on the simulator, and gives each sample the next of the scripted times, or else the last.
class SimulatedStopwatch final : public Stopwatch {
 public:
  explicit SimulatedStopwatch(std::vector<double> script = {1e-5}) : script_(std::move(script)) {}

  Sample time(const Work& work, bool /*cold*/, bool hold) override {
    if (samples_ < script_.size()) work();  // The later ones would only repeat themselves.
    synchronize(stream());
    return {script_[std::min(samples_++, script_.size() - 1)], 1e9, hold};
  }
  GpuDescription describe() override { return invented_gpu; }
  Stream stream() override { return Backend::sim; }
  Work as_graph(const Work& /*work*/) override { return nullptr; }
  std::vector<LaunchProfile> profile(const Work& /*work*/) override { return {}; }
  void copy_by_engine(const Buffer& /*to*/, const Buffer& /*from*/) override {}
  void copy_by_kernel(const Buffer& /*to*/, const Buffer& /*from*/) override {}
  std::uint64_t hash(const Buffer& buffer) override {
    std::vector<std::uint8_t> bytes(buffer.size());
    buffer.download(bytes.data(), bytes.size());
    return fold_bytes(0, bytes);
  }

 private:
  std::vector<double> script_;
  std::size_t samples_ = 0;
};

TEST(Drawn, EachOperatorsContestEndsInAnEntry) {
  for (const Workload& workload : sweep_workloads(operators(), 2, 2 * std::ssize(operators()), 64)) {
    SimulatedStopwatch watch;
    const Json entry = sweep_entry(run_contest(workload, Prepared(workload), {}, watch), invented_gpu);
    EXPECT_FALSE(entry.contains("errors")) << entry;
    EXPECT_NEAR(entry.value("share", 0.0), 1, 1e-9) << entry;
  }
}

TEST(Visitors, AreJudgedAndHashedByWhatTheyLastGave) {
  const Workload workload = RandomWorkload{"blur", {{"size", "3"}}, Type::u8, {1}, 40, 30, 2}.named("b", {});
  const std::vector<Answer> right = reference_answers(workload.make());
  std::vector<Answer> wrong = right;
  wrong.back().image.bytes.back() ^= 8;
  const auto row_of = [&](const std::vector<Answer>& first, const std::vector<Answer>& second) {
    int calls = 0;
    const Visitor visitor{{.name = "theirs", .role = Role::peer}, true, [&](const Case& /*test*/) {
                            return Visitor::Entry{[] {}, [&] { return calls++ == 0 ? first : second; }};
                          }};
    SimulatedStopwatch watch;
    const Json row = run_contest(workload, Prepared(workload), {{"auto"}, false, {visitor}}, watch).back();
    EXPECT_EQ(row.at("output_hash"), fmt::format("{:016x}", hash_of(second)));
    return std::pair<std::string, bool>(row.at("check"), row.at("repeated"));
  };
  using Fared = std::pair<std::string, bool>;
  EXPECT_EQ(row_of(right, right), Fared("exact", true));
  EXPECT_EQ(row_of(wrong, wrong), Fared("wrong", true));
  EXPECT_EQ(row_of(right, wrong), Fared("wrong", false));
  EXPECT_EQ(row_of(wrong, right), Fared("wrong", false));
}

class DrawnContest : public testing::Test {
 protected:
  DrawnContest() { workload.drawn = Drawn{"noise", "again", {}}; }

  [[nodiscard]] Json row_of(const std::string& variant, std::vector<double> script,
                            const Names& named = {}) const {
    SimulatedStopwatch watch(std::move(script));
    for (const Json& row : run_contest(workload, Prepared(workload), {named}, watch)) {
      if (row.at("variant") == variant) return row;
    }
    return {};
  }

  // Its variants are `per-sample` and then two others. It has one probe.
  Workload workload = RandomWorkload{"border", {{"top", "1"}}, Type::u8, {1}, 40, 30, 1}.named("drawn", {});
};

TEST_F(DrawnContest, AVariantThatLosesOnAProbeIsNotRun) {
  const Json row = row_of("per-sample", {1e-5, 1e-3, 1e-3, 1e-5});
  EXPECT_EQ(row.at("check"), "not run");
  EXPECT_FALSE(row.contains("real_time"));
}

TEST_F(DrawnContest, ASlowFirstRunIsForgiven) {
  EXPECT_EQ(row_of("per-sample", {1e-5, 1e-3, 1e-5}).at("rounds").size(), 5U);
}

TEST_F(DrawnContest, AVariantIsDroppedAfterOneSlowSample) {
  const Json row = row_of("per-sample", {1e-5, 1e-5, 4e-5, 1e-5});
  EXPECT_EQ(row.at("note"), "dropped after one slow sample");
  EXPECT_NEAR(row.at("real_time").get<double>(), 40, 1e-9);
  EXPECT_EQ(row.at("check"), "exact");
  EXPECT_FALSE(row.contains("repeated"));
}

TEST_F(DrawnContest, ANamedVariantIsNeverDropped) {
  EXPECT_EQ(row_of("per-sample", {1e-5, 1e-3}, {"per-sample"}).at("rounds").size(), 5U);
}

TEST_F(DrawnContest, AutosRowRecordsWhatWasDrawn) {
  const Json drawn = row_of("auto", {1e-5}).at("drawn");
  EXPECT_EQ(drawn.at("flags"), (Json{{"top", "1"}}));
  EXPECT_EQ(drawn.at("inputs").at(0).at("width"), 40);
  EXPECT_EQ(drawn.at("samples"), 40 * 31);
}

TEST_F(DrawnContest, AWrongBaselineIsAnErrorOfThatWorkloadAlone) {
  workload = RandomWorkload{"blur", {{"size", "3"}}, Type::u8, {1}, 40, 30, 1}.named("drawn", {});
  workload.drawn = Drawn{};
  workload.baseline = "truncating-divide";
  const Json entry = sweep_entry(Json::array({row_of("auto", {1e-5})}), invented_gpu);
  EXPECT_FALSE(entry.contains("share"));
  EXPECT_TRUE(entry.at("errors").at(0).value("message", "").starts_with("the baseline variant")) << entry;
}

Json invented_row(const std::string& variant, double microseconds, const Json& more = Json::object()) {
  Json row{{"variant", variant},  {"role", "own"},  {"accuracy", "exact"}, {"check", "exact"},
           {"workload", "drawn"}, {"op", "filter"}, {"sm_mhz", 1000},      {"real_time", microseconds}};
  row.update(more);
  return row;
}

/// The copy takes 100 us, in which the invented card does 1.28e9 taps.
Json invented_entry(double microseconds, double taps = 0, double bytes = 9e7,
                    const std::vector<Json>& others = {}) {
  const Json drawn{{"again", ""}, {"taps", taps}, {"samples", 1e7}};
  Json rows = others;
  rows.push_back(invented_row("copy", 100, {{"role", "copy"}, {"check", ""}}));
  rows.push_back(
      invented_row("auto", microseconds, {{"chosen", "tiled"}, {"bytes", bytes}, {"drawn", drawn}}));
  return sweep_entry(rows, invented_gpu);
}

TEST(SweepSummary, HoldsAWorkloadToItsTrafficOrItsTaps) {
  EXPECT_EQ(invented_entry(400, 9).at("limit"), "memory");
  EXPECT_DOUBLE_EQ(invented_entry(400, 9).at("share_of_need"), 0.25);
  EXPECT_EQ(invented_entry(400, 9, 1e6).at("limit"), "launch");
  const Json wide = invented_entry(400, 256);
  EXPECT_EQ(wide.at("limit"), "arithmetic");
  EXPECT_DOUBLE_EQ(wide.at("share"), 0.25);
  EXPECT_DOUBLE_EQ(wide.at("share_of_need"), 0.5);
  EXPECT_DOUBLE_EQ(wide.at("taps_per_second"), 6.4e12);
}

TEST(SweepSummary, AutoIsBehindOnlyRightVariantsAndPeersThatLeadByATenth) {
  const Json behind =
      invented_entry(400, 0, 9e7,
                     {invented_row("close", 370), invented_row("faster", 320), invented_row("tiled", 300),
                      invented_row("wrong", 100, {{"check", "wrong"}}),
                      invented_row("inexact", 100, {{"accuracy", "bounded"}}),
                      invented_row("theirs", 200, {{"role", "peer"}, {"check", "not judged"}})})
          .at("behind");
  ASSERT_EQ(behind.size(), 2U) << behind;
  EXPECT_EQ(behind[0].at("variant"), "theirs");
  EXPECT_EQ(behind[1].at("variant"), "faster");
  EXPECT_DOUBLE_EQ(behind[1].at("ratio"), 1.25);
}

TEST(SweepSummary, GivesQuartilesAndPutsTheWorstAgainstItsNeedFirst) {
  const Json summary = sweep_summary(
      {invented_entry(100), invented_entry(1000, 1024), invented_entry(500), invented_entry(200)});
  EXPECT_EQ(summary.at("workloads").at(0).at("microseconds"), 500);
  const Json& shares = summary.at("shares");
  EXPECT_DOUBLE_EQ(shares.at("least"), 0.1);
  EXPECT_DOUBLE_EQ(shares.at("lower_quartile"), 0.175);
  EXPECT_DOUBLE_EQ(shares.at("median"), 0.35);
  EXPECT_DOUBLE_EQ(shares.at("upper_quartile"), 0.625);
  EXPECT_EQ(summary.at("operators").at("filter"), shares);
}

}  // namespace
}  // namespace pixelproof::drawn_test
