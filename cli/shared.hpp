// What several commands do alike.
#pragma once

#include "cli/commands.hpp"
#include "io/image_file.hpp"
#include "io/json.hpp"
#include "ops/operator.hpp"

namespace pixelproof::cli {

/// Written at each build; empty outside a git checkout.
extern const char* const built_from_commit;

/// Throws `unavailable` for a named back end that cannot run.
Backend choose_backend(const Common& common);
/// The back end and its device, with the reason when the simulator stands in for a GPU.
std::string describe_backend(const Common& common, Backend backend);

/// `common`, with the variants of its files added to those that it names. Refuses a file that has none for
/// `ops`.
Common with_kernels(Common common, const std::vector<const Operator*>& ops, Backend backend);

/// A `--seed`: a number, or "random".
std::uint64_t choose_seed(const std::string& text);
/// A `--budget`, such as "90s", "10m" or "2h".
double parse_seconds(std::string_view text);
/// As they are typed.
Names compiler_flags(const KernelFiles& kernels);

/// Where and how results were made.
Json results_context(const Common& common, Backend backend);
Json describe_variant(const VariantInfo& variant);

/// Prints rows in aligned columns. The first row is the heading.
void print_table(const std::vector<std::vector<std::string>>& rows);

struct LoadedCase {
  Case test;
  Axes axes;          ///< Of the output.
  Meaning meaning{};  ///< Likewise.
  bool alpha_added = false;
  /// For `convert`, the inputs when no operator's type holds them. The case has them rounded to `f32`.
  std::vector<StoredImage> wide{};
  std::string why_wide{};  ///< Names the file and the sample.
};

class FileReader;

/// The user's files as a case. A path that is a folder gives its files, in order of name.
LoadedCase load_case(const Inputs& inputs, FileReader& reader);
/// Likewise, but it refuses inputs that no kernel can take.
LoadedCase load_case(const Inputs& inputs);

}  // namespace pixelproof::cli
