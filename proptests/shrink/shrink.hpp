#pragma once

#include <functional>

#include "ops/case.hpp"

namespace pixelproof {

/// The smallest case for which `fails` holds that RapidCheck's greedy search reaches from `failing`.
Case shrink(const Case& failing, const Contract& contract, const std::function<bool(const Case&)>& fails);

}  // namespace pixelproof
