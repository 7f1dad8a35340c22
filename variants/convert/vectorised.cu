#include "runtime/intrinsics.cuh"
#include "variants/convert/affine.cuh"
#include "variants/convert/rows.cuh"

namespace pixelproof::vectorised_convert {
namespace {

template <class InBits, class OutBits>
constexpr int group = sizeof(InBits) == 4 || sizeof(OutBits) == 4 ? 4 : 8;

/// `narrow_all`, in fewer instructions. A half that is added toward zero cannot carry too far.
template <class T, int count>
__device__ void narrow_each(const double (&values)[count], Rounding rounding, T (&samples)[count]) {
  if constexpr (is_float<T>) {
    narrow_all(values, rounding, samples);
  } else {
    int wholes[count];
    if (rounding == Rounding::nearest_even) {
#pragma unroll
      for (int i = 0; i < count; ++i) wholes[i] = __double2int_rn(values[i]);
    } else {
      const double half = rounding == Rounding::nearest_away ? 0.5 : 0;
#pragma unroll
      for (int i = 0; i < count; ++i)
        wholes[i] = __double2int_rz(__dadd_rz(values[i], copysign(half, values[i])));
    }
    // A NaN has become the least `int`.
#pragma unroll
    for (int i = 0; i < count; ++i) {
      samples[i] = std::is_signed_v<T> ? clamp_to<T>(isnan(values[i]) ? 0 : wholes[i])
                                       : clamp_from_zero(wholes[i], std::numeric_limits<T>::max());
    }
  }
}

/// A kernel for each pair of widths. Among the types of one width, the whole grid takes one branch.
template <class InBits, class OutBits>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 3)
    convert_vectorised(RowTeams teams, ConvertProblem problem, Affine affine) {
  constexpr int count = group<InBits, OutBits>;
  convert_rows<InBits, OutBits, count, false>(problem, teams, [&](const Group<InBits, count>& samples) {
    double values[count] = {};
    on_type_as_wide_as<InBits>(problem.in.type, [&]<class In>(In) {
#pragma unroll
      for (int i = 0; i < count; ++i) values[i] = from_bits<In>(samples[i]);
    });
    affine.apply(values);
    Group<OutBits, count> results;
    on_type_as_wide_as<OutBits>(problem.out.type, [&]<class Out>(Out) {
      Out narrowed[count];
      narrow_each(values, problem.rounding, narrowed);
#pragma unroll
      for (int i = 0; i < count; ++i) results.set(i, bits_of(narrowed[i]));
    });
    return results;
  });
}

void run(const ConvertProblem& problem, Context& context) {
  with_bits_of(problem.in.type, [&]<class InBits>(InBits) {
    with_bits_of(problem.out.type, [&]<class OutBits>(OutBits) {
      launch_on_rows(problem, group<InBits, OutBits>, context, convert_vectorised<InBits, OutBits>,
                     Affine(problem, problem.in.type));
    });
  });
}

const Registration vectorised(Variant<ConvertProblem>{
    .info =
        {.name = "vectorised",
         .idea =
             "Four or eight samples an access, several accesses in flight, and doubles where they are exact.",
         .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::vectorised_convert
