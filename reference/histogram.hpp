#pragma once

#include <functional>

#include "ops/case.hpp"

namespace pixelproof::reference {

/// A sample's bin, or -1 if it is not counted.
using BinOf = std::function<int(double sample)>;

BinOf exact_bins(const Job& job);

Table histogram_table(const Job& job, const BinOf& bin_of);

}  // namespace pixelproof::reference
