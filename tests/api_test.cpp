#include <cmath>
#include <thread>

#include <pixelproof/blur.hpp>
#include <pixelproof/border.hpp>
#include <pixelproof/composite.hpp>
#include <pixelproof/convert.hpp>
#include <pixelproof/filter.hpp>
#include <pixelproof/label.hpp>
#include <pixelproof/measure.hpp>
#include <pixelproof/resize.hpp>

#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

using Bytes = std::vector<std::uint8_t>;

class Api : public OnEachBackend {
 protected:
  static Options options(std::uint32_t* flag = nullptr, std::string_view variant = "auto") {
    return {.stream = GetParam(), .variant = variant, .flag = flag};
  }
  template <class T = std::uint8_t>
  static DeviceArray<T> array(const std::vector<T>& values) {
    return {values, GetParam()};
  }
  /// The variants that are meant to be right.
  static std::vector<std::string> sound(std::string_view op) {
    std::vector<std::string> names;
    for (const RegisteredVariant* variant : variants(op, GetParam())) {
      if (variant->info.role == Role::own) names.push_back(variant->info.name);
    }
    return names;
  }
  /// Runs a call, unless the variant declines it.
  template <class Call>
  static bool taken(Call call) {
    return !throws(ErrorKind::not_accepted, "", call);
  }
};
PIXELPROOF_ON_EACH_BACKEND(Api);

TEST_P(Api, ARegionSeesAndWritesNothingOutsideItself) {
  const auto in = array(Bytes{99, 3, 6, 99});
  const auto out = array(Bytes(4, 7));
  blur(in.view(Type::u8, 4).region(1, 0, 2, 1), out.view(Type::u8, 4).region(2, 0, 2, 1),
       {.window = Window{3, 1}}, options());
  EXPECT_EQ(out.values(), (Bytes{7, 7, 3, 3}));
}

TEST_P(Api, BadViewsAreRefused) {
  const auto memory = array(Bytes(64));
  const auto out = array(Bytes(64));
  const auto convert_from = [&](ImageView view) {
    return [&, view] { convert(view, out.view(Type::u8, 4, 2), {}, options()); };
  };
  EXPECT_TRUE(refuses("null", convert_from({nullptr, Type::u8, 4, 2})));
  EXPECT_TRUE(refuses("each side", convert_from(memory.view(Type::u8, 0, 2))));
  EXPECT_TRUE(refuses("5 channels", convert_from({memory.data(), Type::u8, 4, 2, 5})));
  EXPECT_TRUE(
      refuses("pitch of 3", convert_from({.data = memory.data(), .width = 4, .height = 2, .row_pitch = 3})));
  EXPECT_TRUE(refuses("multiples of 2", convert_from({memory.data() + 1, Type::u16, 4, 2})));
  EXPECT_TRUE(refuses(
      "2^56", convert_from({.data = memory.data(), .width = 4, .height = 2, .row_pitch = INT64_MIN})));
  EXPECT_TRUE(refuses("must be 4 x 3", convert_from(memory.view(Type::u8, 4, 3))));
  EXPECT_TRUE(refuses("does not lie inside", [&] { return memory.view(Type::u8, 4, 2).region(3, 0, 2, 1); }));
}

TEST_P(Api, OverlapIsRefusedExceptPointwiseInPlace) {
  const auto memory = array(Bytes{1, 2, 3, 4});
  const ImageView all = memory.view(Type::u8, 4);
  EXPECT_TRUE(refuses("overlaps", [&] { blur(all, all, {.window = Window{1, 1}}, options()); }));
  EXPECT_TRUE(
      refuses("overlaps", [&] { convert(all.region(0, 0, 3, 1), all.region(1, 0, 3, 1), {}, options()); }));
  convert(all, all, {.scale = 2}, options());
  EXPECT_EQ(memory.values(), (Bytes{2, 4, 6, 8}));
}

TEST_P(Api, AResizeOfTenTimesTheRowsFallsToNoSlowerVariant) {
  constexpr std::int64_t width = 4096;
  const Buffer in(width * 40960, GetParam());
  const Buffer out(in.size(), GetParam());
  for (const Resampling how : {Resampling{}, {ResizeFilter::nearest}, {ResizeFilter::area}}) {
    const auto picked = [&](std::int64_t height) {
      return resize(ImageView{in.data(), Type::u8, width, height},
                    ImageView{out.data(), Type::u8, 2731, height * 2 / 3 + 1}, {how},
                    {.stream = GetParam(), .dry_run = true})
          .variant;
    };
    EXPECT_EQ(picked(4096), picked(40960));
  }
}

