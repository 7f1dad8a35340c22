// Exact values: GMP rationals in Eigen arrays.
#pragma once

#include <Eigen/Core>
#include <gmpxx.h>

#include <pixelproof/parameters.hpp>

#include "ops/host_image.hpp"

template <>
struct Eigen::NumTraits<mpq_class> : Eigen::GenericNumTraits<mpq_class> {
  using Real = mpq_class;
  using NonInteger = mpq_class;
  using Nested = mpq_class;
  enum : std::uint8_t {
    IsInteger = 0,
    IsSigned = 1,
    IsComplex = 0,
    RequireInitialization = 1,
    ReadCost = 6,
    AddCost = 100,
    MulCost = 100
  };
  static Real epsilon() { return 0; }
  static Real dummy_precision() { return 0; }
  static int digits10() { return 0; }
};

namespace pixelproof::reference {

using Rational = mpq_class;
/// Indexed by (y, x).
using Rationals = Eigen::Array<Rational, Eigen::Dynamic, Eigen::Dynamic>;

/// One channel of a region. Rationals have no infinity or NaN, so those follow IEEE rules in an array of
/// their own.
struct Exact {
  Exact(Eigen::Index height, Eigen::Index width)
      : finite(height, width), non_finite(Eigen::ArrayXXd::Zero(height, width)) {}

  void set(Eigen::Index y, Eigen::Index x, double value);

  Rationals finite;
  Eigen::ArrayXXd non_finite;  ///< Where this is not 0, it is the value.
};

/// The whole number that `value` rounds to, before any clamping.
mpz_class round_to_integer(const Rational& value, Rounding rounding);

double nearest_double(const Rational& value);

/// The sample, as a double, that an exact value becomes.
double round_once(const Rational& value, Type type, Rounding rounding);

/// The image whose channels these are.
Image round_once(const std::vector<Exact>& channels, Type type, Rounding rounding);

}  // namespace pixelproof::reference
