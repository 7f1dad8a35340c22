#include <cmath>

#include <fmt/format.h>

#include "cli/findings.hpp"
#include "cli/verdicts.hpp"
#include "io/files.hpp"
#include "proptests/foreign_stats.hpp"
#include "proptests/pixel_operator.hpp"
#include "proptests/stage.hpp"

namespace pixelproof::cli {
namespace {

/// Red is too high, blue too low, and yellow a NaN on one side; right pixels are black.
Image error_picture(const std::vector<Answer>& right, const std::vector<Answer>& got) {
  const Shape& each = right.front().image;
  Image picture({Type::u8, each.width, each.height * std::ssize(right), 3});
  std::vector<double> errors;
  for (std::size_t item = 0; item < right.size(); ++item)
    std::ranges::copy(pixel_errors(right[item].image, got[item].image), std::back_inserter(errors));
  double worst = 1;
  for (const double error : errors) worst = std::fmax(worst, std::fabs(error));
  for (std::size_t pixel = 0; pixel < errors.size(); ++pixel) {
    const double error = errors[pixel];
    const double level = error == 0 ? 0 : 128 + 127 * std::log1p(std::fabs(error)) / std::log1p(worst);
    const std::array colour = std::isnan(error)
                                  ? std::array{255.0, 255.0, 0.0}
                                  : std::array{error > 0 ? level : 0, level / 3, error < 0 ? level : 0};
    std::ranges::copy(colour, &picture.bytes[3 * pixel]);
  }
  return picture;
}

class Checker {
 public:
  Checker(const CheckArguments& arguments, LoadedCase loaded)
      : test_(std::move(loaded.test)),
        axes_(loaded.axes),
        conventions_(apply_conventions(parse_enum<Library>(arguments.library, "--as"), test_)) {
    Stage(test_, Backend::sim, 0).run({.dry_run = true});  // Refuses what `run` would.
    right_ = reference_answers(test_);
  }

  /// The finding in one file, if there is one.
  std::optional<Json> judge(const std::string& path) {
    return is_image_path(path) ? judge_images(path) : judge_stats_file(path);
  }

  [[nodiscard]] bool runs_agree() const {
    const auto all_alike = [](const auto& runs) {
      return std::ranges::adjacent_find(runs, std::not_equal_to()) == runs.end();
    };
    return all_alike(images_) && all_alike(tables_);
  }

  [[nodiscard]] Image picture() const {
    if (images_.empty()) refuse("--picture needs an image as --got");
    return error_picture(right_, images_.front());
  }

 private:
  std::vector<Answer> read_answers(const std::string& path) const {
    const Shape& shape = right_.front().image;
    if (shape.pixels() == 0) refuse("{}: {} gives a table, not an image", path, test_.op);
    std::vector<Image> images =
        read_images(path, layout_of(axes_) == Layout::planar ? std::optional(axes_) : std::nullopt).images;
    std::vector<Answer> answers = right_;
    for (std::size_t item = 0; item < images.size() && images.size() == answers.size(); ++item) {
      Image& image = images[item];
      if (test_.op == "label") image = as_labels(image, test_.items[item].inputs[0]);
      if (image.shape() != right_[item].image.shape()) break;
      answers[item].image = std::move(image);
      if (item + 1 == answers.size()) return answers;
    }
    const auto text = [](std::size_t count, const Shape& each) {
      return fmt::format("{} of {} x {} {}x{}", count, each.width, each.height, name_of(each.type),
                         each.channels);
    };
    refuse("{}: it holds {}, but the output is {}", path, text(images.size(), images.front()),
           text(right_.size(), shape));
  }