TEST_P(Api, VariantsAreNamedOrRefused) {
  const auto in = array<float>({1});
  const auto out = array<float>({0});
  const auto blur_by = [&](const char* name) {
    return [&, name] {
      return blur(in.view(Type::f32, 1), out.view(Type::f32, 1), {.window = Window{1, 1}},
                  options(nullptr, name));
    };
  };
  EXPECT_EQ(blur_by("auto")().variant, "interval-sum");
  EXPECT_EQ(blur_by("plainest")().variant, "naive");
  EXPECT_TRUE(throws(ErrorKind::not_accepted, "integer types", blur_by("separable")));
  EXPECT_TRUE(refuses("no variant 'fastest'", blur_by("fastest")));
}

TEST_P(Api, TheCallersScratchIsUsedAndTheRunningSumNeedsNone) {
  const auto in = array(Bytes(12, 9));
  const auto out = array(Bytes(12));
  const auto scratch = array(Bytes(48));
  Options chosen = options(nullptr, "separable");
  chosen.scratch = std::as_writable_bytes(std::span(scratch.data(), 48));
  const BlurParameters parameters{.window = Window{3, 3}, .border = {BorderMode::replicate}};
  EXPECT_EQ(blur(in.view(Type::u8, 4, 3), out.view(Type::u8, 4, 3), parameters, chosen).scratch_bytes, 48U);
  EXPECT_EQ(scratch.values()[0], 27);
  for (const char* variant : {"auto", "packed-running-sum", "tensor-running-sum"}) {
    const CallInfo fast =
        blur(in.view(Type::u8, 4, 3), out.view(Type::u8, 4, 3), parameters, options(nullptr, variant));
    EXPECT_EQ(fast.scratch_bytes, 0U) << variant;
  }
}

TEST_P(Api, LabelingTakesAtMostFourBytesOfScratchAPixel) {
  constexpr int height = 40;
  for (const int width : {1, 2, 5, 6, 17, 32, 33, 36, 64, 65, 97}) {
    const std::size_t pixels = std::size_t{height} * width;
    const auto in = array(Bytes(pixels, 1));
    const auto out = array(std::vector<int>(pixels));
    EXPECT_LE(label(in.view(Type::u8, width, height), out.view(Type::s32, width, height), {}, options())
                  .scratch_bytes,
              4 * pixels)
        << width;
    EXPECT_EQ(out.values(), std::vector<int>(pixels, 1));
  }
}

TEST_P(Api, ABadWindowOnTheDeviceSetsTheFlagAndSkipsItsImage) {
  const auto in = array(Bytes{4, 8, 4, 8});
  for (const Window bad : {Window{0, 1}, Window{4, 1}, Window{2, 1, 2, 0}, Window{2, 1, -2, 0}}) {
    for (const std::string& variant : sound("blur")) {
      const auto out = array(Bytes(4, 1));
      const auto flag = array<std::uint32_t>({0});
      const auto windows = array<Window>({bad, {2, 1}});
      const BlurParameters parameters{PerImage<Window>::from_device(windows.data(), {3, 1})};
      if (!taken([&] {
            blur(ImageView{in.data(), Type::u8, 2, 1, 1, 2}, ImageView{out.data(), Type::u8, 2, 1, 1, 2},
                 parameters, options(flag.data(), variant));
          }))
        continue;
      EXPECT_EQ(out.values(), (Bytes{1, 1, 2, 6})) << variant;
      EXPECT_EQ(flag.values()[0], flag_bad_parameter) << variant;
    }
  }
}

TEST_P(Api, BadPadsAndWeightsOnTheDeviceSetTheFlag) {
  const auto in = array(Bytes{5});
  const auto out = array(Bytes(2, 1));
  const auto pads = array<Pads>({{0, 2}});
  const auto values = array<float>({NAN});
  const auto weights = array<Weights>({{values.data(), {1, 1}}});
  for (const std::string& variant : sound("border")) {
    const auto flag = array<std::uint32_t>({0});
    const auto pad = [&] {
      border(in.view(Type::u8, 1), out.view(Type::u8, 2), {PerImage<Pads>::from_device(pads.data())},
             options(flag.data(), variant));
    };
    if (variant == "small-grid") {
      EXPECT_TRUE(throws(ErrorKind::not_accepted, "one set of pads", pad));
      continue;
    }
    pad();
    EXPECT_EQ(flag.values()[0], flag_bad_parameter);
  }
  const auto flag = array<std::uint32_t>({0});
  filter(in.view(Type::u8, 1), out.view(Type::u8, 1),
         {PerImage<Weights>::from_device(weights.data(), {nullptr, {1, 1}})}, options(flag.data()));
  EXPECT_EQ(flag.values()[0], flag_bad_parameter);
  EXPECT_EQ(out.values(), (Bytes{1, 1}));
}

