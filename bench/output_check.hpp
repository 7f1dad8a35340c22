#pragma once

#include "bench/expected.hpp"
#include "bench/stopwatch.hpp"
#include "harness/compare/compare.hpp"
#include "harness/stage.hpp"

namespace pixelproof {

/// Judges a benchmark's outputs. One exact variant is held to what the reference expects, and every other
/// output is compared with that variant's, whole.
class OutputCheck {
 public:
  struct Result {
    std::uint64_t hash;
    std::optional<Mismatch> difference{};  ///< From the exact answer.
    bool keeps_claim = true;
  };

  /// Throws if the baseline variant is itself wrong.
  OutputCheck(const Case& test, Stage& stage, Stopwatch& stopwatch, std::string_view baseline,
              const Expected& expected);

  /// Judges what the stage's output holds now.
  Result judge(Accuracy claim);
  /// Of what the stage's output holds now.
  std::uint64_t hash();
  [[nodiscard]] bool is_right(std::uint64_t hash) const { return hash == right_hash_; }
  /// Judges an output on the host. The result carries `hash`.
  [[nodiscard]] Result compare(const std::vector<Answer>& got, Accuracy claim, std::uint64_t hash) const;

 private:
  const Case& test_;
  Stage& stage_;
  Stopwatch& stopwatch_;
  std::vector<Answer> right_;
  std::uint64_t right_hash_;
  std::map<std::pair<std::uint64_t, Accuracy>, Result> judged_;
};

}  // namespace pixelproof
