// Generated cases against the reference, for every chosen variant of an operator.
#pragma once

#include <chrono>
#include <map>

#include "proptests/judge/examine.hpp"

namespace pixelproof {

/// Rises whenever a seed gives other cases. Output hashes can be compared only within one version.
constexpr int generator_version = 3;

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
  int cases = 0;          ///< Those whose outputs were judged, or that gave a finding.
  std::uint64_t output_hash = 0;
  std::vector<Finding> findings{};  ///< The first of each kind, shrunk.
  int needed = 0;                   ///< Fewer cases than this show nothing.
  std::int64_t drawn = 0;           ///< The cases that it was offered.
  std::int64_t withdrawn = 0;       ///< Those that it accepted, and then refused to run.
  bool out_of_time = false;
  std::vector<Observation> observations{};

  /// How it falls short of the cases that a pass needs. Empty when it had enough.
  [[nodiscard]] std::string shortfall() const;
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
  int cases = 0;                         ///< The distinct ones that some variant ran, with its aim set.
  std::map<std::string, int> classes{};  ///< How many of them fell in each.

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
