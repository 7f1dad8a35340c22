#pragma once

#include "ops/case.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {

/// The sample that a coordinate stands for, on an axis of this length. Nothing stands for the constant.
std::optional<std::int64_t> source_index(std::int64_t i, std::int64_t length, BorderMode mode);

/// Any region of the endless image that a border makes of `in`. Bits are copied.
Image through_border(const Image& in, const Border& border, const Region& region);

/// The samples under the windows of a region's outputs. Output (0, 0) has its window at (0, 0).
Image padded_for_windows(const Image& in, const Border& border, const Region& outputs, const Window& window);
/// Likewise for a job's input and border.
Image padded_for_windows(const Job& job, const Region& outputs, const Window& window);

/// Those samples, exactly.
std::vector<Exact> under_windows(const Image& in, const Border& border, const Region& outputs,
                                 const Window& window);

/// Each channel's samples, exactly.
std::vector<Exact> exactly(const Image& image);

}  // namespace pixelproof::reference
