#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/file_reader.hpp"
#include "cli/shared.hpp"
#include "cli/wide_convert.hpp"
#include "harness/contracts.hpp"
#include "harness/executor.hpp"
#include "harness/selection.hpp"
#include "harness/stage.hpp"
#include "harness/user_variants.hpp"
#include "io/files.hpp"
#include "io/label_picture.hpp"
#include "io/notes.hpp"
#include "io/stats_table.hpp"

namespace pixelproof::cli {
namespace {

/// The one variant that `--variant` names.
std::string one_variant(const Common& common, const Operator& op, Backend backend) {
  if (common.variants.empty()) return "auto";
  const Names specials{"auto", "plainest", "reference"};
  require_matches(common.variants, {&op}, backend, specials);
  Names found;
  std::ranges::copy_if(specials, std::back_inserter(found), [&](const std::string& name) {
    return std::ranges::count(common.variants, name) != 0;
  });
  for (const RegisteredVariant* variant : variants(op.name, backend)) {
    if (matches(common.variants, variant->info.name)) found.push_back(variant->info.name);
  }
  if (found.size() > 1) refuse("--variant: run takes one variant, but got {}", fmt::join(found, ", "));
  return found.front();
}

/// Only a TIFF can say these, and an array says nothing at all.
void note_lost_meaning(const std::string& path, const Meaning& meaning) {
  const std::string extension = extension_of(path);
  if (extension == ".tif" || extension == ".tiff" || extension == ".npy") return;
  if (meaning.white_is_zero)
    print_note(path, "this format cannot say white-is-zero, so it will look inverted; .tif can");
  if (meaning.premultiplied)
    print_note(path, "this format cannot say that its colours are premultiplied; .tif can");
}

}  // namespace

int run(const Common& common, const RunArguments& arguments) {
  FileReader reader(arguments.inputs.raw);
  LoadedCase loaded = load_case(arguments.inputs, reader);
  reader.require_formats_used();
  const Case& test = loaded.test;
  const Operator& op = test.descriptor();
  if (test.placement.output.ragged)
    refuse("the images differ in size or type, so one file cannot hold their outputs");
  const Backend backend = choose_backend(common);
  if (!common.variants.empty()) load_kernels(common.kernels, backend);
  const std::string variant =
      one_variant(common.variants.empty() ? with_kernels(common, {&op}, backend) : common, op, backend);
  const Shape shape = op.output_shape(test.job(0));
  if (shape.pixels() > 0) require_storable(arguments.output, shape, test.items.size(), loaded.axes);
  std::vector<std::pair<Parameter::Kind, std::string>> other_outputs;
  if (!op.has_image()) other_outputs.emplace_back(Parameter::Kind::table_file, arguments.output);
  for (const Parameter* each : op.parameters) {
    if (each->is_file() && each->is_in(test.flags))
      other_outputs.emplace_back(each->kind, arguments.inputs.flags.at(each->name));
  }
  for (const auto& [kind, path] : other_outputs) require_writable(path);
  const bool wide = !loaded.wide.empty();
  if (wide && variant != "auto" && variant != "reference")
    refuse("{}, so {} cannot take it; --variant reference can", loaded.why_wide, variant);

  for (const RegisteredVariant* each : variants(test.op, backend)) {
    if (each->info.name == variant) loaded.test.placement = placement_within(test, each->info.contract);
  }
  Stage stage(test, backend, 0);
  const bool by_reference = variant == "reference" || wide;
  const CallInfo call =
      stage.run({.variant = by_reference ? std::string_view("auto") : variant, .dry_run = by_reference});
  synchronize(backend);
  const std::vector<Observation> observed = observe(backend, test.op, {std::string(call.variant)});
  std::vector<Answer> answers =
      by_reference ? about_file(arguments.inputs.files.front(), [&] { return right_answers(loaded); })
                   : stage.answers();
  if ((stage.flag() & flag_bad_label) != 0) {
    refuse("{}: it has a label that is negative, or above the largest",
           op.extra ? arguments.inputs.flags.at(op.extra->input.name) : arguments.inputs.files.front());
  }

  // Everything is encoded before anything is written, so that a refusal leaves every file as it was.
  std::map<std::filesystem::path, std::string> files;
  const auto add_file = [&](const std::string& path, std::string contents) {
    if (!files.emplace(std::filesystem::path(path).lexically_normal(), std::move(contents)).second)
      refuse("{}: it is named for two outputs", path);
  };
  for (const auto& [kind, path] : other_outputs) {
    if (kind != Parameter::Kind::table_file) {
      add_file(path, encode_images(path, {{label_picture(answers)}, Axes::hwc}));
    } else if (op.table->bins != nullptr && is_array(path)) {
      add_file(path, encode_bins(answers, test.first_input().channels));
    } else {
      add_file(path, encode_table(path, op.table->layout_for(test.flags), answers));
    }
  }
  ImageFile output{{}, loaded.axes, loaded.meaning};
  for (Answer& answer : answers) output.images.push_back(std::move(answer.image));
  if (shape.pixels() > 0) add_file(arguments.output, encode_images(arguments.output, output));
  for (const auto& [path, contents] : files) write_file(path, contents);
  note_lost_meaning(arguments.output, loaded.meaning);
  for (const auto& seen : {observed, observe(backend)}) {
    for (const Observation& each : seen) {
      if (!each.is_meant) print_note(each.kind, each.message);
    }
  }
  if (wide && variant == "auto")
    print_note(loaded.why_wide, "no kernel takes it, so the reference converts it");
  fmt::print("{}: {}\n", test.op,
             by_reference ? "the reference, on the host"
                          : fmt::format("{} on {}", call.variant, describe_backend(common, backend)));
  return status_well;
}

}  // namespace pixelproof::cli
