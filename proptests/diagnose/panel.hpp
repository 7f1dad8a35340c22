// The pixels on which theories are tried.
#pragma once

#include <map>

#include "proptests/diagnose/scene.hpp"

namespace pixelproof {

/// Squares of one size, on a grid over the output. Many theories share their values, so those are kept.
class Panel {
 public:
  Panel(Scene& scene, const Scope& scope, int side) : scene_(scene), scope_(scope), side_(side) {}

  /// The square that holds a sample. Says whether it is new.
  bool add(std::int64_t sample);
  /// Those of up to `count` of the samples, spread over them all.
  bool add_some(const SampleList& samples, std::size_t count);

  /// The bits that it takes to put a theory's output right. Beyond `limit`, it stops counting.
  double cost(const Theory& theory, double limit = HUGE_VAL);
  /// The samples in scope, in one order for these.
  std::vector<double> outputs(const Theory& theory);
  [[nodiscard]] std::vector<double> got() const;
  /// The first input's sample in the same place, if the two are of one shape, and else 0.
  [[nodiscard]] std::vector<double> inputs() const;
  SampleList misses(const Theory& theory);

 private:
  struct Judged {
    std::size_t place;  ///< In its square.
    std::int64_t sample;
    double got;
  };
  struct Square {
    Region region;
    std::vector<Judged> judged;
  };
  struct Computed {
    Values values;
    std::vector<reference::Proxies> by_square;
  };

  /// Calls `visit(judged, the theory's output)` until it returns false.
  template <class Visit>
  void compare(const Theory& theory, Visit visit);

  Scene& scene_;
  const Scope& scope_;
  int side_;
  std::vector<Square> squares_;
  std::map<Theory, Computed> kept_;
  std::vector<double> stored_;
};

}  // namespace pixelproof
