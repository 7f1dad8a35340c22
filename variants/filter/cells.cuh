// How many products `tensor-cells` needs for a window.
#pragma once

#include <algorithm>

#include <pixelproof/filter.hpp>

#include "variants/common/kernel.cuh"

namespace pixelproof {

constexpr int cell_width = 4;
constexpr int cell_height = 2;
constexpr int cell_group_rows = 8;
constexpr int fewest_cell_words = 3, most_cell_words = 5;  ///< Under a cell, in one row.

/// Whether no window reaches more than a word to either side of its output, which is then staged at word 2.
inline bool has_narrow_cells(const FilterProblem& problem) {
  return std::ranges::all_of(problem.host_weights(), [&](const Weights& weights) {
    const Window window = weights.window;
    return greater(window.anchor_x, window.width - 1 - window.anchor_x) * problem.in.plane_channels() <= 4;
  });
}

/// The rows under a cell.
inline int rows_under_cell(const FilterProblem& problem) {
  return problem.window.common.window.height + cell_height - 1;
}

inline int cell_groups(const FilterProblem& problem) {
  return ceil_div(rows_under_cell(problem), cell_group_rows);
}

}  // namespace pixelproof