TEST_P(Api, AFullTableStillGivesTheTrueCount) {
  const auto mask = array(Bytes{1, 0, 1, 1, 0, 1});
  const auto labels = array<int>(std::vector<int>(6));
  const auto check = [&](const std::string& name, auto call) {
    const auto rows = array<ComponentStats>(std::vector<ComponentStats>(3));
    const auto count = array<std::int64_t>({0});
    const auto flag = array<std::uint32_t>({0});
    call(StatsTable{rows.data(), 2, count.data()}, options(flag.data(), name));
    EXPECT_EQ(count.values()[0], 3) << name;
    EXPECT_EQ(flag.values()[0], flag_table_full) << name;
    EXPECT_EQ(rows.values()[1], (ComponentStats{0, 2, 2, 2, 0, 2, 1, 2, 5, 0, 2.5, 0})) << name;
    EXPECT_EQ(rows.values()[2], ComponentStats{}) << name;
  };
  for (const char* name : {"tiled-union-find", "run-union-find"}) {
    check(name, [&](StatsTable table, const Options& chosen) {
      label(mask.view(Type::u8, 6), labels.view(Type::s32, 6), {.stats = table}, chosen);
    });
  }
  for (const std::string& name : sound("label-stats")) {
    for (const std::optional<std::uint32_t> largest : {std::optional<std::uint32_t>(), {3}}) {
      check(name, [&](StatsTable table, const Options& chosen) {
        label_stats(labels.view(Type::s32, 6), {table, largest}, chosen);
      });
    }
  }
}

TEST_P(Api, AFullTableOfMeasurementsStillGivesTheTrueCount) {
  const auto image = array(Bytes{1, 2, 3, 4});
  const auto labels = array<int>({9, 2, 2, 5});
  for (const std::string& name : sound("measure")) {
    const auto rows = array(std::vector<Measurement>(2));
    const auto count = array<std::int64_t>({0});
    const auto flag = array<std::uint32_t>({0});
    measure(image.view(Type::u8, 4), labels.view(Type::s32, 4), {{rows.data(), 1, count.data()}},
            options(flag.data(), name));
    EXPECT_EQ(count.values()[0], 3) << name;
    EXPECT_EQ(flag.values()[0], flag_table_full) << name;
    EXPECT_EQ(rows.values(), (std::vector<Measurement>{{0, 2, 0, 2, 2, 3, 5, 2.5, 0}, {}})) << name;
  }
}

TEST_P(Api, ScratchDoesNotGrowWithALabelsValue) {
  const auto image = array(Bytes{1, 2, 3, 4});
  const auto rows = array(std::vector<Measurement>(2));
  const auto count = array<std::int64_t>({0});
  const auto scratch_for = [&](int largest) {
    const auto labels = array<int>({largest, 2, 2, largest});
    const CallInfo info =
        measure(image.view(Type::u8, 4), labels.view(Type::s32, 4),
                {.table = {rows.data(), 2, count.data()}, .largest_label = largest}, options());
    EXPECT_EQ(rows.values()[1].label, largest);
    return info.scratch_bytes;
  };
  EXPECT_EQ(scratch_for(1 << 20), scratch_for(INT32_MAX));
  EXPECT_LT(scratch_for(INT32_MAX), 1 << 16);
}

TEST_P(Api, ABadLabelIsLeftOutAndSetsTheFlag) {
  const auto labels = array<int>({1, -1, 9, 1});
  for (const std::string& name : sound("label-stats")) {
    for (const std::uint32_t largest : {1, 8}) {
      const auto rows = array<ComponentStats>(std::vector<ComponentStats>(4));
      const auto count = array<std::int64_t>({0});
      const auto flag = array<std::uint32_t>({0});
      label_stats(labels.view(Type::s32, 4), {{rows.data(), 4, count.data()}, largest},
                  options(flag.data(), name));
      EXPECT_EQ(count.values()[0], 1) << name;
      EXPECT_EQ(rows.values()[0].area, 2) << name;
      EXPECT_EQ(flag.values()[0], flag_bad_label) << name;
    }
  }
}

TEST_P(Api, StatsOfAlignedRowsOfAnOddWidth) {
  const auto labels = array<int>(std::vector<int>(132 * 8, 7));
  for (const std::string& name : sound("label-stats")) {
    const auto rows = array<ComponentStats>(std::vector<ComponentStats>(1));
    const auto count = array<std::int64_t>({0});
    label_stats(labels.view(Type::s32, 132, 8).region(0, 0, 129, 8), {{rows.data(), 1, count.data()}},
                options(nullptr, name));
    EXPECT_EQ(rows.values()[0].area, 129 * 8) << name;
  }
}

