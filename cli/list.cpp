#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/shared.hpp"
#include "harness/selection.hpp"
#include "io/descriptor_json.hpp"
#include "ops/auto_table.hpp"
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
  Json described = Json::array();
  for (const Operator* op : chosen) {
    fmt::print("\n{}: {}\n", op->name, op->summary);
    described.push_back(json_of(*op));
    const Names picks = picks_of(op->name, Backend::sim);
    std::vector<Names> table{{"variant", "role", "accuracy", "repeatability", "runs here on", "idea"}};
    for (const auto& [info, runs_on] : variants_of(op->name)) {
      const std::string where =
          runs_on.size() == 2 ? "gpu, sim" : (runs_on.empty() ? "needs a GPU" : runs_on.front());
      const std::string takes = info.inputs == "all" ? "" : " Takes " + info.inputs + ".";
      table.push_back({info.name, std::string(name_of(info.role)), std::string(name_of(info.accuracy)),
                       std::string(name_of(info.repeatability)), where, info.idea + takes});
      listing.push_back(describe_variant(info));
      listing.back().update(
          {{"op", op->name}, {"runs_on", runs_on}, {"auto", std::ranges::count(picks, info.name) != 0}});
    }
    print_table(table);
    fmt::print("  auto tries, in order: {}\n", fmt::join(picks, ", "));
  }
  if (!common.json.empty())
    write_document(
        common.json, results_schema,
        {{"context", results_context(common, backend)}, {"operators", described}, {"variants", listing}});
  return status_well;
}

}  // namespace pixelproof::cli
