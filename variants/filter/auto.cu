#include <pixelproof/filter.hpp>

#include "ops/auto_table.hpp"
#include "variants/filter/cells.cuh"
#include "variants/filter/likely_ties.hpp"
#include "variants/filter/smoothing_plan.hpp"

namespace pixelproof::auto_filter {
namespace {

/// `tensor-planes` takes a product for each row of the window.
bool cells_take_fewer_products(const FilterProblem& problem) {
  return cell_groups(problem) * (has_narrow_cells(problem) ? fewest_cell_words : most_cell_words) <=
         problem.window.common.window.height;
}

bool saves_products(const FilterProblem& problem) {
  return std::min(problem.on_host->window.width, problem.on_host->window.height) > 3;
}

bool cells_pay(const FilterProblem& problem) {
  return cells_take_fewer_products(problem) && ties_are_unlikely(problem);
}

bool smoothing_seldom_redoes(const FilterProblem& problem) {
  return std::ranges::all_of(SmoothingPlan::all_of(problem), &SmoothingPlan::is_exact) ||
         ties_are_unlikely(problem);
}

/// It multiplies separable weights out, and uploads a table of them.
bool beats_two_passes(const FilterProblem& problem) {
  const Window window = problem.on_host->window;
  return !problem.separable || (window.width * window.height <= 225 && problem.in.pixels >= 1 << 21);
}

const AutoTable<FilterProblem> table{
    {"tensor-integer"},
    {"register-integer"},
    {"register-double"},
    {"rolling-float", ties_are_unlikely},
    {"tensor-cells", cells_pay},
    {"tensor-separable", smoothing_seldom_redoes},
    {"tensor-planes", ties_are_unlikely},
    {"rolling-double", lines_seldom_tie},
    {"tensor-exact", beats_two_passes},
    {"two-pass-double"},
    {"tensor-planes"},
    {"checked-float"},
    {"blocked-double"},
    {"separable", saves_products},
    {"tiled"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_filter
