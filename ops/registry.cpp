// The variants of each back end, and the choice among them.
#include <algorithm>
#include <deque>
#include <mutex>
#include <tuple>

#include "ops/dispatch.hpp"
#include "ops/names.hpp"
#include "ops/refuse.hpp"
#include "runtime/device.hpp"
#include "runtime/module.hpp"

namespace pixelproof {
namespace {

/// Where the static initialisers of the module that this thread is loading put their variants.
thread_local std::vector<RegisteredVariant>* arriving = nullptr;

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
  }

  std::vector<const RegisteredVariant*> load(const std::filesystem::path& module, Role owner) {
    std::vector<RegisteredVariant> added;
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
    for (RegisteredVariant& variant : added) {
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

 private:
  std::mutex mutex_;
  std::deque<RegisteredVariant> variants_;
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

bool serves_auto(const VariantInfo& info) {
  return info.role == Role::own && info.accuracy == Accuracy::exact &&
         info.repeatability == Repeatability::bitwise;
}

}  // namespace

void register_variant(RegisteredVariant variant) {
  if (arriving == nullptr) refuse("a variant must be built as a module, and loaded with load_variants");
  arriving->push_back(std::move(variant));
}

std::vector<const RegisteredVariant*> variants(std::string_view op, Backend backend) {
  return registry(backend).of(op);
}

std::vector<const RegisteredVariant*> load_variants(const std::string& module, Backend backend) {
  return registry(backend).load(module, Role::user);
}

std::vector<std::string> load_failures(Backend backend) { return registry(backend).failures(); }

const RegisteredVariant& choose_variant(std::string_view op, const void* problem, const Options& options) {
  const Backend backend = options.stream.backend;
  device(backend);  // Says why, when the back end cannot run.
  const bool plainest = options.variant == "plainest";
  const auto merit = [&](const RegisteredVariant& variant) {
    return plainest ? -std::abs(variant.priority(problem)) : variant.priority(problem);
  };
  const RegisteredVariant* best = nullptr;
  for (const RegisteredVariant* variant : variants(op, backend)) {
    const VariantInfo& info = variant->info;
    if (info.name == options.variant) {
      if (variant->accepts(problem)) return *variant;
      throw Error(ErrorKind::not_accepted,
                  fmt::format("variant '{}' does not take this input; it takes {}", info.name, info.inputs));
    }
    if ((plainest || options.variant == "auto") && serves_auto(info) && variant->accepts(problem) &&
        (best == nullptr || merit(*variant) > merit(*best))) {
      best = variant;
    }
  }
  if (best == nullptr)
    refuse("{} has no variant '{}' on the {} back end", op, options.variant, name_of(backend));
  return *best;
}

}  // namespace pixelproof
