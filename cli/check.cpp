#include <cmath>

#include <fmt/format.h>

#include "cli/findings.hpp"
#include "cli/got_files.hpp"
#include "cli/progress.hpp"
#include "cli/verdicts.hpp"
#include "cli/wide_convert.hpp"
#include "harness/compare/pixels.hpp"
#include "harness/stage.hpp"
#include "io/fault_picture.hpp"
#include "io/files.hpp"
#include "ops/volume.hpp"
#include "proptests/judge/foreign_stats.hpp"
#include "reference/label.hpp"
#include "reference/tiles.hpp"

namespace pixelproof::cli {
namespace {

/// Refuses now what would be refused once the work is done, and an output that would replace an input.
void require_outputs(const Common& common, const CheckArguments& arguments, const Case& test,
                     const GotFiles& got) {
  if (!common.json.empty()) require_writable(common.json);
  for (const auto& [flag, path] :
       {std::pair("--picture", arguments.picture), {"--error-map", arguments.error_map}}) {
    if (path.empty()) continue;
    if (std::ranges::all_of(got.files, [](const GotFile& file) { return file.images.empty(); }))
      refuse("{} needs an image as --got", flag);
    require_storable(path, {Type::u8, 1, 1, 3}, 1);
  }
  if (!arguments.error_map.empty() && test.placement.output.ragged)
    refuse("--error-map needs images of one size");
  Names taken = arguments.got;
  std::ranges::copy(arguments.inputs.files, std::back_inserter(taken));
  for (const auto& [name, typed] : arguments.inputs.flags) {
    const Parameter* parameter = test.descriptor().find(name);
    if (parameter == nullptr || parameter->kind == Parameter::Kind::weights) taken.push_back(typed);
  }
  const auto resolved = [](const std::string& path) {
    std::error_code unresolved;  // As for a pipe, which is no file to replace.
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), unresolved);
  };
  for (const std::string& output : {common.json, arguments.picture, arguments.error_map}) {
    if (output.empty() || resolved(output).empty()) continue;
    if (std::ranges::count(taken, resolved(output), resolved) != 0)
      refuse("{}: it is named twice, and would be overwritten", output);
    taken.push_back(output);
  }
}

/// A diagnosis goes over the output once for each cause that might fit, so the bar is that of one pass.
void show_passes(const std::string& label, const Case& test, const std::function<void()>& work) {
  std::int64_t samples = 0;
  for (std::size_t item = 0; item < test.items.size(); ++item) samples += test.output_shape(item).samples();
  samples = std::max<std::int64_t>(samples, 1);  // A table has none.
  const std::int64_t before = tiled_samples();
  const auto look = [&] {
    const auto [passes, rest] = std::div(tiled_samples() - before, samples);
    return Progress{static_cast<double>(rest) / static_cast<double>(samples),
                    passes == 0 ? label : fmt::format("{}, pass {}", label, passes + 1)};
  };
  show_progress(look, work);
}

class Checker {
 public:
  Checker(const LoadedCase& loaded, const Conventions& conventions)
      : loaded_(loaded), test_(loaded.test), conventions_(conventions) {
    show_passes("the exact result", test_, [&] { right_ = right_answers(loaded); });
  }

  /// The finding in one file, if there is one. `labels` is the label image that a table came with, if any.
  std::optional<Json> judge(const GotFile& file, const GotFile* labels) {
    std::optional<Json> finding;
    std::string convention;
    show_passes("judging", test_, [&] {
      finding =
          file.table ? judge_stats_file(*file.table, labels, convention) : judge_images(file, convention);
    });
    if (!finding && !convention.empty())
      fmt::print("{}: a convention, and no fault: {}\n", file.path, convention);
    return finding;
  }

  /// The images of a batch lie one below another.
  [[nodiscard]] Image map_of(const GotFile& file) const {
    std::vector<double> errors;
    for (std::size_t item = 0; item < right_.size(); ++item)
      std::ranges::copy(pixel_errors(right_[item].image, file.images[item]), std::back_inserter(errors));
    return error_map(right_.front().image.width, errors);
  }

  /// In the first image that differs, or else in the first.
  [[nodiscard]] CloseUp close_up_of(const GotFile& file) const {
    const std::size_t item =
        (std::ranges::mismatch(right_, file.images, {}, &Answer::image).in1 - right_.begin()) % right_.size();
    const Image& right = right_[item].image;
    return close_up(test_.items[item].inputs.front(), right, file.images[item],
                    pixel_errors(right, file.images[item]));
  }

 private:
  [[nodiscard]] std::vector<Answer> answers_in(const GotFile& file) const {
    std::vector<Answer> answers;
    answers.reserve(right_.size());
    for (std::size_t item = 0; item < right_.size(); ++item)
      answers.push_back({file.images[item], {}, right_[item].components});
    return answers;
  }

