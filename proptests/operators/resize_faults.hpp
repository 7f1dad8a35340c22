// How other resizes differ from the one that was asked for.
#pragma once

#include "proptests/properties.hpp"

namespace pixelproof::resize_op {

std::vector<Suspect> suspects(const Job& job);
const Settings& settings();
void conventions(Library library, Case& test, Conventions& theirs);

}  // namespace pixelproof::resize_op
