#include "harness/selection.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "ops/refuse.hpp"

namespace pixelproof {

std::vector<const Operator*> select_operators(const std::vector<std::string>& names) {
  std::vector<const Operator*> chosen;
  for (const std::string& name : names) {
    if (std::ranges::count(chosen, &find_operator(name)) == 0) chosen.push_back(&find_operator(name));
  }
  return names.empty() ? operators() : chosen;
}

bool matches(const std::vector<std::string>& globs, const std::string& name) {
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
         });
}

VariantInfo auto_info() {
  return {.name = "auto",
          .idea = "The fastest exact, repeatable variant for each input.",
          .takes_f16 = true,
          .takes = {"separable"}};
}

void require_matches(const std::vector<std::string>& globs, const std::vector<const Operator*>& ops,
                     Backend backend, const std::vector<std::string>& specials) {
  const auto exists_on = [&](const std::string& glob, Backend where) {
    return std::ranges::any_of(ops, [&](const Operator* op) {
      return std::ranges::any_of(variants(op->name, where),
                                 [&](const auto* variant) { return matches({glob}, variant->info.name); });
    });
  };
  for (const std::string& glob : globs) {
    if (std::ranges::count(specials, glob) != 0 || exists_on(glob, backend)) continue;
    if (exists_on(glob, Backend::gpu))
      throw Error(ErrorKind::unavailable, fmt::format("--variant: '{}' runs only on a GPU", glob));
    refuse("--variant: no variant matches '{}'; see `pixelproof list`", glob);
  }
}

VariantInfo variant_named(const Operator& op, const std::string& name, Backend backend) {
  if (name == "auto") return auto_info();
  for (const RegisteredVariant* variant : variants(op.name, backend)) {
    if (variant->info.name == name) return variant->info;
  }
  refuse("{} has no variant '{}' on the {} back end; one of your own needs --kernel", op.name, name,
         name_of(backend));
}

}  // namespace pixelproof
