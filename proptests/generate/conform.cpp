#include "proptests/generate/conform.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

#include "harness/contracts.hpp"
#include "ops/operator.hpp"
#include "ops/shared_parameters.hpp"
#include "proptests/generate/generators.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

using std::int64_t;

/// Equal lengths stay equal, so that a tensor stays one.
int64_t side_within(int64_t length, Contract::Side side, std::optional<std::uint64_t> seed) {
  const int64_t fewest = (int64_t{side.least} + side.multiple - 1) / side.multiple;
  const int64_t most = side.most / side.multiple;
  const int64_t count = length / side.multiple;
  if (!seed || (count >= fewest && count <= most)) return std::clamp(count, fewest, most) * side.multiple;
  // A side of one tile hides the faults between tiles, so some have two or three.
  const int64_t extra = side.multiple > 1 && count < fewest ? length % 6 / 2 * (length % 2) : count;
  return (fewest + extra % (most - fewest + 1)) * side.multiple;
}

/// New pixels are old ones at random: they keep the image's kind, and do not repeat from tile to tile.
Image resized(const Image& image, int64_t width, int64_t height, Random random) {
  if (width <= image.width && height <= image.height) return image.cropped({0, 0, width, height});
  Image larger({image.type, width, height, image.channels});
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      const int64_t from = x < image.width && y < image.height
                               ? image.index(x, y, 0)
                               : static_cast<int64_t>(random.below(image.pixels())) * image.channels;
      std::copy(image.address(from), image.address(from + image.channels),
                larger.address(larger.index(x, y, 0)));
    }
  }
  return larger;
}

/// Values inside stay. The others wrap around, which keeps ties; but huge ones, and NaN, go to the ends.
double value_within(double value, Contract::Range range, bool is_whole) {
  if (value >= range.low && value <= range.high) return value;
  const double period = range.high - range.low + (is_whole ? 1 : 0);
  if (period <= 0 || !(std::fabs(value) < 0x1p32)) return std::signbit(value) ? range.low : range.high;
  const double rest = std::fmod(value - range.low, period);
  return range.low + rest + (rest < 0 ? period : 0);
}

/// The part of a range that a type holds.
Contract::Range range_in(Type type, Contract::Range range) {
  const double low = std::clamp(range.low, lowest_of(type), highest_of(type));
  const double high = std::clamp(range.high, lowest_of(type), highest_of(type));
  const auto step_at = [&](double end) {
    const TypeTraits& traits = traits_of(type);
    if (!is_floating(type)) return 1.0;
    return std::ldexp(1.0, std::max(std::ilogb(end), traits.min_exponent - 1) + 1 - traits.digits);
  };
  return {std::ceil(low / step_at(low)) * step_at(low), std::floor(high / step_at(high)) * step_at(high)};
}

void confine_samples(Image& image, Contract::Range stated) {
  const Contract::Range range = range_in(image.type, stated);
  for (int64_t sample = 0; sample < image.samples(); ++sample)
    image.set(sample, value_within(image.get(sample), range, !is_floating(image.type)));
}

/// To multiples of 2^-20 whose sum is exactly 1.
void normalise(std::vector<float>& weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (sum == 1) return;
  double magnitude = 0;
  for (const float weight : weights) magnitude += std::fabs(weight);
  const bool cancels = !(8 * std::fabs(sum) > magnitude);
  for (float& weight : weights) {
    const double share = cancels ? 1.0 / static_cast<double>(weights.size()) : weight / sum;
    weight = static_cast<float>(std::trunc(share * 0x1p20) * 0x1p-20);
  }
  weights[weights.size() / 2] += static_cast<float>(1 - std::accumulate(weights.begin(), weights.end(), 0.0));
}

/// The allowed side for a window of this size, if it needs another.
std::optional<int> other_window(int width, int height, const Contract& contract,
                                std::optional<std::uint64_t> seed) {
  const std::vector<int>& sides = contract.windows;
  if (sides.empty() || (width == height && std::ranges::count(sides, width) != 0)) return std::nullopt;
  return seed ? sides[Random(*seed).below(sides.size())] : std::ranges::min(sides);
}

/// With a seed, old weights at random. In shrinking, the new ones are 0, so that it never goes back.
WeightTable refitted(const WeightTable& old, Size size, std::optional<std::uint64_t> seed) {
  Random random(seed.value_or(0));
  return tabulate(size, [&](int x, int y) {
    if (seed) return old.values[random.below(old.values.size())];
    return x < old.width && y < old.height ? old.values[y * old.width + x] : 0;
  });
}

void confine_flags(const Operator& op, Flags& flags, const Contract& contract,
                   std::optional<std::uint64_t> seed) {
  if (op.window != nullptr && (flags.contains("size") || flags.contains("sigma"))) {
    const Window window = op.window(flags);
    if (const auto side = other_window(window.width, window.height, contract, seed)) {
      flags["size"] = std::to_string(*side);
      flags.erase("anchor");
    }
  }
  for (const Parameter* each : op.parameters) {
    if (each->kind != Parameter::Kind::weights || !each->is_in(flags)) continue;
    WeightTable table = parse_weights(flags.at(each->name));
    const bool is_line = each->name != parameter::weights.name;
    const int length = static_cast<int>(table.values.size());
    if (const auto side =
            other_window(is_line ? length : table.width, is_line ? length : table.height, contract, seed)) {
      if (is_line) table = {length, 1, table.values};
      table = refitted(table, {*side, is_line ? 1 : *side}, seed);
      flags.erase("anchor");
    }
    if (contract.weights) {
      const Contract::Range range = range_in(Type::f32, *contract.weights);
      for (float& weight : table.values) weight = static_cast<float>(value_within(weight, range, false));
    }
    if (contract.normalised) normalise(table.values);
    flags[each->name] = weights_text(table);
  }
}

}  // namespace

std::optional<Case> conformed(Case test, const Contract& contract, std::optional<std::uint64_t> seed) try {
  if (contract == Contract{}) return test;
  if (contract.one_image) {
    test.flags = test.job(0).flags;
    test.items = {{std::move(test.items.front().inputs)}};
  }
  confine_flags(test.descriptor(), test.flags, contract, seed);
  if (contract.samples && test.flags.contains("value")) {
    const Type type = test.first_input().type;
    std::vector<double> values = parameter::whole_border(test.flags, type).value;
    for (double& value : values)
      value = value_within(value, range_in(type, *contract.samples), !is_floating(type));
    test.flags["value"] = fmt::format("{}", fmt::join(values, ","));
  }
  for (Item& item : test.items) {
    confine_flags(test.descriptor(), item.flags, contract, seed);
    for (Image& image : item.inputs) {
      // A tall, thin image that is widened would take minutes.
      constexpr int64_t most_pixels = 1 << 19;
      const int64_t width = side_within(image.width, contract.width, seed);
      const int64_t rows = std::min(image.height, std::max(most_pixels, image.pixels()) / width + 1);
      image = resized(image, width, side_within(rows, contract.height, seed), Random(seed.value_or(0)));
      if (contract.samples) confine_samples(image, *contract.samples);
    }
  }
  test.placement = placement_within(test, contract);
  return broken_clause(test, contract).empty() ? std::optional(std::move(test)) : std::nullopt;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::invalid_argument) throw;
  return std::nullopt;  // Shrinking and aims leave some cases that no kernel would take.
}

}  // namespace pixelproof
