// Which operators and variants a command works on.
#pragma once

#include "ops/operator.hpp"

namespace pixelproof {

/// The named operators; all of them when none is named.
std::vector<const Operator*> select_operators(const std::vector<std::string>& names);

/// Whether a name matches one of the globs. With none, every name does.
bool matches(const std::vector<std::string>& globs, const std::string& name);

/// `auto` as a variant with claims of its own.
VariantInfo auto_info();

/// Refuses a name that is neither `auto` nor a variant's.
VariantInfo variant_named(const Operator& op, const std::string& name, Backend backend);

/// Refuses a glob that matches no variant of these operators. `specials` are the other names that the command
/// takes.
void require_matches(const std::vector<std::string>& globs, const std::vector<const Operator*>& ops,
                     Backend backend, const std::vector<std::string>& specials);

}  // namespace pixelproof
