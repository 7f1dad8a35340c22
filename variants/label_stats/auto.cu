#include <pixelproof/label.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_label_stats {
namespace {

const AutoTable<LabelStatsProblem> table{
    {"block-reduction"},
    {"pixel-atomics"},
};

}  // namespace
}  // namespace pixelproof::auto_label_stats
