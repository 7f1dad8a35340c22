// Holds an answer to the right one, by what the operator's descriptor says that its output is.
#pragma once

#include "reference/definition.hpp"

namespace pixelproof {

/// How an answer breaks a claim of accuracy.
struct Mismatch {
  std::string kind = "wrong-value";
  std::string first;  ///< The first wrong sample, in words.
  std::int64_t wrong = 0, total = 0;
  double worst = 0, bias = 0;  ///< The largest and the mean error, in `unit`.
  std::string unit{};
};

/// An answer from outside may be anything, and `judge_item` indexes it as it does the right one.
std::optional<Mismatch> judge_shapes(const std::vector<Answer>& right, const std::vector<Answer>& got);

std::optional<Mismatch> judge_item(const Operator& op, const Job& job, const Answer& right, const Answer& got,
                                   Accuracy claim);

/// The first item whose answer breaks the claim, with the counts of all of them.
std::optional<Mismatch> judge_case(const Case& test, const std::vector<Answer>& right,
                                   const std::vector<Answer>& got, Accuracy claim);

std::optional<Mismatch> judge_rows(const TableLayout& layout, const Table& right, const Table& got);

std::uint64_t hash_of(const std::vector<Answer>& answers);

std::string describe(const Mismatch& mismatch);

}  // namespace pixelproof
