// What the simulator saw beside a run's output: races, unwritten memory in use, refused calls and inexact
// instructions.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runtime/findings.hpp"

namespace pixelproof {

struct Observation {
  Observation() = default;
  explicit Observation(const sim::Finding& finding);

  /// Whether it fits a mark such as "race labels.cu:52".
  [[nodiscard]] bool fits(const std::string& mark) const;
  /// Neither a note nor meant.
  [[nodiscard]] bool is_raised() const { return !is_note && !is_meant; }

  std::string kind, kernel, message;
  std::vector<sim::Place> places;  ///< For each side, its line, and the one that it was inlined at.
  std::vector<sim::Place> lines;   ///< Of those, each side's own. It is not stored.
  bool is_note = false;            ///< Harmless as a rule.
  bool is_meant = false;
  bool changed_output = false;  ///< In a case that showed it, two schedules gave different outputs.
};

/// Keeps one for each kind and set of lines.
void merge_into(std::vector<Observation>& known, const std::vector<Observation>& added);

void to_json(nlohmann::json& json, const Observation& observation);
void from_json(const nlohmann::json& json, Observation& observation);

}  // namespace pixelproof
