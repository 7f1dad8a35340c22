// Its sound variants are filter's separable ones, in variants/filter.
#include <pixelproof/gaussian.hpp>

#include "ops/auto_table.hpp"
#include "variants/filter/rolling_weights.cuh"

namespace pixelproof::auto_gaussian {
namespace {

const AutoTable<GaussianProblem> table{
    {"rolling-double", [](const GaussianProblem& problem) { return is_too_small_for_tensors(problem); }},
    {"tensor-separable"},
    {"rolling-double", [](const GaussianProblem& problem) { return doubles_seldom_tie(problem); }},
    {"two-pass-double"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_gaussian
