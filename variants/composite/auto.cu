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

/// Only there is `packed-blend` the faster.
bool has_aligned_triples(const CompositeProblem& problem) {
  const auto is_aligned = [](const Batch& batch) {
    return is_flat(batch) && (batch.images == 1 || batch.image_pitch % vector_bytes == 0);
  };
  return problem.out.channels == 3 && is_aligned(problem.top) && is_aligned(problem.bottom) &&
         is_aligned(problem.out);
}

const AutoTable<CompositeProblem> table{
    {"packed-flat"},
    {"packed-words"},
    {"packed-spans", has_long_unaligned_rows},
    {"packed"},
    {"packed-blend", has_aligned_triples},
    {"blend-spans"},
    {"checked-double"},
    {"estimated-quotient"},
    {"integer-division"},
};

}  // namespace
}  // namespace pixelproof::auto_composite
