// What `bench --suite sweep` prints.
#pragma once

#include "io/json.hpp"

namespace pixelproof::cli {

/// One line, for the entry that is `number` of `count`.
void print_sweep_entry(const Json& entry, std::size_t number, std::size_t count);
void print_sweep_summary(const Json& summary);

}  // namespace pixelproof::cli
