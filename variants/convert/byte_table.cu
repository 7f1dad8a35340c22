// A byte has 256 values, so each block converts those exactly, once, and then only looks results up.
#include "variants/convert/affine.cuh"
#include "variants/convert/rows.cuh"

namespace pixelproof::byte_table_convert {
namespace {

/// A thread stores whole vectors.
template <class Bits>
constexpr int group = vector_bytes / sizeof(Bits);

template <class Bits>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 6)
    convert_by_table(RowTeams teams, ConvertProblem problem, Affine affine) {
  constexpr int levels = 256;
  __shared__ Bits results[levels];
#pragma unroll 1
  for (unsigned level = threadIdx.y * blockDim.x + threadIdx.x; level < levels;
       level += blockDim.x * blockDim.y) {
    double value[] = {static_cast<double>(level)};
    affine.apply(value);
    on_type_as_wide_as<Bits>(problem.out.type, [&]<class T>(T) {
      results[level] = bits_of(narrow<T>(value[0], problem.rounding));
    });
  }
  __syncthreads();
  convert_rows<uint8_t, Bits, group<Bits>, true>(problem, teams,
                                                 [&](const Group<uint8_t, group<Bits>>& bytes) {
                                                   Group<Bits, group<Bits>> converted;
#pragma unroll
                                                   for (int i = 0; i < group<Bits>; ++i)
                                                     converted.set(i, results[bytes[i]]);
                                                   return converted;
                                                 });
}

void run(const ConvertProblem& problem, Context& context) {
  with_bits_of(problem.out.type, [&]<class Bits>(Bits) {
    launch_on_rows(problem, group<Bits>, context, convert_by_table<Bits>, Affine(problem, Type::u8));
  });
}

const Registration byte_table(Variant<ConvertProblem>{
    .info = {.name = "byte-table",
             .idea = "Each block converts all 256 bytes into shared memory, and looks its samples up there.",
             .inputs = "u8",
             .takes_f16 = true},
    .accepts = [](const ConvertProblem& problem) { return problem.in.type == Type::u8; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::byte_table_convert
