#include <pixelproof/filter.hpp>

#include "ops/auto_table.hpp"
#include "variants/filter/cells.cuh"
#include "variants/filter/likely_ties.hpp"
#include "variants/filter/planes_plan.cuh"
#include "variants/filter/rolling_weights.cuh"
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
  const auto settles_ties = [&](const Weights& weights) {
    return !ties_are_likely(problem, weights) || make_planes_plan(problem, weights)->fine.are_exact();
  };
  return cells_take_fewer_products(problem) && std::ranges::all_of(problem.host_weights(), settles_ties);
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

/// The tensor cores take integers at a cost for each byte, and most cards have slow doubles.
bool rolling_pays(const FilterProblem& problem) {
  if (!doubles_seldom_tie(problem)) return false;
  if (is_floating(problem.in.type) || size_of(problem.in.type) > 2 || problem.separable) return true;
  return has_fast_doubles() && size_of(problem.out.type) > 1;
}

const AutoTable<FilterProblem> table{
    {"rolling-double", is_too_small_for_tensors},
    {"tensor-integer"},
    {"register-integer"},
    {"register-double"},
    {"rolling-float", ties_are_unlikely},
    {"tensor-cells", cells_pay},
    {"tensor-separable", smoothing_seldom_redoes},
    {"tensor-planes", ties_are_unlikely},
    {"rolling-double", rolling_pays},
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
