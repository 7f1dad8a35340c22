#include "ops/operators/color.hpp"

#include "proptests/generate/generators.hpp"
#include "proptests/operators/color_faults.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::color_op {
namespace {

using std::int64_t;

Flags draw_flags(Draw& draw, bool reads_yuv) {
  const std::string yuv = draw.pick({"nv12", "nv12", "nv21", "i420"});
  const std::string rgb = draw.pick({"rgb", "rgb", "bgr"});
  Flags flags{{"from", reads_yuv ? yuv : rgb}, {"into", reads_yuv ? rgb : yuv}};
  flags["matrix"] = draw.name<ColorMatrix>();
  flags["range"] = draw.name<ColorRange>();
  if (draw.one_in(2)) flags["chroma"] = draw.name<Chroma>();
  draw_rounding(draw, flags);
  return flags;
}

/// The planes of a frame in one image, each as its own.
std::vector<Image> planes_of(const Image& frame, ColorFormat format) {
  std::vector<Image> planes{Image({Type::u8, frame.width, frame.height / 3 * 2, 1})};
  planes.resize(format == ColorFormat::i420 ? 3 : 2,
                Image({Type::u8, frame.width / 2, frame.height / 3, format == ColorFormat::i420 ? 1 : 2}));
  auto next = frame.bytes.begin();
  for (Image& plane : planes) next = std::ranges::copy_n(next, plane.byte_count(), plane.bytes.begin()).in;
  return planes;
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, ColorProblem::op);
  const bool reads_yuv = draw.one_in(2);
  test.flags = draw_flags(draw, reads_yuv);
  const bool is_gray = !reads_yuv && draw.one_in(3);
  if (is_gray) {
    test.flags["into"] = "gray";
    for (const char* flag : {"range", "chroma"}) test.flags.erase(flag);
  }
  if (draw.one_in(4)) test.placement.output_layout = draw.pick({Layout::planar, Layout::interleaved});
  const bool apart = reads_yuv && draw.one_in(3);
  const std::vector<Size> sizes = draw_sizes(draw, test, 1400);
  for (std::size_t item = 0; item < sizes.size(); ++item) {
    const auto even = [&](int side) { return is_gray ? side : side + side % 2; };
    const int height = even(sizes[item].height);
    const Image frame = draw_image(
        draw, {Type::u8, even(sizes[item].width), reads_yuv ? height / 2 * 3 : height, reads_yuv ? 1 : 3});
    test.items[item].inputs = apart ? planes_of(frame, from(test.flags)) : std::vector{frame};
  }
  return test;
}

Image small_frame(Draw& draw, bool is_yuv) {
  const int64_t width = 2 * int64_t{draw.between(1, 12)};
  return draw_image(draw, {Type::u8, width, (is_yuv ? 3 : 2) * int64_t{draw.between(1, 4)}, is_yuv ? 1 : 3});
}

Law::Instance grey_has_no_chroma(Draw& draw) {
  Case test{ColorProblem::op, draw_flags(draw, false), {{{small_frame(draw, false)}}}};
  Image& image = test.items[0].inputs[0];
  for (int64_t sample = 0; sample < image.samples(); ++sample)
    image.bytes[sample] = image.bytes[sample / 3 * 3];
  return [test](const Law::Solve& solve) {
    const Image frame = solve(test);
    return std::all_of(frame.address(test.first_input().pixels()), frame.address(frame.samples()),
                       [](int level) { return level == 128; });
  };
}

Law::Instance planes_may_lie_apart(Draw& draw) {
  const Case test{ColorProblem::op, draw_flags(draw, true), {{{small_frame(draw, true)}}}};
  const Case apart{test.op, test.flags, {{planes_of(test.first_input(), from(test.flags))}}};
  return [test, apart](const Law::Solve& solve) { return solve(test) == solve(apart); };
}

std::vector<Flags> settings_around(const Job& job) {
  const bool reads_yuv = is_yuv(from(job.flags));
  const bool is_gray = into(job.flags) == ColorFormat::gray;
  std::vector<Flags> all{job.flags};
  const auto vary = [&](const std::string& flag, const Names& values) {
    for (Flags flags : std::exchange(all, {})) {
      for (const std::string& value : values) {
        flags[flag] = value;
        all.push_back(flags);
      }
    }
  };
  vary("matrix", matrix.choices);
  if (!reads_yuv) vary("from", {"rgb", "bgr"});
  if (is_gray) return all;
  vary("range", range.choices);
  vary("chroma", chroma.choices);
  if (job.inputs.size() == 1) vary(reads_yuv ? "from" : "into", {"nv12", "nv21", "i420"});
  if (job.inputs.size() == 2) vary("from", {"nv12", "nv21"});
  return all;
}

