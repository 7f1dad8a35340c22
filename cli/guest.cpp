// The program's half of Python's `verify`. The first message is the request, and the last the verdict;
// between them, Python is the worker.
#include "cli/findings.hpp"
#include "cli/verdicts.hpp"
#include "harness/contracts.hpp"
#include "ops/refuse.hpp"
#include "proptests/judge/guest_operator.hpp"

namespace pixelproof::cli {
namespace {

Json verdict_for(const Json& request, const Channel& channel) {
  const std::string op = request.at("op");
  if (const Json& own = request.at("own_operator"); !own.is_null())
    declare_guest(op, own.at("inputs"), own.at("parameters"), channel);
  VariantInfo variant = request.at("variant");
  for (const Json& pair : request.at("aim")) variant.aim.emplace(pair.at(0), pair.at(1));
  if (!request.at("contract").is_null()) variant.contract = request.at("contract");
  require_sound(variant.contract);
  const CampaignResult result = run_campaign(find_operator(op),
                                             {.backend = Backend::sim,
                                              .seed = request.at("seed"),
                                              .cases = request.at("cases"),
                                              .guest = Guest{variant, channel}},
                                             [](double /*share*/) {});
  Json verdict = record_verdicts(result, variant.role != Role::peer, std::nullopt).front();
  if (verdict.at("status") == "inconclusive") {
    verdict["inconclusive"] =
        result.verdicts.front().shortfall() +
        "; state a parameter's values in place of a predicate, give a contract, or allow more inputs";
  }
  Json details = Json::array();
  for (const Finding& finding : result.verdicts.front().findings)
    details.push_back(
        {{"text", finding_text(verdict.at("findings").at(details.size()))}, {"case", finding.test}});
  return {{"verdict", verdict}, {"details", details}};
}

}  // namespace

int verify_guest(int socket) {
  const Channel channel{socket, true};
  const std::optional<Json> request = channel.receive();
  if (!request) return status_bad_usage;
  try {
    return channel.send(verdict_for(*request, channel)) ? status_well : status_unavailable;
  } catch (const std::exception& error) {
    return channel.send({{"error", error.what()}}) ? status_bad_usage : status_unavailable;
  }
}

}  // namespace pixelproof::cli
