// A campaign's result, for people and for programs.
#pragma once

#include "cli/shared.hpp"
#include "proptests/campaign.hpp"

namespace pixelproof::cli {

/// Each verdict as JSON. A failing case is saved in `folder`, if there is one. `named` says that the user
/// chose the variants, so that any finding fails.
Json record_verdicts(const CampaignResult& result, bool named,
                     const std::optional<std::filesystem::path>& folder);

/// The verdict on a law or a sweep. `failure` is empty when it holds.
Json plain_verdict(const std::string& op, const std::string& role, const std::string& name,
                   std::uint64_t cases, const std::string& failure);

void print_verdicts(const CampaignResult& result, const Json& verdicts, bool named);

std::string junit_xml(const Json& verdicts);

}  // namespace pixelproof::cli
