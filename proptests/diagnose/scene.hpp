// A wrong output with its suspects, and what any theory about it gives.
#pragma once

#include "proptests/diagnose/suspects.hpp"

namespace pixelproof {

/// Suspects that act together, by their places in `Scene::suspects`, in rising order.
using Theory = std::vector<int>;

inline Theory without(Theory theory, int suspect) {
  std::erase(theory, suspect);
  return theory;
}

/// 1 for each sample of the output that is in it.
using Scope = std::vector<std::uint8_t>;
/// Samples of the output, in raster order.
using SampleList = std::vector<std::int64_t>;

/// Equal as numbers, or both NaN.
inline bool is_same(double one, double other) {
  return one == other || (std::isnan(one) && std::isnan(other));
}

class Scene {
 public:
  Scene(const PixelDefinition& definition, const Job& job, const Image& right, const Image& got);

  void add(Suspects more);
  [[nodiscard]] const Suspects& suspects() const { return suspects_; }
  /// What it takes to single a suspect out: the rarer its kind, and the more that share its name, the more.
  [[nodiscard]] double bits_of(int suspect) const { return bits_[suspect]; }
  [[nodiscard]] double bits_of(const Theory& theory) const;
  /// With one more suspect, in place of any of the same stage.
  [[nodiscard]] Theory with(const Theory& theory, int suspect) const;
  [[nodiscard]] Fit causes_of(const Theory& theory) const;

  /// The suspects that its values depend on.
  [[nodiscard]] Theory computing(const Theory& theory) const;
  [[nodiscard]] Values values_of(const Theory& theory) const;
  [[nodiscard]] Store store_of(const Theory& theory) const;
  void store(const Store& how, const reference::Proxies& values, const Region& region,
             std::vector<double>& samples) const;

  /// In levels, or for floats in about ULP.
  [[nodiscard]] double distance(double one, double other) const;
  /// How far inexact arithmetic moves a sample.
  [[nodiscard]] double slack() const { return got.type == Type::f32 ? 64 : (is_floating(got.type) ? 2 : 1); }

  /// The samples in scope that a theory does not reproduce. It may stop once it has more than `enough`.
  [[nodiscard]] SampleList misses(const Theory& theory, const Scope& scope,
                                  std::int64_t enough = INT64_MAX) const;

  const PixelDefinition& definition;
  const Job& job;
  const Image &right, &got;
  const Window window;
  /// The taps that have been computed for panels. The search ends by this, and so alike on every machine.
  std::int64_t work = 0;

 private:
  Suspects suspects_;
  std::vector<double> bits_;
  Compute compute_;
  Rule rule_;
  double least_size_ = 0;  ///< A float below this is measured in the ULP of this.
};

}  // namespace pixelproof
