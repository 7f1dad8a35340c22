// Whether an output bears a fault out. Among hundreds of suspects, one will mend a few samples by chance; so
// the samples that only a fault explains must hold more bits than it took to choose that fault.
#pragma once

#include "proptests/diagnose/panel.hpp"

namespace pixelproof {

struct Odds {
  double scope_bits;  ///< What it took to choose the part of the output.
  double rarity;      ///< The samples in it, for each wrong one.
};

/// Of a theory that reproduces the jury, the faults without which it would not.
Theory needed_of(Panel& jury, Theory theory);

/// For a theory that reproduces the jury.
bool is_credible(const Scene& scene, Panel& jury, const Theory& theory, const Odds& odds);

/// For one that does not: the faults that are right nearly wherever they change something. One that moves
/// samples by a level at most must also leave few errors of that size, since any rounding resembles the next.
Theory nearly_credible(const Scene& scene, Panel& jury, Theory theory, const Odds& odds);

}  // namespace pixelproof
