#include "cli/shared.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "runtime/device.hpp"

namespace pixelproof::cli {

Backend choose_backend(const Common& common) {
  const Backend backend =
      common.backend.empty() ? default_backend() : parse_enum<Backend>(common.backend, "--backend");
  device(backend);
  return backend;
}

std::string describe_backend(const Common& common, Backend backend) {
  if (backend == Backend::gpu) return "gpu (" + device(backend).name() + ")";
  return common.backend.empty() ? "sim (" + why_unavailable(Backend::gpu).value_or("") + ")" : "sim";
}

Json results_context(const Common& common, Backend backend) {
  return {{"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
          {"pixelproof", PIXELPROOF_VERSION},
          {"commit", built_from_commit},
          {"command", common.command_line},
          {"backend", name_of(backend)},
          {"device", device(backend).name()},
          {"not_loaded", backend == Backend::gpu ? load_failures(backend) : Names{}}};
}

Json describe_variant(const VariantInfo& variant) {
  return {{"variant", variant.name},
          {"idea", variant.idea},
          {"inputs", variant.inputs},
          {"accuracy", name_of(variant.accuracy)},
          {"repeatability", name_of(variant.repeatability)},
          {"role", name_of(variant.role)},
          {"caught_by", variant.caught_by},
          {"library", variant.library}};
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += fmt::format("  {:{}}", row[column], widths[column]);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
  std::fflush(stdout);
}

}  // namespace pixelproof::cli
