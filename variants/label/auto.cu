#include <pixelproof/label.hpp>

#include "ops/auto_table.hpp"
#include "variants/label/runs.cuh"

namespace pixelproof::auto_label {
namespace {

/// A few columns leave words mostly empty, and would take more than 4 bytes of scratch a pixel.
bool fills_its_words(const LabelProblem& problem) {
  const Batch& in = problem.in;
  return Runs::shares_of(in).total(in) * (Runs::scratch_per_word(in) + 1) + 16 <= in.pixels;
}

bool is_wide_class_map(const LabelProblem& problem) {
  return problem.join == Join::equal &&
         Runs::shares_of(problem.in).total(problem.in) * word_bits <= 2 * problem.in.pixels;
}

const AutoTable<LabelProblem> table{
    {"line-scan"},
    {"run-union-find", fills_its_words},
    {"class-runs", is_wide_class_map},
    {"block-union-find"},
    {"tiled-union-find"},
    {"global-union-find"},
};

}  // namespace
}  // namespace pixelproof::auto_label
