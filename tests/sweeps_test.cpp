#include "proptests/judge/sweeps.hpp"

#include <bit>
#include <set>

#include "harness/compare/compare.hpp"
#include "proptests/judge/sweep_stage.hpp"
#include "reference/byte_answers.hpp"
#include "reference/convert.hpp"
#include "runtime/random.hpp"
#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

constexpr std::array roundings{Rounding::nearest_even, Rounding::nearest_away, Rounding::toward_zero};
constexpr SpaceLimits sample{.inputs = 256, .window_area = 6, .part_pixels = 128};

InputSpace space_named(const std::string& name, const SpaceLimits& limits = sample) {
  const std::vector<InputSpace> all = input_spaces(limits);
  return *std::ranges::find(all, name, &InputSpace::name);
}

/// Half are at or next to the ends, where the caps and the empty alpha are.
Image edgy_bytes(Random& random, int channels) {
  Image image({Type::u8, 300, 1, channels});
  for (std::uint8_t& byte : image.bytes)
    byte = random.below(2) == 0 ? random.below(256) : random.below(5) - 2;
  return image;
}

TEST(ByteAnswers, CompositesAreTheReferences) {
  Random random(1);
  const InputSpace space = space_named("u8-pixels");
  for (std::size_t setting = 0; setting < space.settings; ++setting) {
    const SweepCall call = space.part(setting, 0).calls.front();
    const std::vector in{edgy_bytes(random, 2), edgy_bytes(random, 2)};
    const Image right = reference_answers({"composite", call.flags, {{in}}}).front().image;
    for (std::size_t at = 0; at < right.bytes.size(); at += 2) {
      const reference::ByteComposite answer(in[0].bytes[at + 1], in[1].bytes[at + 1], call.layout.parameters);
      ASSERT_EQ(answer.colour(in[0].bytes[at], in[1].bytes[at]), right.bytes[at]) << flags_text(call.flags);
      ASSERT_EQ(answer.alpha(), right.bytes[at + 1]) << flags_text(call.flags);
    }
  }
}

TEST(ByteAnswers, FloatsAreTheReferences) {
  std::vector<std::uint32_t> patterns(512);
  for (std::uint32_t top = 0; top < patterns.size(); ++top) patterns[top] = top << 23;
  for (int halves = 1; halves < 515; ++halves) {
    for (const float scale : {1.0F, 255.0F})
      patterns.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(halves) / 2 / scale));
  }
  for (const std::uint32_t bits : std::vector(patterns))
    patterns.insert(patterns.end(), {bits - 1, bits + 1});
  Image in({Type::f32, std::ssize(patterns), 1, 1});
  std::memcpy(in.bytes.data(), patterns.data(), in.bytes.size());
  for (const Rounding rounding : roundings) {
    for (const unsigned scale : {1, 255}) {
      const Image right =
          reference::round_once(reference::convert(in, {static_cast<float>(scale)}), Type::u8, rounding);
      for (std::size_t at = 0; at < patterns.size(); ++at)
        ASSERT_EQ(reference::byte_from_float(patterns[at], scale, rounding), right.bytes[at]) << patterns[at];
    }
  }
}

TEST(InputSpaces, HoldEveryInputOnce) {
  std::vector<bool> met(1 << 24);
  for (std::uint32_t index = 0; index < met.size(); ++index) met[swept_input(index) % met.size()] = true;
  EXPECT_EQ(std::ranges::count(met, false), 0);

  for (const auto& [name, settings, bits] :
       {std::tuple("u8-pixels", 72U, 32), {"u8-blends", 12U, 24}, {"f32-to-u8", 6U, 32}}) {
    const InputSpace space = space_named(name, {});
    std::set<Flags> distinct;
    for (std::size_t setting = 0; setting < space.settings; ++setting)
      distinct.insert(space.part(setting, 0).setting);
    EXPECT_EQ(distinct.size(), settings);
    std::uint64_t next = 0;
    for (std::size_t part = 0; part < space.parts_per_setting; ++part) {
      const SweepLayout layout = space.part(0, part).calls.front().layout;
      ASSERT_EQ(layout.first, next);
      next += std::uint64_t{layout.width} * layout.height;
    }
    EXPECT_EQ(next, std::uint64_t{1} << bits);
  }
}

TEST(InputSpaces, HoldEveryColour) {
  for (const std::string name : {"nv12-to-rgb", "rgb-to-nv12", "rgb-to-gray"}) {
    const InputSpace space = space_named(name, {});
    std::vector<bool> met(1 << 24);
    for (std::size_t part = 0; part < space.parts_per_setting; ++part) {
      const Image frame = space.part(0, part).test.value().first_input();
      const std::int64_t height = frame.channels == 3 ? frame.height : frame.height / 3 * 2;
      for (std::int64_t y = 0; y < height; ++y) {
        for (std::int64_t x = 0; x < frame.width; ++x) {
          const std::uint8_t* own = frame.address(frame.index(x, y, 0));
          const std::uint8_t* rest =
              frame.channels == 3 ? own + 1 : frame.address(frame.index(x / 2 * 2, height + y / 2, 0));
          met[own[0] << 16 | rest[0] << 8 | rest[1]] = true;
        }
      }
    }
    EXPECT_EQ(std::ranges::count(met, false), 0) << name;
  }
}

