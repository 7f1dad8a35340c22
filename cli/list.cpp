#include <algorithm>

#include <fmt/format.h>

#include "cli/shared.hpp"
#include "proptests/selection.hpp"
#include "runtime/device.hpp"

namespace pixelproof::cli {
namespace {

struct Listed {
  VariantInfo info;
  Names runs_on;
};

std::vector<Listed> variants_of(const std::string& op) {
  std::vector<Listed> all;
  for (const Backend backend : {Backend::gpu, Backend::sim}) {
    for (const RegisteredVariant* variant : variants(op, backend)) {
      auto found = std::ranges::find_if(
          all, [&](const Listed& other) { return other.info.name == variant->info.name; });
      if (found == all.end()) found = all.insert(found, {variant->info, {}});
      if (!why_unavailable(backend)) found->runs_on.emplace_back(name_of(backend));
    }
  }
  return all;
}

}  // namespace

int list(const Common& common, const Names& ops) {
  const std::vector<const Operator*> chosen = select_operators(ops);
  const Backend backend = choose_backend(common);
  fmt::print("back end: {}\n", describe_backend(common, backend));
  for (const std::string& failure : load_failures(Backend::gpu)) fmt::print("not loaded: {}\n", failure);

  Json listing = Json::array();
  for (const Operator* op : chosen) {
    fmt::print("\n{}: {}\n", op->about.name, op->about.summary);
    std::vector<Names> table{{"variant", "role", "accuracy", "repeatability", "runs here on", "idea"}};
    for (const auto& [info, runs_on] : variants_of(op->about.name)) {
      const std::string where =
          runs_on.size() == 2 ? "gpu, sim" : (runs_on.empty() ? "needs a GPU" : runs_on.front());
      const std::string takes = info.inputs == "all" ? "" : " Takes " + info.inputs + ".";
      table.push_back({info.name, std::string(name_of(info.role)), std::string(name_of(info.accuracy)),
                       std::string(name_of(info.repeatability)), where, info.idea + takes});
      listing.push_back(describe_variant(info));
      listing.back().update({{"op", op->about.name}, {"runs_on", runs_on}});
    }
    print_table(table);
  }
  if (!common.json.empty())
    write_document(common.json, results_schema,
                   {{"context", results_context(common, backend)}, {"variants", listing}});
  return status_well;
}

}  // namespace pixelproof::cli
