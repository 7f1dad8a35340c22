// A case is a plain value: everything that an operator's answer depends on, and how it lies in memory.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/flags.hpp"
#include "ops/host_image.hpp"
#include "ops/table.hpp"

namespace pixelproof {

constexpr int most_alignment = 256;  ///< That of an allocation.

/// How a batch lies in device memory. No answer may depend on it.
struct Arrangement {
  /// The distance between rows, planes or images of this many bytes.
  [[nodiscard]] std::int64_t padded(std::int64_t bytes, int sample_bytes) const {
    const int step = std::max(alignment, round_pitch ? 16 : 1);
    return (bytes + std::int64_t{padding} * sample_bytes + step - 1) / step * step;
  }

  bool ragged = false;
  int offset = 0;            ///< Samples between an aligned address and the first.
  int padding = 0;           ///< Samples after each row, plane and image.
  bool round_pitch = false;  ///< Up to 16 bytes.
  bool bottom_up = false;
  int alignment = 1;  ///< Pitches are rounded up to this many bytes too.

  bool operator==(const Arrangement&) const = default;
};

struct Placement {
  [[nodiscard]] Layout layout_out() const { return output_layout.value_or(layout); }

  Layout layout = Layout::interleaved;
  Arrangement inputs{}, output{};
  bool parameters_on_device = false;      ///< Where per-image parameters are.
  bool in_place = false;                  ///< The output is the first input.
  std::optional<Layout> output_layout{};  ///< For an operator that can change it.

  bool operator==(const Placement&) const = default;
};

/// One image of a batch.
struct Item {
  std::vector<Image> inputs;
  Flags flags{};  ///< Its own parameters, over those of the case.

  bool operator==(const Item&) const = default;
};

/// An item with all its parameters.
struct Job {
  const std::vector<Image>& inputs;
  Flags flags;
};

struct Operator;

/// Its items are a batch, or, where an operator says so, the slices of one volume.
struct PIXELPROOF_API Case {
  std::string op;
  Flags flags{};
  std::vector<Item> items{};
  Placement placement{};

  [[nodiscard]] Job job(std::size_t index) const {
    Job job{items[index].inputs, items[index].flags};
    job.flags.insert(flags.begin(), flags.end());
    return job;
  }
  [[nodiscard]] const Image& first_input() const { return items.front().inputs.front(); }
  /// Refuses an unknown operator.
  [[nodiscard]] const Operator& descriptor() const;
  [[nodiscard]] Shape output_shape(std::size_t item = 0) const;
  bool operator==(const Case&) const = default;
};

/// What an operator gives for one item.
struct Answer {
  Image image{};
  Table table{};  ///< With `image` 0 in every row.
  std::int64_t components = 0;

  bool operator==(const Answer&) const = default;
};

}  // namespace pixelproof
