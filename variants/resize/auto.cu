#include <pixelproof/resize.hpp>

#include "ops/auto_table.hpp"
#include "ops/sample_type.hpp"

namespace pixelproof::auto_resize {
namespace {

/// Then the launch that makes the tables would be most of the time.
bool is_tiny(const ResizeProblem& problem) { return problem.in.pixels + problem.out.pixels < 1 << 12; }

/// Otherwise a stream would bring rows that no output reads.
bool reads_every_row(const ResizeProblem& problem) {
  return problem.antialias || problem.filter == ResizeFilter::area;
}

/// Even by `nearest`, bytes are then sooner gathered from shared memory.
bool enlarges(const ResizeProblem& problem) { return problem.out.pixels > problem.in.pixels; }

/// Then rows share too little for a walk to pay, or its start would be most of the time.
bool has_few_outputs(const ResizeProblem& problem) {
  const bool is_cubic = problem.filter == ResizeFilter::cubic;
  const int sparse = problem.in.type == Type::u8 ? 36 : (is_cubic ? 16 : 6);
  const std::int64_t pixels =
      std::int64_t{problem.picture(0).width} * problem.picture(0).height * problem.in.images;
  return problem.in.pixels >= sparse * pixels || pixels * problem.in.channels < 1 << 16;
}

/// Whole numbers have many ties, each of which `rolling-integer` divides apart.
bool gives_floats(const ResizeProblem& problem) { return is_floating(problem.out.type); }

/// A warp of `whole-ratio` spans 1,536 bytes.
bool has_long_rows(const ResizeProblem& problem) {
  return std::int64_t{problem.in.widest} * problem.in.plane_channels() >= 400;
}

const AutoTable<ResizeProblem> table{
    {"whole-ratio", has_long_rows},
    {"rolling-dot", enlarges},
    {"word-gather"},
    {"direct-double", has_few_outputs},
    {"rolling-dot"},
    {"rolling-float"},
    {"rolling-integer", gives_floats},
    {"rolling-double"},
    {"direct-double"},
    {"streaming-float", reads_every_row},
    {"streaming-dot", reads_every_row},
    {"streaming-double", reads_every_row},
    {"naive", is_tiny},
    {"few-taps"},
    {"tiled"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_resize
