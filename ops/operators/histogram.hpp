#pragma once

#include <pixelproof/histogram.hpp>

#include "ops/parameter.hpp"

namespace pixelproof::histogram_op {

inline const Integer bins{
    {"bins", "How many, of equal width"}, HistogramParameters{}.bins, Parameter::Range{1, 65536}};
inline const Reals range{{.name = "range",
                          .help = "The least and the greatest sample to count; for `u8`, 0,256 by default",
                          .implied = "0,256"},
                         "LO,HI"};

PIXELPROOF_API HistogramParameters parameters_of(const Flags& flags);

/// Refuses a range that is empty, or missing where the type has no default.
PIXELPROOF_API HistogramParameters::Range range_for(const HistogramParameters& parameters, Type type);

}  // namespace pixelproof::histogram_op
