// A small case fits many causes, so a kernel's are taken from fresh, larger ones.
#pragma once

#include "proptests/judge/examine.hpp"

namespace pixelproof {

/// The causes that two fresh cases agree on. Those have the flags of the `findings`, in turn.
Diagnosis confirmed_diagnosis(Worker& worker, const VariantInfo& variant,
                              const std::vector<Finding>& findings);

}  // namespace pixelproof
