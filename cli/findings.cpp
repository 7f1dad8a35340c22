#include "cli/findings.hpp"

#include <fmt/format.h>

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

}  // namespace

Json record_finding(const Finding& finding, const VariantInfo& /*variant*/,
                    const std::optional<std::filesystem::path>& folder) {
  Json record{{"kind", finding.kind},
              {"message", finding.message},
              {"case", describe(finding.test)},
              {"input", input_lines(finding.test)},
              {"width", finding.test.first_input().width},
              {"height", finding.test.first_input().height}};
  if (folder) record["case_file"] = save_case(finding, *folder);
  return record;
}

std::string finding_text(const Json& finding) {
  std::string text =
      fmt::format("  {}\n  smallest case: {}\n", finding.value("message", ""), finding.value("case", ""));
  for (const std::string line : finding.at("input")) text += "    " + line + "\n";
  if (finding.contains("case_file")) text += "  saved: " + finding.value("case_file", "") + "\n";
  return text;
}

void print_finding(const std::string& subject, const Json& finding) {
  fmt::print("\n{}: {}\n{}", subject, finding.value("kind", ""), finding_text(finding));
}

}  // namespace pixelproof::cli
