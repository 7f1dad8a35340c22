// What the verifier's parts for `filter` and `gaussian` share.
#pragma once

#include "proptests/diagnose/linear.hpp"

namespace pixelproof::filter_op {

Linear linear(const Job& job);

}  // namespace pixelproof::filter_op
