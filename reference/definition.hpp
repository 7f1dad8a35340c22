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
  [[nodiscard]] virtual std::vector<Answer> answers(const Case& test) const;

  const Operator& op;
};

/// Call it from the initialiser of a variable at namespace scope.
bool define(std::unique_ptr<const Definition> definition);

const Definition& definition_of(const std::string& op);

inline std::vector<Answer> reference_answers(const Case& test) {
  return definition_of(test.descriptor().name).answers(test);
}

}  // namespace pixelproof
