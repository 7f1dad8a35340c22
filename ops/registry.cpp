// The variants of each back end, and the choice among them.
#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>

#include "ops/auto_table.hpp"
#include "ops/dispatch.hpp"
#include "ops/names.hpp"
#include "ops/refuse.hpp"
#include "runtime/device.hpp"
#include "runtime/module.hpp"

namespace pixelproof {
namespace {

using Tables = std::map<std::string_view, std::vector<Pick>>;

struct Arrivals {
  std::vector<RegisteredVariant> variants;
  Tables tables;
};

/// Where the static initialisers of the module that this thread is loading put what they register.
thread_local Arrivals* arriving = nullptr;

/// A row of `auto`'s table, or a variant that states its own priority.
struct Candidate {
  const RegisteredVariant* variant;
  const Pick* pick;
  int rank;
};

bool serves_auto(const VariantInfo& info) {
  return info.role == Role::own && info.accuracy == Accuracy::exact &&
         info.repeatability == Repeatability::bitwise;
}

class Registry {
 public:
  explicit Registry(Backend backend) {
    std::error_code no_such_folder;
    for (const auto& file :
         std::filesystem::directory_iterator(module_folder() / name_of(backend), no_such_folder)) {
      try {
        load(file.path(), Role::own);
      } catch (const Error& error) {
        failures_.push_back(fmt::format("{}: {}", file.path().filename().string(), error.what()));
      }
    }
    for (const RegisteredVariant& variant : variants_) {
      if (!candidates_.contains(variant.op)) candidates_[variant.op] = candidates_for(variant.op);
    }
  }

  std::vector<const RegisteredVariant*> load(const std::filesystem::path& module, Role owner) {
    Arrivals added;
    arriving = &added;
    try {
      load_module(module);
    } catch (const Error&) {
      arriving = nullptr;
      throw;
    }
    arriving = nullptr;
    const std::scoped_lock lock(mutex_);
    std::vector<const RegisteredVariant*> kept;
    tables_.merge(added.tables);
    for (RegisteredVariant& variant : added.variants) {
      if (variant.info.name.empty()) refuse("a variant needs a name");
      if (variant.info.role == Role::own) variant.info.role = owner;
      const auto same = [&](const RegisteredVariant& old) {
        return old.op == variant.op && old.info.name == variant.info.name;
      };
      if (std::ranges::count(words("auto", "plainest", "reference", "copy"), variant.info.name) != 0 ||
          std::ranges::any_of(variants_, same)) {
        refuse("{} already has a variant named '{}'", variant.op, variant.info.name);
      }
      kept.push_back(&variants_.emplace_back(std::move(variant)));
    }
    return kept;
  }

  std::vector<const RegisteredVariant*> of(std::string_view op) {
    std::vector<const RegisteredVariant*> found;
    const std::scoped_lock lock(mutex_);
    for (const RegisteredVariant& variant : variants_) {
      if (variant.op == op) found.push_back(&variant);
    }
    std::ranges::sort(found, {},
                      [](const auto* variant) { return std::tie(variant->info.role, variant->info.name); });
    return found;
  }

  [[nodiscard]] const std::vector<std::string>& failures() const { return failures_; }

  /// The table's rows, and then the others. Only installed modules serve `auto`, so they never change.
  [[nodiscard]] std::span<const Candidate> candidates(std::string_view op) const {
    const auto found = candidates_.find(op);
    return found == candidates_.end() ? std::span<const Candidate>() : found->second;
  }

 private:
  std::vector<Candidate> candidates_for(std::string_view op) {
    constexpr int highest_rank = 60;
    const std::vector<const RegisteredVariant*> all = of(op);
    const std::vector<Pick>& picks = tables_[op];
    std::vector<Candidate> found;
    for (const Pick& pick : picks) {
      const auto named =
          std::ranges::find(all, pick.variant, [](const auto* each) { return each->info.name; });
      if (named == all.end() || !serves_auto((*named)->info))
        refuse("auto's table for {} names '{}', which is no exact, repeatable variant", op, pick.variant);
      const auto rows_below = static_cast<int>(&picks.back() - &pick);
      found.push_back(
          {*named, &pick, highest_rank * rows_below / std::max(static_cast<int>(picks.size()) - 1, 1)});
    }
    for (const RegisteredVariant* variant : all) {
      if (serves_auto(variant->info) && std::ranges::count(found, variant, &Candidate::variant) == 0)
        found.push_back({variant, nullptr, 0});
    }
    return found;
  }

