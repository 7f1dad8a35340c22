// An operator's right answer, from its definition.
#pragma once

#include "ops/operator.hpp"

namespace pixelproof {

class Definition {
 public:
  explicit Definition(std::string_view name) : op(find_operator(name)) {}
  virtual ~Definition() = default;

  [[nodiscard]] virtual Answer answer(const Job& job) const = 0;
  /// Each item by itself, unless they are the slices of a volume.
  [[nodiscard]] std::vector<Answer> answers(const Case& test) const;
  /// How far a `bounded` variant may be from each cell of the table. With none, it must be exact.
  [[nodiscard]] virtual std::vector<double> tolerances(const Job& /*job*/) const { return {}; }

  const Operator& op;
};

/// Call it from the initialiser of a variable at namespace scope.
bool define(std::unique_ptr<const Definition> definition);

const Definition& definition_of(const std::string& op);

inline std::vector<Answer> reference_answers(const Case& test) {
  return definition_of(test.descriptor().name).answers(test);
}

}  // namespace pixelproof
