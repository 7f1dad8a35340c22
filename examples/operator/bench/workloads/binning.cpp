#include "bench/workload.hpp"

namespace pixelproof::binning_op {
namespace {

const bool registered = register_workloads({RandomWorkload{"binning"}.named("binning-u8x1", Suite::quick)});

}  // namespace
}  // namespace pixelproof::binning_op
