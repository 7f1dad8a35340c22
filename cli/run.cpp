#include <fmt/format.h>

#include "cli/shared.hpp"
#include "io/files.hpp"
#include "proptests/selection.hpp"
#include "proptests/stage.hpp"

namespace pixelproof::cli {
namespace {

/// The one variant that `--variant` names.
std::string one_variant(const Common& common, const Operator& op, Backend backend) {
  if (common.variants.empty()) return "auto";
  const Names specials{"auto", "plainest", "reference"};
  require_matches(common.variants, {&op}, backend, specials);
  Names found;
  std::ranges::copy_if(specials, std::back_inserter(found), [&](const std::string& name) { return std::ranges::count(common.variants, name) != 0; });
  for (const RegisteredVariant* variant : variants(op.about.name, backend)) {
    if (matches(common.variants, variant->info.name)) found.push_back(variant->info.name);
  }
  if (found.size() > 1) refuse("--variant: run takes one variant, but got {}", fmt::join(found, ", "));
  return found.front();
}

}  // namespace

int run(const Common& common, const RunArguments& arguments) {
  const auto [test, axes] = load_case(arguments.inputs);
  const Operator& op = find_operator(test.op);
  if (test.placement.output.ragged) refuse("the images differ in size or type, so one file cannot hold their outputs");
  const Backend backend = choose_backend(common);
  const std::string variant = one_variant(common, op, backend);
  require_storable(arguments.output, op.output_shape(test.job(0)), test.items.size());

  Stage stage(test, backend, 0);
  const bool by_reference = variant == "reference";
  const CallInfo call = stage.run({.variant = by_reference ? std::string_view("auto") : variant, .dry_run = by_reference});
  std::vector<Answer> answers = by_reference ? reference_answers(test) : stage.answers();

  ImageFile output{{}, axes};
  for (Answer& answer : answers) output.images.push_back(std::move(answer.image));
  write_file(arguments.output, encode_images(arguments.output, output));
  fmt::print("{}: {}\n", test.op, by_reference ? "the reference, on the host" : fmt::format("{} on {}", call.variant, describe_backend(common, backend)));
  return status_well;
}

}  // namespace pixelproof::cli
