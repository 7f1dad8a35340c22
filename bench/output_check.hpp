#pragma once

#include "bench/stopwatch.hpp"
#include "harness/compare/compare.hpp"
#include "harness/stage.hpp"

namespace pixelproof {

/// Judges a benchmark's outputs. A plain exact variant is held to the reference on every sample of the first
/// and last image, and every other output is compared with that variant's, whole.
class OutputCheck {
 public:
  struct Result {
    std::uint64_t hash;
    std::optional<Mismatch> difference{};  ///< From the exact answer.
    bool keeps_claim = true;
  };

  /// Throws if the baseline variant is itself wrong.
  OutputCheck(const Case& test, Stage& stage, Stopwatch& stopwatch, std::string_view baseline);

  /// Judges what the stage's output holds now.
  Result judge(Accuracy claim);
  /// Judges an output that was made elsewhere.
  Result judge(const std::vector<Answer>& got, Accuracy claim);

 private:
  std::uint64_t hash();
  [[nodiscard]] Result compare(const std::vector<Answer>& got, Accuracy claim, std::uint64_t hash) const;

  const Case& test_;
  Stage& stage_;
  Stopwatch& stopwatch_;
  std::vector<Answer> right_;
  std::uint64_t right_hash_;
  std::map<std::pair<std::uint64_t, Accuracy>, Result> judged_;
};

}  // namespace pixelproof
