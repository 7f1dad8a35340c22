#include "bench/large.hpp"

#include "bench/workload.hpp"
#include "harness/stage.hpp"
#include "runtime/device.hpp"

namespace pixelproof {
namespace {

/// The tile's sides are primes, so an index that wraps at a power of two lands on other samples.
Image tiled(const Image& source, std::int64_t width, std::int64_t height, std::int64_t shift) {
  constexpr std::int64_t tile_width = 1021;
  constexpr std::int64_t tile_height = 509;
  Image image({source.type, width, height, source.channels});
  const std::int64_t pixel_bytes = source.channels * size_of(source.type);
  for (std::int64_t y = 0; y < height; ++y) {
    const std::uint8_t* row = source.address(source.index(shift % tile_width, (y + shift) % tile_height, 0));
    for (std::int64_t x = 0; x < width; x += tile_width)
      std::memcpy(image.address(image.index(x, y, 0)), row, std::min(tile_width, width - x) * pixel_bytes);
  }
  return image;
}

std::string failure_on(const Case& test, Backend backend) {
  const OwnedStream stream(backend);
  Stage stage(test, stream.get(), 0xcd);
  stage.run({});
  if (const auto damage = stage.damage()) return *damage;
  const auto mismatch = judge_case(test, reference_answers(test), stage.answers(), Accuracy::exact);
  return mismatch ? describe(*mismatch) : "";
}

Workload usual_workload(const std::string& op) {
  return std::ranges::min(workloads_of(op, Suite::headline), {}, &Workload::suite);
}

}  // namespace

Case usual_case(const Operator& op) { return usual_workload(op.name).make(); }

Case tiled_case(const Case& source, std::int64_t width, std::int64_t height, std::int64_t images) {
  Case test{source.op, source.flags, std::vector<Item>(images)};
  for (std::int64_t index = 0; index < images; ++index) {
    for (const Image& input : source.items.front().inputs)
      test.items[index].inputs.push_back(tiled(input, width, height, index));
  }
  if (const auto refit = usual_workload(source.op).refit) refit(test);
  return test;
}

std::vector<LargeVerdict> verify_large(const Operator& op, Backend backend) {
  const Case source = usual_case(op);
  const Shape out = op.output_shape(source.job(0));
  const Shape& in = source.first_input();
  const std::int64_t pixel_bytes = std::max(in.channels * size_of(in.type), out.channels * size_of(out.type));
  constexpr std::int64_t wide = 32768 + 16;
  const struct {
    const char* name;
    std::int64_t width, height, images;
  } sizes[] = {{"an image above 2^31 bytes", wide, (std::int64_t{1} << 31) / (wide * pixel_bytes) + 64, 1},
               {"600,000 rows", 37, 600000, 1},
               {"70,000 planes", 19, 7, 70000}};

  std::vector<LargeVerdict> verdicts;
  for (const auto& [name, width, height, images] : sizes) {
    try {
      verdicts.push_back({name, failure_on(tiled_case(source, width, height, images), backend)});
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::unavailable) throw;
      verdicts.push_back({name, error.what()});
    }
  }
  return verdicts;
}

}  // namespace pixelproof
