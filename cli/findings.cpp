#include "cli/findings.hpp"

#include <fmt/format.h>

#include "harness/compare/pixels.hpp"
#include "io/files.hpp"
#include "runtime/hash.hpp"

namespace pixelproof::cli {
namespace {

constexpr std::int64_t most_shown_samples = 64;

/// The rows of the inputs, when they are few enough to read.
Names input_lines(const Case& test) {
  Names lines;
  if (test.items.size() > 1 || test.first_input().samples() > most_shown_samples) return lines;
  for (const Image& image : test.items.front().inputs) {
    if (!lines.empty()) lines.emplace_back();
    for (std::int64_t y = 0; y < image.height; ++y) {
      std::string& line = lines.emplace_back();
      for (std::int64_t sample = image.index(0, y, 0); sample < image.index(0, y + 1, 0); ++sample) {
        const char* separator = sample % image.channels != 0 ? "," : " ";
        line += (line.empty() ? "" : separator) + sample_text(image, sample);
      }
    }
  }
  return lines;
}

std::string save_case(const Finding& finding, const std::filesystem::path& folder) {
  const Json body{{"kind", finding.kind},
                  {"message", finding.message},
                  {"case", finding.test},
                  {"trial", finding.trial},
                  {"got", finding.got}};
  std::string variant = finding.trial.variant;
  std::ranges::replace_if(variant, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  // Named by its contents, so that the shards of a campaign can share a folder.
  const auto path = folder / fmt::format("{}-{}-{:08x}.json", finding.test.op, variant,
                                         fold_bytes(0, Json::to_cbor(body)) >> 32);
  about_file(folder, [&] { return std::filesystem::create_directories(folder); });
  write_document(path, case_schema, body);
  return path;
}

/// Each pixel's error in a part of the first wrong image, from its first wrong pixel on if it is large.
Json error_rows(const Finding& finding) {
  constexpr std::int64_t most_side = 48;
  Json rows = Json::array();
  const bool affordable = finding.test.first_input().samples() <= 1 << 16;
  if (!affordable || !finding.kind.starts_with("wrong") || finding.got.size() != finding.test.items.size())
    return rows;
  const std::vector<Answer> answers = reference_answers(finding.test);
  const auto [right, got] = std::ranges::mismatch(answers, finding.got, {}, &Answer::image, &Answer::image);
  if (right == answers.end()) return rows;
  const Shape& shape = right->image;
  const std::vector<double> errors = pixel_errors(right->image, got->image);
  const std::int64_t first =
      std::ranges::find_if(errors, [](double error) { return error != 0; }) - errors.begin();
  const std::int64_t width = std::min(shape.width, most_side);
  const std::int64_t height = std::min(shape.height, most_side);
  const std::int64_t left = std::min(first % shape.width, shape.width - width);
  const std::int64_t top = std::min(first / shape.width, shape.height - height);
  for (std::int64_t y = top; y < top + height; ++y)
    rows.push_back(std::vector(&errors[y * shape.width + left], &errors[y * shape.width + left] + width));
  return rows;
}

}  // namespace

Json record_finding(const Finding& finding, const std::optional<std::filesystem::path>& folder) {
  Json record{{"kind", finding.kind},
              {"message", finding.message},
              {"case", describe(finding.test)},
              {"input", input_lines(finding.test)},
              {"width", finding.test.first_input().width},
              {"height", finding.test.first_input().height},
              {"error_map", error_rows(finding)}};
  record.update(diagnosis_record(finding.diagnosis));
  if (folder) record["case_file"] = save_case(finding, *folder);
  return record;
}

std::string finding_text(const Json& finding) {
  const auto line = [&](const char* label, const char* key) {
    return finding.value(key, "").empty() ? "" : fmt::format("  {}{}\n", label, finding.value(key, ""));
  };
  std::string text = line("", "message") + diagnosis_lines(finding) + line("case: ", "case");
  for (const std::string row : finding.at("input")) text += "    " + row + "\n";
  return text + line("saved: ", "case_file");
}

void print_observations(const std::string& subject, const std::vector<Observation>& observations) {
  constexpr std::size_t most_shown = 5;
  std::vector<Observation> shown = observations;
  std::erase_if(shown, [](const Observation& each) { return each.is_meant; });
  const std::size_t count = shown.size();
  std::ranges::sort(shown, {}, [](const Observation& each) {
    return std::tuple(each.is_note, !each.changed_output, each.places);
  });
  shown.resize(std::min(shown.size(), most_shown));
  for (const Observation& each : shown) {
    const char* effect = each.changed_output ? "; schedules changed the output"
                                             : "; no schedule that was tried changed the output";
    fmt::print("\n{}: {}{}\n  {}\n", subject, each.is_note ? "note" : each.kind,
               each.kind == "race" ? effect : "", each.message);
  }
  if (count > most_shown) fmt::print("\n{}: and {} more\n", subject, count - most_shown);
}

void print_finding(const std::string& subject, const Json& finding) {
  fmt::print("\n{}: {}\n{}", subject, finding.value("kind", ""), finding_text(finding));
}

}  // namespace pixelproof::cli
