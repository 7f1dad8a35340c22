#include "cli/shared.hpp"

#include <random>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "harness/contracts.hpp"
#include "harness/user_variants.hpp"
#include "ops/refuse.hpp"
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

Common with_kernels(Common common, const std::vector<const Operator*>& ops, Backend backend) {
  const std::size_t named = common.variants.size();
  const std::vector<const RegisteredVariant*> added = load_kernels(common.kernels, backend);
  for (const RegisteredVariant* variant : added) {
    if (std::ranges::count(ops, &find_operator(variant->op)) != 0)
      common.variants.push_back(variant->info.name);
  }
  if (!added.empty() && common.variants.size() == named)
    refuse("--kernel: '{}' is a variant of {}, not of {}", added.front()->info.name, added.front()->op,
           ops.front()->name);
  return common;
}

std::uint64_t choose_seed(const std::string& text) {
  if (text == "random") return std::random_device()();
  const std::int64_t seed = parse_integer(text, "--seed");
  if (seed < 0) refuse("--seed: {} is negative", seed);
  return seed;
}

double parse_seconds(std::string_view text) {
  const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}};
  const bool has_unit = !text.empty() && units.contains(text.back());
  const double seconds = parse_double(text.substr(0, text.size() - (has_unit ? 1 : 0)), "--budget") *
                         (has_unit ? units.at(text.back()) : 1);
  if (!(seconds > 0)) refuse("--budget: '{}' is not a positive time", text);
  return seconds;
}

Names compiler_flags(const KernelFiles& kernels) {
  Names flags;
  for (const auto& [flag, values] :
       {std::pair("-I", kernels.includes), {"-D", kernels.macros}, {"--nvcc-flag=", kernels.nvcc_flags}}) {
    for (const std::string& value : values) flags.push_back(flag + value);
  }
  if (!kernels.arch.empty()) flags.push_back("--arch=" + kernels.arch);
  return flags;
}

Json results_context(const Common& common, Backend backend) {
  Names kernel_flags;
  for (const std::string& file : common.kernels.files) kernel_flags.push_back("--kernel=" + file);
  std::ranges::copy(compiler_flags(common.kernels), std::back_inserter(kernel_flags));
  return {{"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
          {"pixelproof", PIXELPROOF_VERSION},
          {"commit", built_from_commit},
          {"command", common.command_line},
          {"kernel_flags", kernel_flags},
          {"backend", name_of(backend)},
          {"device", device(backend).name()},
          {"not_loaded", backend == Backend::gpu ? load_failures(backend) : Names{}}};
}

Json describe_variant(const VariantInfo& variant) {
  return {{"variant", variant.name},
          {"idea", variant.idea},
          {"inputs", variant.inputs},
          {"contract", describe(variant.contract)},
          {"takes_f16", variant.takes_f16},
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