class Sweeps : public OnEachBackend {
 protected:
  static std::map<std::string, SweepVerdict> verdicts_of(const InputSpace& space,
                                                         const std::vector<std::string>& variants = {}) {
    std::map<std::string, SweepVerdict> verdicts;
    for (const SweepVerdict& verdict :
         run_sweep(space, {GetParam(), variants, 1, 1}, [](double /*share*/) {}))
      verdicts[verdict.variant] = verdict;
    return verdicts;
  }
};
PIXELPROOF_ON_EACH_BACKEND(Sweeps);

TEST_P(Sweeps, TheWindowsTakeEverySum) {
  const InputSpace space = space_named("u8-sums", {.window_area = 12});
  for (const SweepCall& call : space.part(space.settings - 1, 0).calls) {
    const Shape& shape = call.inputs.front();
    const DeviceArray<std::uint8_t> in(std::vector<std::uint8_t>(shape.samples()), GetParam());
    const DeviceArray<std::uint8_t> right(in.values(), GetParam());
    const DeviceArray<std::uint8_t> got(in.values(), GetParam());
    SweepLayout layout = call.layout;
    std::tie(layout.inputs[0], layout.right, layout.got) = std::tuple(in.data(), right.data(), got.data());
    Context context(GetParam(), {});
    for (const RegisteredVariant* helper : variants(SweepLayout::op, GetParam())) {
      if (helper->info.name == space.name) helper->run(&layout, context);
    }
    const std::vector<std::uint8_t> pixels = in.values();
    std::set<int> sums;
    for (std::int64_t y = 0; y < call.judged_rows; ++y) {
      for (std::int64_t x = 0; x + layout.window.width <= shape.width; ++x) {
        int sum = 0;
        for (int tap = 0; tap < 12; ++tap)
          sum += pixels.at(shape.index(x + tap % layout.window.width, y + tap / layout.window.width, 0));
        sums.insert(sum);
      }
    }
    EXPECT_EQ(sums.size(), 255U * 12 + 1) << flags_text(call.flags);
  }
}

TEST_P(Sweeps, EveryExactVariantIsRightOnASample) {
  std::map<std::string, std::map<std::string, SweepVerdict>> all;
  for (const InputSpace& space : input_spaces(sample)) {
    for (const auto& [name, verdict] : all[space.name] = verdicts_of(space))
      EXPECT_EQ(verdict.failure, "") << name;
  }
  EXPECT_EQ(all["u8-pixels"]["packed-flat"].inputs, 72U * 256);
  EXPECT_EQ(all["u8-blends"]["packed-blend"].inputs, 12U * 256);
  EXPECT_EQ(all["u8-sums"]["tensor-running-sum"].inputs, 3U * (255 * 21 + 6));
  EXPECT_EQ(all["u8-sums"]["register-sum"].covered.substr(0, 29), "9 of 18 settings (area 3|5|6,");
  EXPECT_EQ(all["f32-to-u8"]["fused-flat"].covered,
            "2 of 6 settings (rounding nearest-even, scale 1|255); it does not take the rest");
  EXPECT_FALSE(all["u8-pixels"].contains("float-arithmetic"));
}

TEST_P(Sweeps, CatchFlawedVariants) {
  for (const auto& [space, variant] : {std::pair("u8-pixels", "shift-by-8"),
                                       {"u8-blends", "mask-inverted"},
                                       {"u8-sums", "truncating-divide"},
                                       {"u8-sums", "round-per-pass"}}) {
    auto verdicts = verdicts_of(space_named(space), {variant, "auto"});
    EXPECT_NE(verdicts[variant].failure.find("but should be"), std::string::npos) << variant;
    EXPECT_EQ(verdicts.at("auto").failure, "");
  }
}

TEST_P(Sweeps, AVariantCannotPassOnAnothersOutput) {
  const InputSpace space = space_named("f32-to-u8");
  SweepCall call = space.part(0, 0).calls.front();
  call.run = [run = call.run](auto in, const ImageView& out, const Options& options) {
    if (options.variant != "idle") run(in, out, options);
  };
  SweepStage stage(space, GetParam());
  stage.set(call);
  const std::vector<std::string> failures = stage.failures_of({"idle", "auto", "idle"});
  EXPECT_NE(failures[0], "");
  EXPECT_EQ(failures[1], "");
  EXPECT_EQ(failures[2], failures[0]);

  call.flags["offset"] = "9";
  EXPECT_TRUE(throws(ErrorKind::device_failure, "differ from the reference", [&] { stage.audit(0); }));
}

}  // namespace
}  // namespace pixelproof
