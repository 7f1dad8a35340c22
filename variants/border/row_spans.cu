// A team of threads writes a span of one row in aligned vectors, and shares out the samples that are left.
//
//     output   | pad | pad |  image | image | image |  pad |
//     vector     fill  left    copy    copy   left    fill
//
// A copy is spliced from two aligned loads. Only a constant fills, so other wide pads go sample by sample.
#include "variants/border/placed.cuh"
#include "variants/common/row_teams.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof::row_spans_border {
namespace {

constexpr int vectors_each = 4;

/// The whole vectors between two offsets.
struct Vectors {
  __device__ Vectors(int from, int to)
      : first((from + vector_bytes - 1) & -vector_bytes), bytes(greater((to & -vector_bytes) - first, 0)) {}

  [[nodiscard]] __device__ bool has(int at) const {
    return static_cast<unsigned>(at - first) < static_cast<unsigned>(bytes);
  }
  /// From an offset that leaves these out.
  [[nodiscard]] __device__ int skipped(int at) const { return at >= first ? at + bytes : at; }

  int first, bytes;
};

/// Offsets are bytes from sample `start` of the output row, which has an aligned address.
template <class Bits>
__device__ void write_span(const BorderRule& border, const PlacedPlane& plane, const RowTeams& teams, int y,
                           int64_t start) {
  constexpr int bytes = sizeof(Bits);
  const auto offset_of = [&](int64_t sample) {
    return bytes * static_cast<int>(lesser<int64_t>(greater<int64_t>(sample - start, 0), teams.span()));
  };
  const int row = plane.source_row(border, y);
  const int64_t left = -plane.source_sample(0);
  const int64_t right = left + plane.in.row_samples();
  const auto* from = reinterpret_cast<const uint8_t*>(plane.in.row<Bits>(greater(row, 0)) + (start - left));
  auto* to = reinterpret_cast<uint8_t*>(plane.out.row<Bits>(y) + start);
  // An unaligned load reads past both its ends, which is allowed only between the view's rows.
  const int margin =
      misalignment(from) != 0 && (row == 0 || row == plane.in.height - 1) ? vector_bytes / bytes : 0;
  const int first = offset_of(0);
  const int end = offset_of(plane.out.row_samples());
  const bool is_constant = border.mode == BorderMode::constant;
  const Vectors copies(offset_of(left + margin), row == outside ? 0 : offset_of(right - margin));
  const Vectors fills[] = {{first, is_constant ? (row == outside ? end : offset_of(left)) : 0},
                           {offset_of(right), is_constant && row != outside ? end : 0}};
  const int own = RowTeams::rank() * vector_bytes;
  const int step = RowTeams::team() * vector_bytes;

  // 1. Load the copies, and then store them.
  UnalignedLoad loads[vectors_each];
#pragma unroll
  for (int i = 0; i < vectors_each; ++i) {
    if (copies.has(own + i * step)) loads[i] = UnalignedLoad(from + (own + i * step));
  }
#pragma unroll
  for (int i = 0; i < vectors_each; ++i) {
    if (copies.has(own + i * step))
      *reinterpret_cast<uint4*>(to + (own + i * step)) = loads[i].bytes(misalignment(from));
  }

  // 2. Copy the samples that no vector has.
  const int others = end - fills[0].bytes - copies.bytes - fills[1].bytes;
#pragma unroll 1
  for (int other = first + RowTeams::rank() * bytes; other < others; other += RowTeams::team() * bytes) {
    const int at = fills[1].skipped(copies.skipped(fills[0].skipped(other)));
    *reinterpret_cast<Bits*>(to + at) = Column<Bits>(plane.in, border, start - left + at / bytes)[row];
  }

  // 3. Fill.
#pragma unroll 1
  for (int fill = own; fill < fills[0].bytes + fills[1].bytes; fill += step) {
    const int at = fill < fills[0].bytes ? fills[0].first + fill : fills[1].first + fill - fills[0].bytes;
    *reinterpret_cast<uint4*>(to + at) = constant_vector<Bits>(border, plane.in, start + at / bytes);
  }
}

/// A row that starts late in its first vector can need one span more than its length does.
template <class Bits>
constexpr int spare = vector_bytes / sizeof(Bits) - 1;

template <class Bits>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 4) border_row_spans(RowTeams teams, BorderProblem problem) {
  const PlacedPlane plane(problem, teams.plane(problem.in), teams.plane(problem.out));
  if (!plane.valid || teams.columns_left(plane.out.row_samples() + spare<Bits>, plane.out.height, 1) == 0)
    return;
  const auto y = static_cast<int>(teams.y());
  write_span<Bits>(problem.border, plane, teams, y,
                   teams.x() - misalignment(plane.out.row<Bits>(y)) / int{sizeof(Bits)});
}

void run(const BorderProblem& problem, Context& context) {
  with_bits_of(problem.out.type, [&]<class Bits>(Bits) {
    RowTeams::launch_over(problem.out, {spare<Bits> + 1, vectors_each, spare<Bits>}, context,
                          border_row_spans<Bits>, problem);
  });
}

const Registration row_spans(Variant<BorderProblem>{
    .info = {.name = "row-spans",
             .idea = "Spans of a row move in 16-byte accesses, whatever the two alignments.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::row_spans_border
