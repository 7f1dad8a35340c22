// Whether a case lies inside a kernel's contract.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <pixelproof/contract.hpp>

#include "ops/case.hpp"

namespace pixelproof {

constexpr auto names_of(Contract::Pitch /*tag*/) { return words("any", "positive", "shared", "packed"); }
constexpr auto names_of(Contract::InPlace /*tag*/) { return words("sometimes", "never", "always"); }

/// Refuses one that no case could meet.
void require_sound(const Contract& contract);

/// The first clause that the case breaks, in words. Empty when it breaks none.
std::string broken_clause(const Case& test, const Contract& contract);

/// The nearest placement that the contract allows for this case.
Placement placement_within(const Case& test, const Contract& contract);

/// All its clauses, in one line. Empty when it allows everything.
std::string describe(const Contract& contract);

void from_json(const nlohmann::json& json, Contract& contract);

}  // namespace pixelproof