  /// Libraries store labels in any integer type, and some label the background too.
  [[nodiscard]] Image as_labels(const Image& stored, const Image& mask) const {
    if (stored.type == Type::f32 || stored.samples() != mask.samples()) return stored;
    Image labels({Type::s32, stored.width, stored.height, stored.channels});
    for (std::int64_t pixel = 0; pixel < labels.samples(); ++pixel) {
      const auto label = static_cast<std::int64_t>(stored.get(pixel));
      labels.set(pixel, static_cast<std::int32_t>(
                            conventions_.labels_background ? (mask.get(pixel) != 0 ? label + 1 : 0) : label));
    }
    return labels;
  }

  std::optional<Json> judge_images(const std::string& path) {
    const std::vector<Answer>& got = images_.emplace_back(read_answers(path));
    const std::optional<Mismatch> mismatch = judge_case(test_, right_, got, conventions_.claim);
    if (!mismatch) return std::nullopt;
    const Finding finding{
        mismatch->kind, describe(*mismatch), test_, {}, got, diagnose_case(test_, got, right_)};
    const auto is_excused = [&](const Cause& cause) {
      return std::ranges::count(conventions_.excused, cause.name) != 0;
    };
    if (std::ranges::none_of(finding.diagnosis.fits,
                             [&](const auto& fit) { return std::ranges::all_of(fit, is_excused); }))
      return record_finding(finding, std::nullopt);
    fmt::print("{}: a convention, and no fault: {}\n", path, cause_text(finding.diagnosis));
    return std::nullopt;
  }

  std::optional<Json> judge_stats_file(const std::string& path) {
    if (std::ranges::count(find_operator(test_.op).about.flags, "stats", &FlagSpec::name) == 0 &&
        right_.front().image.pixels() > 0)
      read_images(path);
    const PartialStats& got = tables_.emplace_back(read_stats(path));
    Case with_stats = test_;
    with_stats.flags["stats"] = "";
    const std::optional<Mismatch> mismatch = judge_table(reference_answers(with_stats), got, conventions_);
    if (!mismatch) return std::nullopt;
    return record_finding(
        {mismatch->kind, mismatch->first, test_, {}, {}, {{{{"wrong-stats", "the stats are wrong"}}}}},
        std::nullopt);
  }

  Case test_;
  Axes axes_;
  Conventions conventions_;
  std::vector<Answer> right_;
  std::vector<std::vector<Answer>> images_;
  std::vector<PartialStats> tables_;
};

}  // namespace

int check(const Common& common, const CheckArguments& arguments) {
  Checker checker(arguments, load_case(arguments.inputs));
  if (!common.json.empty()) require_writable(common.json);
  Json verdicts = Json::array();
  Names diagnosis;
  const auto add = [&](const std::string& name, const std::optional<Json>& finding) {
    Json& verdict =
        verdicts.emplace_back(plain_verdict(arguments.inputs.op, "peer", name, 1, finding ? "wrong" : ""));
    if (!finding) return fmt::print("{}: right\n", name);
    verdict["findings"] = Json::array({*finding});
    print_finding(name, *finding);
    for (const std::string cause : finding->at("diagnosis")) {
      if (std::ranges::count(diagnosis, cause) == 0) diagnosis.push_back(cause);
    }
  };
  for (const std::string& path : arguments.got) add(path, checker.judge(path));
  if (!checker.runs_agree()) {
    add("the runs together", Json{{"kind", "unrepeatable"},
                                  {"message", "the runs differ from one another"},
                                  {"case", ""},
                                  {"input", Json::array()},
                                  {"diagnosis", Json::array()}});
  }
  if (!arguments.picture.empty())
    write_file(arguments.picture, encode_images(arguments.picture, {{checker.picture()}, Axes::hwc}));
  if (!common.json.empty()) {
    write_document(common.json, results_schema,
                   {{"context", results_context(common, Backend::sim)},
                    {"verdicts", verdicts},
                    {"diagnosis", diagnosis}});
  }
  return std::ranges::any_of(verdicts, [](const Json& verdict) { return verdict.at("failed") == true; })
             ? status_finding
             : status_well;
}

}  // namespace pixelproof::cli
