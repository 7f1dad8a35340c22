#pragma once

#include <pixelproof/composite.hpp>

#include "ops/case.hpp"
#include "ops/shared_parameters.hpp"

namespace pixelproof::composite_op {

inline const Choice<CompositeMode> mode{
    {"mode", "Porter and Duff's operator"}, "MODE", CompositeParameters{}.mode};
inline const Choice<Alpha> alpha_in{
    {"alpha-in", "The inputs' colours"}, "KIND", CompositeParameters{}.alpha_in};
inline const Choice<Alpha> alpha_out{
    {"alpha-out", "The output's colours"}, "KIND", CompositeParameters{}.alpha_out};

inline CompositeParameters parameters_of(const Flags& flags) {
  return {mode(flags), alpha_in(flags), alpha_out(flags), parameter::rounding(flags)};
}

inline bool is_masked(const Job& job) { return job.inputs.size() > 2; }

}  // namespace pixelproof::composite_op
