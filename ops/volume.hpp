// To be answered or judged, a volume's slices are stacked into one tall image, whose flags then say its
// depth.
#pragma once

#include "ops/operator.hpp"

namespace pixelproof {

/// Whether its items are slices that have not been stacked.
PIXELPROOF_API bool has_slices(const Case& test);

/// The slices in a job's image; 0 if it is no volume.
PIXELPROOF_API int depth_of(const Operator& op, const Flags& flags);

PIXELPROOF_API Case stacked(const Case& slices);
/// The first slice's answer has the volume's count and its table.
PIXELPROOF_API std::vector<Answer> stacked(const std::vector<Answer>& slices);

PIXELPROOF_API std::vector<Image> slices_of(const Image& tall, std::int64_t depth);

}  // namespace pixelproof