  [[nodiscard]] bool is_convention(const Diagnosis& diagnosis) const {
    const auto is_excused = [&](const Cause& cause) {
      return cause.is_usual && std::ranges::count(conventions_.excused, cause.name) != 0;
    };
    return std::ranges::any_of(diagnosis.fits, [&](const auto& fit) {
      return !fit.empty() && std::ranges::all_of(fit, is_excused);
    });
  }

  [[nodiscard]] std::optional<Json> judge_images(const GotFile& file, std::string& convention) const {
    std::vector<Answer> got = answers_in(file);
    const auto finding = [&](const Mismatch& mismatch, const Diagnosis& diagnosis) {
      return record_finding({mismatch.kind, describe(mismatch), test_, {}, got, diagnosis}, std::nullopt);
    };
    if (!loaded_.wide.empty() && conventions_.claim == Accuracy::exact) {
      const std::optional<Mismatch> mismatch = judge_wide(loaded_, right_, got);
      return mismatch ? std::optional(finding(*mismatch, diagnose_wide(got))) : std::nullopt;
    }
    const std::optional<Mismatch> mismatch = judge_case(test_, right_, got, conventions_.claim);
    if (!mismatch) return std::nullopt;

    // A convention excuses only the image that it explains.
    const Operator& op = test_.descriptor();
    for (std::size_t item = 0; item < got.size(); ++item) {
      if (got.size() > 1 && (got[item] == right_[item] ||
                             !judge_item(op, test_.job(item), right_[item], got[item], conventions_.claim)))
        continue;
      const Diagnosis diagnosis = diagnose_item(op, test_.job(item), right_[item], got[item]);
      if (!is_convention(diagnosis))
        return finding(convention.empty() ? *mismatch : *judge_case(test_, right_, got, conventions_.claim),
                       diagnosis);
      convention = cause_text(diagnosis);
      got[item] = right_[item];
    }
    return std::nullopt;
  }

  /// The causes are tried on the case, whose inputs are rounded to `f32`.
  [[nodiscard]] Diagnosis diagnose_wide(const std::vector<Answer>& got) const {
    std::vector<Answer> from_rounded = reference_answers(test_);
    if (got == from_rounded) return {{{{"narrow-accumulator", "it holds the input in an f32"}}}};
    return diagnose_case(test_, got, std::move(from_rounded));
  }

  std::optional<Json> judge_stats_file(const PartialStats& got, const GotFile* labels,
                                       std::string& convention) {
    if (tables_.empty()) {
      tables_ = as_tables(right_);
      if (conventions_.labels_background) background_ = as_tables(reference_answers(background_case()));
    }
    std::optional<Mismatch> mismatch = judge_table(tables_, got, conventions_, background_);
    if (!mismatch && labels != nullptr) mismatch = judge_against_labels(got, *labels);
    if (!mismatch) return std::nullopt;
    const std::vector<Answer> cells =
        test_.descriptor().has_image() ? std::vector<Answer>() : with_cells_of(right_, got);
    const Diagnosis diagnosis =
        cells.empty() || cells == right_ ? wrong_stats() : diagnose_case(test_, cells, right_);
    if (is_convention(diagnosis) && right_.size() == 1) {
      convention = cause_text(diagnosis);
      return std::nullopt;
    }
    return record_finding({mismatch->kind, mismatch->first, test_, {}, {}, diagnosis}, std::nullopt);
  }

  /// Labels may come in any order, but a table and its image must have the same one.
  [[nodiscard]] std::optional<Mismatch> judge_against_labels(PartialStats table,
                                                             const GotFile& labels) const {
    const bool identifies_rows = table.has("label") && (right_.size() == 1 || table.has("image"));
    if (!identifies_rows || !conventions_.any_label_order() || conventions_.labels_background)
      return std::nullopt;
    Conventions in_order = conventions_;
    in_order.excused.clear();
    sort_rows(table.rows);
    std::optional<Mismatch> mismatch = judge_table(stats_of(answers_in(labels)), table, in_order);
    if (mismatch) mismatch->first = fmt::format("by the labels in {}, {}", labels.path, mismatch->first);
    return mismatch;
  }

  /// The same case, with the background as its only foreground.
  [[nodiscard]] Case background_case() const {
    Case inverted = test_;
    for (auto& item : inverted.items) {
      Image& input = item.inputs.front();
      for (std::int64_t sample = 0; sample < input.samples(); ++sample)
        input.set(sample, input.get(sample) == 0 ? 1 : 0);
    }
    return inverted;
  }

  [[nodiscard]] std::vector<Answer> as_tables(const std::vector<Answer>& answers) const {
    return test_.descriptor().output == Holds::labels ? stats_of(answers) : answers;
  }

  [[nodiscard]] std::vector<Answer> stats_of(const std::vector<Answer>& labelled) const {
    std::vector<Answer> tables;
    tables.reserve(labelled.size());
    for (const Answer& answer : labelled)
      tables.push_back(
          {.table = reference::stats_table(answer.image, depth_of(test_.descriptor(), test_.flags))});
    return tables;
  }

