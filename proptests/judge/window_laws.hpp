// Laws of every operator with a window.
#pragma once

#include "proptests/properties.hpp"

namespace pixelproof {

/// The case gives what it gives on an input that was first padded by `reach` on every side.
Law::Instance padding_first(const Case& test, int reach);

/// The transposed case gives the transposed output. `window` has the flags that transpose the window itself.
Law::Instance transposing_commutes(const Case& test, const Flags& window);

}  // namespace pixelproof
