// Its sound variants are filter's separable ones, in variants/filter.
#include <pixelproof/gaussian.hpp>

#include "ops/auto_table.hpp"
#include "variants/filter/likely_ties.hpp"

namespace pixelproof::auto_gaussian {
namespace {

const AutoTable<GaussianProblem> table{
    {"tensor-separable"},
    {"rolling-double", [](const GaussianProblem& problem) { return lines_seldom_tie(problem); }},
    {"two-pass-double"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_gaussian
