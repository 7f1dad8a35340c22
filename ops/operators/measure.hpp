#pragma once

#include <pixelproof/measure.hpp>

#include "ops/operators/label.hpp"

namespace pixelproof::measure_op {

inline const Toggle variance{{"variance", "Also give the mean squared deviation"}};

inline const TableLayout with_variance{
    sizeof(Measurement),
    {{"image", &Measurement::image, "The index in the batch"},
     {"label", &Measurement::label, "The label; 1 when there are none"},
     {"channel", &Measurement::channel, "From 0"},
     {"count", &Measurement::count, "Of its samples"},
     {"min", &Measurement::min, "The least"},
     {"max", &Measurement::max, "The greatest"},
     {"sum", &Measurement::sum, "Exact, and then rounded once to `f64`"},
     {"mean", &Measurement::mean, "Likewise"},
     {"variance", &Measurement::variance, "Likewise; only with `--variance`"}},
    3};
inline const TableLayout without_variance{sizeof(Measurement),
                                          {with_variance.columns.begin(), with_variance.columns.end() - 1},
                                          with_variance.keys};

}  // namespace pixelproof::measure_op