  std::mutex mutex_;
  std::deque<RegisteredVariant> variants_;
  Tables tables_;
  std::map<std::string_view, std::vector<Candidate>> candidates_;
  std::vector<std::string> failures_;
};

Registry& registry(Backend backend) {
  // Never destroyed: another static object's destructor may still call an operator.
  if (backend == Backend::gpu) {
    static auto* gpu = new Registry(backend);
    return *gpu;
  }
  static auto* sim = new Registry(backend);
  return *sim;
}

bool takes_f16(const VariantInfo& info) {
  return info.takes_f16 || std::ranges::count(info.contract.types, Type::f16) != 0;
}

Arrivals& arrivals() {
  if (arriving == nullptr) refuse("a variant must be built as a module, and loaded with load_variants");
  return *arriving;
}

}  // namespace

void register_variant(RegisteredVariant variant) { arrivals().variants.push_back(std::move(variant)); }

void register_picks(std::string_view op, std::vector<Pick> picks) {
  arrivals().tables[op] = std::move(picks);
}

std::vector<std::string> picks_of(std::string_view op, Backend backend) {
  std::vector<std::string> names;
  for (const Candidate& each : registry(backend).candidates(op)) {
    if (each.pick != nullptr) names.push_back(each.pick->variant);
  }
  return names;
}

std::vector<const RegisteredVariant*> variants(std::string_view op, Backend backend) {
  return registry(backend).of(op);
}

std::vector<const RegisteredVariant*> load_variants(const std::string& module, Backend backend) {
  return registry(backend).load(module, Role::user);
}

std::vector<std::string> load_failures(Backend backend) { return registry(backend).failures(); }

const RegisteredVariant& choose_variant(std::string_view op, const void* problem,
                                        std::initializer_list<Batch*> batches, const Needs& needs,
                                        const Options& options) {
  const Backend backend = options.stream.backend;
  device(backend);  // Says why, when the back end cannot run.
  const bool has_f16 = std::ranges::count(batches, Type::f16, &Batch::type) != 0;
  const auto lacked_by = [&](const VariantInfo& info) -> std::string_view {
    for (const std::string_view need : needs) {
      if (std::ranges::count(info.takes, need) == 0) return need;
    }
    return has_f16 && !takes_f16(info) ? "f16" : "";
  };
  const auto takes = [&](const RegisteredVariant& variant) {
    return lacked_by(variant.info).empty() && variant.accepts(problem);
  };
  const RegisteredVariant* best = nullptr;
  if (const bool plainest = options.variant == "plainest"; plainest || options.variant == "auto") {
    int best_rank = INT_MIN;
    for (const auto& [variant, pick, rank] : registry(backend).candidates(op)) {
      if (pick == nullptr) {
        if (plainest && best != nullptr) break;
        // Asking whether it accepts can cost a whole plan, but its priority may rely on that.
        if (takes(*variant) && variant->priority(problem) > best_rank)
          std::tie(best, best_rank) = std::pair(variant, variant->priority(problem));
      } else if ((plainest || best == nullptr) && takes(*variant) && (!pick->when || pick->when(problem))) {
        std::tie(best, best_rank) = std::pair(variant, rank);
      }
    }
  } else {
    for (const RegisteredVariant* variant : variants(op, backend)) {
      if (variant->info.name == options.variant) best = variant;
    }
    if (best != nullptr && !takes(*best)) {
      const std::string_view lacked = lacked_by(best->info);
      throw Error(ErrorKind::not_accepted,
                  fmt::format("variant '{}' does not take this input; it takes {}{}{}", best->info.name,
                              best->info.inputs, lacked.empty() ? "" : ", but no ", lacked));
    }
  }
  if (best == nullptr)
    refuse("{} has no variant '{}' on the {} back end", op, options.variant, name_of(backend));
  return *best;
}

}  // namespace pixelproof
