// Moves cases inside a kernel's contract, so that few are thrown away.
#pragma once

#include <pixelproof/contract.hpp>

#include "ops/case.hpp"

namespace pixelproof {

/// Nothing when it cannot be moved inside, as one of another type cannot. A seed varies the sizes; without
/// one, each is cut to the nearest that is allowed, as shrinking needs.
std::optional<Case> conformed(Case test, const Contract& contract, std::optional<std::uint64_t> seed = {});

}  // namespace pixelproof
