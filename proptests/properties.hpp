// What the verifier attaches to an operator, from its file in proptests/operators/.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "proptests/diagnose/linear.hpp"
#include "proptests/diagnose/settings.hpp"
#include "proptests/diagnose/suspects.hpp"
#include "proptests/generate/draw.hpp"
#include "proptests/judge/conventions.hpp"
#include "proptests/judge/input_spaces.hpp"

namespace pixelproof {

/// Something that must hold of an operator's outputs, whoever computes them.
struct Law {
  /// Gives the output of a case's first item.
  struct Solve {
    Image operator()(const Case& test) const { return answer(test).image; }

    std::function<Answer(const Case&)> answer;
  };
  /// The law for one drawn input.
  using Instance = std::function<bool(const Solve&)>;

  std::string name;
  Instance (*draw)(Draw&);
  int cases_per_instance = 5;  ///< A costly law is tried less often.
};

struct Properties {
  std::function<Case(Draw&)> generate;
  std::vector<Law> laws{};
  /// Mistakes that only this operator can make. Those that follow from its parameters are tried anyway.
  Suspects (*suspects)(const Job&) = nullptr;
  /// For an operator that is a weighted sum, which brings the faults of all its stages.
  Linear (*linear)(const Job&) = nullptr;
  /// For one with stages of another kind. They may refer to the arguments.
  Staged (*stages)(const PixelDefinition&, const Job&, const Image& got) = nullptr;
  /// The other things that its flags could have said, for an operator on which libraries disagree.
  const Settings* settings = nullptr;
  /// In place of the search among suspects, for an output that does not hold levels.
  Diagnosis (*diagnose)(const Job&, const Answer& right, const Answer& got) = nullptr;
  /// Where a library means something else by this operator. Flags that were given win over its defaults.
  void (*conventions)(Library, Case&, Conventions&) = nullptr;
  /// What `verify --exhaustive` tries.
  std::vector<InputSpace> (*spaces)(const SpaceLimits&) = nullptr;
  /// Turns a drawn case of a kind that the variant's `takes` lacks into one that it may accept.
  void (*suit)(const VariantInfo&, Case&) = nullptr;
};

/// Call it from the initialiser of a variable at namespace scope.
bool attach(const std::string& op, Properties properties);

const Properties& properties_of(const std::string& op);

}  // namespace pixelproof
