#include <pixelproof/measure.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_measure {
namespace {

const AutoTable<MeasureProblem> table{
    {"exact-blocks"},
    {"exact-atomics"},
};

}  // namespace
}  // namespace pixelproof::auto_measure
