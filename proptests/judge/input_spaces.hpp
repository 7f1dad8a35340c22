// The spaces of inputs that are small enough to try in full, cut into parts that fit in device memory.
#pragma once

#include <functional>
#include <span>

#include <pixelproof/variant.hpp>

#include "ops/case.hpp"
#include "ops/sweep.hpp"

namespace pixelproof {

/// Packed images that hold a part's inputs, and the public call on them. The output is `u8`.
struct SweepCall {
  std::vector<Shape> inputs;
  Flags flags;  ///< The call's parameters again, for the reference and for messages.
  SweepLayout layout;
  std::int64_t judged_rows;  ///< From the top.
  std::function<void(std::span<const ImageView> in, const ImageView& out, const Options&)> run;
};

struct SweepPart {
  Flags setting;  ///< What its inputs share. Several parts may have one setting.
  std::uint64_t inputs;
  /// Each holds all the part's inputs. A variant gets the first that it takes.
  std::vector<SweepCall> calls;
  /// Whether it is beyond what a variant could finish.
  std::function<bool(const VariantInfo&)> is_too_slow = nullptr;
  /// In place of `calls`: the inputs as a case, whose every answer comes from the reference.
  std::optional<Case> test{};
};

struct InputSpace {
  std::string op, name;
  std::string inputs;  ///< What is tried in each setting, in words.
  std::size_t settings, parts_per_setting;
  std::function<SweepPart(std::size_t setting, std::size_t part)> part;
};

/// By default there are none. The simulator can run only a sample.
struct SpaceLimits {
  std::uint64_t inputs = std::uint64_t{1} << 32;  ///< In a setting of single pixels: a power of two from 16.
  int window_area = INT32_MAX;
  std::uint64_t part_pixels = 1 << 23;  ///< A power of two from 16.
};

std::vector<InputSpace> input_spaces(const SpaceLimits& limits);

}  // namespace pixelproof
