#include <pixelproof/composite.hpp>

#include "ops/auto_table.hpp"
#include "variants/common/groups.cuh"

namespace pixelproof::auto_composite {
namespace {

bool has_long_unaligned_rows(const CompositeProblem& given) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.out);
  return std::min({problem.top.alignment, problem.bottom.alignment, problem.out.alignment}) < vector_bytes &&
         problem.out.widest >= 256;
}

bool fills_warps(const CompositeProblem& problem) { return problem.out.widest >= 64; }

const AutoTable<CompositeProblem> table{
    {"packed-flat"},
    {"packed-words", fills_warps},
    {"packed-spans", has_long_unaligned_rows},
    {"packed"},
    {"packed-blend"},
    {"checked-double"},
    {"estimated-quotient"},
    {"integer-division"},
};

}  // namespace
}  // namespace pixelproof::auto_composite