TEST_P(Api, RunningOutOfMemoryIsAnErrorAndTheNextCallWorks) {
  EXPECT_TRUE(throws(ErrorKind::unavailable, "out of memory",
                     [] { return Buffer(std::size_t{1} << 50, GetParam()); }));
  const auto memory = array(Bytes{1});
  convert(memory.view(Type::u8, 1), memory.view(Type::u8, 1), {.offset = 1}, options());
  EXPECT_EQ(memory.values(), Bytes{2});
}

TEST_P(Api, EightThreadsOnTheirOwnStreamsGetTheirOwnResults) {
  std::vector<std::jthread> threads;
  for (std::uint8_t own = 1; own <= 8; ++own) {
    threads.emplace_back([own] {
      const OwnedStream stream(GetParam());
      const DeviceArray<std::uint8_t> in(Bytes(600, 3), stream.get());
      const DeviceArray<float> out(std::vector<float>(600), stream.get());
      const std::vector<float> weights(own, own);
      for (int round = 0; round < 5; ++round) {
        filter(in.view(Type::u8, 30, 20), out.view(Type::f32, 30, 20),
               {.weights = Weights{weights.data(), {own, 1}}, .border = {BorderMode::wrap}}, {stream.get()});
        EXPECT_EQ(out.values(), std::vector<float>(600, 3.0F * own * own));
      }
    });
  }
}

// The rows of the CV-CUDA table in docs/cpp.md.
class FromCvCuda : public Api {
 protected:
  static RaggedBatch ragged(const DeviceArray<std::uint8_t>& memory, int first_width, int second_width) {
    const ImageView all = memory.view(Type::u8, first_width + second_width);
    return {std::array{all.region(0, 0, first_width, 1), all.region(first_width, 0, second_width, 1)},
            GetParam()};
  }
};
PIXELPROOF_ON_EACH_BACKEND(FromCvCuda);

TEST_P(FromCvCuda, AverageBlurNeedsNoCreateAndSubmitsATensor) {
  const auto in = array(Bytes{0, 3, 9, 30, 60, 90});
  const auto out = array(Bytes(6));
  const ImageView from{in.data(), Type::u8, 3, 1, 1, 2};
  const ImageView to{out.data(), Type::u8, 3, 1, 1, 2};
  blur(from, to, {Window{255, 255}}, options());
  EXPECT_EQ(out.values(), Bytes(6));
  blur(from, to, {Window{3, 1}, {BorderMode::replicate}}, options());
  EXPECT_EQ(out.values(), (Bytes{1, 4, 7, 40, 60, 80}));
}

TEST_P(FromCvCuda, AverageBlurVarShape) {
  const auto in = array(Bytes{2, 4, 3, 6, 9});
  const auto out = array(Bytes(5));
  const auto windows = array<Window>({{2, 1, 0, 0}, {3, 1}});
  const RaggedBatch from = ragged(in, 2, 3);
  const RaggedBatch to = ragged(out, 2, 3);
  blur(from, to, {PerImage<Window>::from_device(windows.data(), {3, 1})}, options());
  EXPECT_EQ(out.values(), (Bytes{3, 2, 3, 6, 5}));
}

TEST_P(FromCvCuda, CopyMakeBorderTensorAndInto) {
  const auto in = array(Bytes{1, 2});
  const auto out = array(Bytes(6));
  border(ImageView{in.data(), Type::u8, 1, 1, 2}, ImageView{out.data(), Type::u8, 3, 1, 2},
         {Pads{0, 1}, {BorderMode::constant, {7}}}, options());
  EXPECT_EQ(out.values(), (Bytes{7, 7, 1, 2, 7, 7}));
}

TEST_P(FromCvCuda, CopyMakeBorderVarShapeAndInto) {
  const auto in = array(Bytes{1, 2, 3});
  const auto out = array(Bytes(7));
  const std::array pads{Pads{0, 1}, Pads{0, 2}};
  const RaggedBatch from = ragged(in, 1, 2);
  const RaggedBatch to = ragged(out, 2, 5);
  border(from, to, {PerImage<Pads>::from_host(pads), {BorderMode::reflect}}, options());
  EXPECT_EQ(out.values(), (Bytes{1, 1, 3, 2, 2, 3, 3}));
}

TEST_P(FromCvCuda, CopyMakeBorderStackAndInto) {
  const auto in = array(Bytes{1, 2, 3});
  const auto out = array(Bytes(6, 9));
  const auto pads = array<Pads>({{0, 2}, {0, 0}});
  const RaggedBatch from = ragged(in, 1, 2);
  const ImageView tensor{out.data(), Type::u8, 3, 1, 1, 2};
  border(from, tensor, {PerImage<Pads>::from_device(pads.data())}, options());
  EXPECT_EQ(out.values(), (Bytes{0, 0, 1, 2, 3, 0}));
  EXPECT_TRUE(refuses("does not fit", [&] { border(from, tensor, {Pads{0, 2}}, options()); }));
}

}  // namespace
}  // namespace pixelproof
