// Holds one variant to its claims on one case.
#pragma once

#include "harness/compare/compare.hpp"
#include "harness/worker.hpp"
#include "proptests/diagnose/diagnosis.hpp"

namespace pixelproof {

struct Finding {
  /// `wrong-value` (or an operator's own kind), `unrepeatable`, `uninitialised`, `memory` or `failure`.
  std::string kind;
  std::string message;
  Case test;
  Trial trial;                ///< A run that shows it.
  std::vector<Answer> got{};  ///< What that run gave, if it finished.
  Diagnosis diagnosis{};
};

/// A case whose reference answer is computed when first needed, and then kept for every variant.
class Question {
 public:
  explicit Question(Case asked) : test(std::move(asked)) {}
  const std::vector<Answer>& right();

  const Case test;

 private:
  std::optional<std::vector<Answer>> right_;
};

struct Examination {
  std::vector<Finding> findings;
  std::uint64_t output_hash = 0;
  bool checked = false;  ///< False when the variant does not take the case, or the case is invalid.
  std::vector<Observation> observations{};
};

/// Runs the variant under two schedules and two poisons, the second time beside `trial.rival` if there is
/// one. A case that it does not take gives no findings.
Examination examine(Worker& worker, Question& question, const VariantInfo& variant, const Trial& trial);

/// The same kind of finding, on the smallest case that shrinking reaches, with a confirmed diagnosis.
Finding shrunk(Worker& worker, const VariantInfo& variant, Finding finding);

/// A case's images and flags, in one line.
std::string describe(const Case& test);

}  // namespace pixelproof
