// Looks for the faults, of any stages together, that bring a model nearest to the output.
//
//   probes   about 100 pixels    thousands of theories, grown and varied one suspect at a time
//   jury     about 8000 pixels   the best few dozen; it also weighs the evidence for each fault
//   whole    every sample        those that the jury cannot fault
//
// A sample that refutes a theory at one level joins the levels before it, and the search goes on.
#pragma once

#include "proptests/diagnose/panel.hpp"

namespace pixelproof {

class Search {
 public:
  /// `wrong` are the wrong samples in scope. `scope_bits` is what it took to choose the scope.
  Search(Scene& scene, const Scope& scope, const SampleList& wrong, double scope_bits);

  /// The simplest theories that reproduce every sample in scope, if the output bears them out. It may be
  /// called again, when the scene has more suspects.
  std::vector<Theory> run(const std::vector<Theory>& hints);

  /// The nearest theory so far, credible or not.
  [[nodiscard]] const Theory& best() const { return best_; }
  /// Those of its faults that the output bears out, given the samples that it misses.
  Theory borne_out(const Theory& theory, const SampleList& misses);

 private:
  void seat(const SampleList& wrong);
  /// Of theories that the jury cannot fault. Sets `refuted` when the rest of the output has.
  std::vector<Theory> confirmed(std::vector<Theory> theories, bool& refuted);

  Scene& scene_;
  const Scope& scope_;
  double scope_bits_, rarity_;
  Panel probes_, jury_;
  Theory best_;
};

}  // namespace pixelproof
