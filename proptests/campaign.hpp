// Generated cases against the reference, for every chosen variant of an operator.
#pragma once

#include <chrono>
#include <map>

#include "proptests/examine.hpp"

namespace pixelproof {

/// A variant that another process runs, such as a Python function.
struct Guest {
  VariantInfo variant;
  Channel channel;
};

/// One thread's part of a campaign: every `count`th case. It runs them itself, with no worker process.
struct Shard {
  int index, count;
};

struct CampaignSettings {
  Backend backend;
  std::uint64_t seed;
  int cases;  ///< For each variant, of those that it takes.
  std::vector<std::string> variants{};
  std::chrono::seconds patience{60};
  /// Stops each operator's campaign after this long.
  std::optional<std::chrono::duration<double>> budget{};
  std::optional<Guest> guest{};  ///< The only contender, if there is one.
  std::optional<Shard> shard{};
};

struct Verdict {
  VariantInfo variant;
  std::string not_run{};  ///< Why, if it was not.
  int cases = 0;
  std::uint64_t output_hash = 0;
  std::vector<Finding> findings{};  ///< The first of each kind, shrunk.

  /// For a flawed variant: whether the finding that it names was made.
  [[nodiscard]] bool caught() const;
};

struct LawVerdict {
  std::string name;
  int instances = 0;
  std::string broken_by{};  ///< Who broke it, and on which instance.
};

struct CampaignResult {
  std::string op;
  std::vector<Verdict> verdicts{};
  std::vector<LawVerdict> laws{};
  int cases = 0;
  std::map<std::string, int> classes{};  ///< How many cases aimed at each.

  /// Adds another shard of the same campaign.
  void merge(const CampaignResult& other);
};

using Aim = decltype(VariantInfo::aim);

/// The case with a variant's aim set in its flags. `turn` chooses among a flag's values.
Case aimed(Case test, const Aim& aim, std::uint64_t turn);

/// `progress` is told the share done, from 0 to 1.
CampaignResult run_campaign(const Operator& op, const CampaignSettings& settings,
                            const std::function<void(double)>& progress);

}  // namespace pixelproof