/// tests/test_color.py holds the libraries to these.
std::vector<Settings::Known> known_conversions(const Job& job) {
  Flags flags{{"from", job.flags.at("from")},
              {"into", job.flags.at("into")},
              {"matrix", "bt601"},
              {"range", "limited"}};
  if (into(job.flags) == ColorFormat::gray) return {{"OpenCV cvtColor, Pillow convert", flags}};
  if (is_yuv(from(job.flags))) return {{"OpenCV cvtColor", flags}};
  return {};
}

const Settings& settings() {
  static const Settings all{{{&from, "other-format"},
                             {&into, "other-format"},
                             {&matrix, "other-matrix", "", "bt601"},
                             {&range, "other-range"},
                             {&chroma, "other-chroma"}},
                            settings_around,
                            known_conversions,
                            1};
  return all;
}

void conventions(Library library, Case& test, Conventions& /*theirs*/) {
  if ((library == Library::opencv || library == Library::cvcuda) && into(test.flags) != ColorFormat::gray)
    test.flags.insert({{"matrix", "bt601"}, {"range", "limited"}});
}

/// The frame of `count` colours from `first`. Each has a block of its own, but four lumas can share one.
Image frame_of_colours(const Flags& flags, std::uint64_t first, int64_t count) {
  // An odd factor permutes the colours, so that a sample of them is spread over all.
  const auto byte_of = [](std::uint64_t index, int byte) {
    return static_cast<std::uint8_t>(index * 0x9e3779 >> 8 * byte);
  };
  const bool reads_yuv = is_yuv(from(flags));
  const int64_t blocks = reads_yuv ? count / 4 : count;
  const int64_t side = into(flags) == ColorFormat::gray ? 1 : 2;
  const int64_t across = std::min<int64_t>(blocks, 512);
  const int64_t height = side * blocks / across;
  Image frame({Type::u8, side * across, reads_yuv ? height / 2 * 3 : height, reads_yuv ? 1 : 3});
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < frame.width; ++x) {
      const std::uint64_t block = (reads_yuv ? first / 4 : first) + y / side * across + x / side;
      if (reads_yuv) {
        frame.bytes[frame.index(x, y, 0)] = 4 * byte_of(block, 2) + y % 2 * 2 + x % 2;
        frame.bytes[frame.index(x, height + y / 2, 0)] = byte_of(block, static_cast<int>(x % 2));
      }
      for (int channel = 0; !reads_yuv && channel < 3; ++channel)
        frame.bytes[frame.index(x, y, channel)] = byte_of(block, channel);
    }
  }
  return frame;
}

std::vector<InputSpace> spaces(const SpaceLimits& limits) {
  const std::uint64_t colours = std::min<std::uint64_t>(limits.inputs, 1 << 24);
  const auto in_part = std::min<std::uint64_t>({colours, limits.part_pixels, 1 << 20});
  const auto space = [=](const char* source, const char* target) {
    const std::size_t ranges = target == std::string("gray") ? 1 : range.choices.size();
    const auto part = [=](std::size_t setting, std::size_t index) {
      SweepPart made{{{"matrix", matrix.choices[setting / ranges]}}, in_part, {}};
      if (ranges > 1) made.setting["range"] = range.choices[setting % ranges];
      Flags flags = made.setting;
      flags.insert({{"from", source}, {"into", target}});
      made.test = {ColorProblem::op,
                   flags,
                   {{{frame_of_colours(flags, index * in_part, static_cast<int64_t>(in_part))}}}};
      return made;
    };
    return InputSpace{ColorProblem::op,
                      std::string(source) + "-to-" + target,
                      colours == 1 << 24 ? "every colour" : std::to_string(colours) + " of the 2^24 colours",
                      matrix.choices.size() * ranges,
                      colours / in_part,
                      part};
  };
  return {space("nv12", "rgb"), space("rgb", "nv12"), space("rgb", "gray")};
}

const bool attached =
    attach(ColorProblem::op, {.generate = generate,
                              .laws = {{"grey has no chroma", grey_has_no_chroma},
                                       {"a frame's planes may lie apart", planes_may_lie_apart}},
                              .stages = stages,
                              .settings = &settings(),
                              .conventions = conventions,
                              .spaces = spaces});

}  // namespace
}  // namespace pixelproof::color_op
