#include <pixelproof/color.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_color {
namespace {

const AutoTable<ColorProblem> table{
    {"checked-float"},
    {"integer-division"},
};

}  // namespace
}  // namespace pixelproof::auto_color
