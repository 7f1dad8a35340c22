// A byte has 256 values, so each block converts those exactly, once, and then only looks results up.
#include "variants/common/groups.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::byte_table_convert {
namespace {

/// A thread stores whole vectors.
template <class Bits>
constexpr int group = vector_bytes / sizeof(Bits);

template <class Bits>
using Tiles = GroupTiling<group<Bits>, 8>;

template <class Bits>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    convert_by_table(ConvertProblem problem, Tiles<Bits> tiling, Affine affine) {
  static_assert(usual_threads == 256);
  using Bytes = Group<uint8_t, group<Bits>>;
  __shared__ Bits results[usual_threads];
  double value[] = {static_cast<double>(thread_rank())};
  affine.apply(value);
  on_type_as_wide_as<Bits>(problem.out.type, [&]<class T>(T) {
    results[thread_rank()] = bits_of(narrow<T>(value[0], problem.rounding));
  });
  __syncthreads();
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_group(
      out.row_samples(), out.height,
      [&](int64_t x, int y, int present) { return Bytes::load(in.row<uint8_t>(y) + x, present); },
      [&](int64_t x, int y, int present, const Bytes& bytes) {
        Group<Bits, group<Bits>> converted;
#pragma unroll
        for (int i = 0; i < group<Bits>; ++i) converted.set(i, results[bytes[i]]);
        converted.store(out.row<Bits>(y) + x, present);
      });
}

void run(const ConvertProblem& given, Context& context) {
  ConvertProblem problem = given;
  join_rows(problem.in, problem.out);
  with_bits_of(problem.out.type, [&]<class Bits>(Bits) {
    const Tiles<Bits> tiling(problem.out, problem.out.planes(), problem.out.plane_channels());
    launch(context, tiling.shape(), convert_by_table<Bits>, problem, tiling, Affine(problem, Type::u8));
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
