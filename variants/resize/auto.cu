#include <pixelproof/resize.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_resize {
namespace {

/// Then the launch that makes the tables would be most of the time.
bool is_tiny(const ResizeProblem& problem) { return problem.in.pixels + problem.out.pixels < 1 << 12; }

/// Otherwise a stream would bring rows that no output reads.
bool reads_every_row(const ResizeProblem& problem) {
  return problem.antialias || problem.filter == ResizeFilter::area;
}

const AutoTable<ResizeProblem> table{
    {"whole-ratio"},
    {"rolling-float"},
    {"rolling-integer"},
    {"streaming-float", reads_every_row},
    {"streaming-double", reads_every_row},
    {"naive", is_tiny},
    {"few-taps"},
    {"tiled"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_resize
