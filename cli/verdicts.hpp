// A campaign's result, for people and for programs.
#pragma once

#include "cli/shared.hpp"
#include "proptests/judge/campaign.hpp"
#include "proptests/judge/sweeps.hpp"

namespace pixelproof::cli {

/// Each verdict as JSON. A failing case is saved in `folder`, if there is one. `named` says that the user
/// chose the variants, so that any finding fails.
Json record_verdicts(const CampaignResult& result, bool named,
                     const std::optional<std::filesystem::path>& folder, const Names& kernel_files = {});

Json record_verdicts(const InputSpace& space, const std::vector<SweepVerdict>& verdicts);

/// The verdict on a law or a size. `failure` is empty when it holds.
Json plain_verdict(const std::string& op, const std::string& role, const std::string& name,
                   std::uint64_t cases, const std::string& failure);

void print_verdicts(const CampaignResult& result, const Json& verdicts, bool named);
void print_verdicts(const InputSpace& space, const Json& verdicts);

std::string junit_xml(const Json& verdicts);

}  // namespace pixelproof::cli
