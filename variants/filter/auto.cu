#include <pixelproof/filter.hpp>

#include "ops/auto_table.hpp"
#include "variants/filter/cells.cuh"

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

const AutoTable<FilterProblem> table{
    {"tensor-integer"},
    {"register-integer"},
    {"register-double"},
    {"rolling-float"},
    {"tensor-cells", cells_take_fewer_products},
    {"tensor-planes"},
    {"checked-float"},
    {"blocked-double"},
    {"separable", saves_products},
    {"tiled"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_filter