  const LoadedCase& loaded_;
  const Case& test_;
  const Conventions& conventions_;
  std::vector<Answer> right_, tables_, background_;
};

/// When there are as many tables as images, each table is that of the image in the same place among them.
const GotFile* image_beside(const GotFile& table, const std::vector<GotFile>& files) {
  std::vector<const GotFile*> tables;
  std::vector<const GotFile*> images;
  for (const GotFile& file : files) (file.table ? tables : images).push_back(&file);
  if (!table.table || tables.size() != images.size()) return nullptr;
  return images[std::ranges::find(tables, &table) - tables.begin()];
}

/// Where the output's size is a required flag, the first output tells it. A dump's format does not, as
/// `--raw` is counted by file.
Inputs with_size_of_output(const CheckArguments& arguments) {
  Inputs inputs = arguments.inputs;
  const Parameter* size = inputs.op.empty() ? nullptr : find_operator(inputs.op).stacking;
  if (size == nullptr || size->form != Parameter::Form::required || size->is_in(inputs.flags) ||
      !is_image_path(arguments.got.front()))
    return inputs;
  const std::string& layout = inputs.layout_out.empty() ? inputs.layout : inputs.layout_out;
  std::optional<Axes> axes;
  if (layout.ends_with("chw"))
    axes = inputs.files.size() > 1 ? Axes::nchw : parse_enum<Axes>(layout, "--layout");
  const StoredImage first = read_images(arguments.got.front(), axes).images.front();
  inputs.flags[size->name] = fmt::format("{}x{}", first.width, first.height);
  return inputs;
}

}  // namespace

int check(const Common& common, const CheckArguments& arguments) {
  const auto library = parse_enum<Library>(arguments.library, "--as");
  FileReader reader(arguments.inputs.raw);
  LoadedCase loaded = load_case(with_size_of_output(arguments), reader);
  const Conventions conventions = apply_conventions(library, loaded.test);
  Stage(loaded.test, Backend::sim, 0).run({.dry_run = true});  // Refuses what `run` would.
  if (has_slices(loaded.test)) loaded.test = stacked(loaded.test);
  const GotFiles got = read_got_files(arguments.got, loaded, conventions, reader);
  reader.require_formats_used();
  require_outputs(common, arguments, loaded.test, got);

  Checker checker(loaded, conventions);
  Json verdicts = Json::array();
  Names diagnosis;
  Json near = Json::array();
  const auto add = [&](const std::string& name, const std::optional<Json>& finding, bool rounded = false) {
    Json& verdict =
        verdicts.emplace_back(plain_verdict(arguments.inputs.op, "peer", name, 1, finding ? "wrong" : ""));
    if (!finding)
      return fmt::print(
          "{}: right{}\n", name,
          rounded ? fmt::format(", once rounded to {}", name_of(loaded.test.output_shape().type)) : "");
    verdict["findings"] = Json::array({*finding});
    print_finding(name, *finding);
    for (const Json& each : finding->value("near", Json::array())) near.push_back(each);
    for (const std::string cause : finding->at("diagnosis")) {
      if (std::ranges::count(diagnosis, cause) == 0) diagnosis.push_back(cause);
    }
  };
  const GotFile* pictured = nullptr;  // The first wrong image, or else the first.
  bool pictured_is_wrong = false;
  for (const GotFile& file : got.files) {
    const std::optional<Json> finding = checker.judge(file, image_beside(file, got.files));
    add(file.path, finding, file.rounded);
    if (!file.table && (pictured == nullptr || (finding && !pictured_is_wrong)))
      std::tie(pictured, pictured_is_wrong) = std::pair(&file, finding.has_value());
  }
  if (!got.runs_agree) {
    add("the runs together", Json{{"kind", "unrepeatable"},
                                  {"message", "the runs differ from one another"},
                                  {"case", ""},
                                  {"input", Json::array()},
                                  {"diagnosis", Json::array()}});
  }
  const auto draw = [](const std::string& path, const Image& picture) {
    write_file(path, encode_images(path, {{picture}, Axes::hwc}));
  };
  if (!arguments.error_map.empty()) draw(arguments.error_map, checker.map_of(*pictured));
  if (!arguments.picture.empty()) {
    const CloseUp shown = checker.close_up_of(*pictured);
    draw(arguments.picture, shown.picture);
    fmt::print("{} shows the pixels {}\n", arguments.picture, box_text(shown.region));
  }
  if (!common.json.empty()) {
    write_document(common.json, results_schema,
                   {{"context", results_context(common, Backend::sim)},
                    {"verdicts", verdicts},
                    {"diagnosis", diagnosis},
                    {"near", near}});
  }
  return std::ranges::any_of(verdicts, [](const Json& verdict) { return verdict.at("failed") == true; })
             ? status_finding
             : status_well;
}

}  // namespace pixelproof::cli
