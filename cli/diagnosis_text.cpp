#include "cli/diagnosis_text.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pixelproof::cli {
namespace {

std::string causes_text(const Fit& causes) {
  Names texts;
  for (const Cause& cause : causes) texts.push_back(fmt::format("{} ({})", cause.name, cause.detail));
  return fmt::format("{}", fmt::join(texts, " and "));
}

Json closest_json(const Closest& closest) {
  const std::string left =
      closest.wrong == 0
          ? "no error"
          : fmt::format("{} of {} samples off, by at most {:.4g} and by {:.3g} on average", closest.wrong,
                        closest.samples, closest.largest_error, closest.mean_error);
  return {{"flags", closest.flags},
          {"wrong", closest.wrong},
          {"largest_error", closest.largest_error},
          {"mean_error", closest.mean_error},
          {"libraries", closest.libraries},
          {"text",
           fmt::format("{}{}, leaving {}", closest.flags.empty() ? "the defaults" : flags_text(closest.flags),
                       closest.causes.empty() ? " (as asked)" : "", left)}};
}

Json sum_json(const WeightedSum& sum) {
  Json rows = Json::array();
  for (auto row = sum.weights.values.begin(); row != sum.weights.values.end(); row += sum.weights.width)
    rows.push_back(std::vector(row, row + sum.weights.width));
  return {{"weights", rows}, {"anchor", {sum.anchor_x, sum.anchor_y}}, {"offset", sum.offset}};
}

/// A heading, and the weights times the divisor. Of a large window, only the middle.
Names sum_lines(const char* title, const WeightedSum& sum, const Implied& implied) {
  constexpr int most_shown = 7;
  const Grid& weights = sum.weights;
  const int decimals = std::clamp(static_cast<int>(-std::log10(implied.uncertainty * implied.divisor)), 1, 5);
  const auto shown = [](double value, int places) {
    return std::round(value * std::pow(10, places)) / std::pow(10, places) + 0.0;
  };
  Names lines{fmt::format("{}: {} x {}, anchor {},{}, offset {}", title, weights.width, weights.height,
                          sum.anchor_x, sum.anchor_y, shown(sum.offset, implied.residual > 0.01 ? 1 : 5))};
  const auto first = [&](int side) { return std::max(side - most_shown, 0) / 2; };
  for (int y = first(weights.height); y < std::min(weights.height, first(weights.height) + most_shown); ++y) {
    std::string& line = lines.emplace_back();
    for (int x = first(weights.width); x < std::min(weights.width, first(weights.width) + most_shown); ++x)
      line += fmt::format(" {:{}.{}f}", shown(weights.at(x, y) * implied.divisor, decimals), decimals + 4,
                          decimals);
  }
  if (std::max(weights.width, weights.height) > most_shown)
    lines.emplace_back(" (its middle; --json has all)");
  return lines;
}

Json implied_json(const Implied& implied) {
  Names asked = sum_lines("asked", implied.asked, implied);
  Names fitted = sum_lines("fitted", implied.fitted, implied);
  asked.resize(std::max(asked.size(), fitted.size()));
  fitted.resize(asked.size());
  const std::size_t column = std::ranges::max(asked, {}, &std::string::size).size() + 3;
  std::string text = fmt::format("weights{}, each to within about {:.1g}",
                                 implied.divisor == 1 ? "" : fmt::format(" over {}", implied.divisor),
                                 2 * implied.uncertainty * implied.divisor);
  for (std::size_t row = 0; row < asked.size(); ++row)
    text += fmt::format("\n    {:{}}{}", asked[row], fitted[row].empty() ? 0 : column, fitted[row]);
  return {{"asked", sum_json(implied.asked)},
          {"fitted", sum_json(implied.fitted)},
          {"uncertainty", implied.uncertainty},
          {"residual", implied.residual},
          {"text", text}};
}

/// Never 100%, unless it is.
std::string share_text(double share) { return fmt::format("{:g}%", std::floor(share * 1000) / 10); }

}  // namespace

std::string cause_text(const Diagnosis& diagnosis) {
  if (const auto& near = diagnosis.near) {
    return fmt::format("nearly {}, for {} of the wrong samples{}", causes_text(near->causes),
                       share_text(near->share), near->rest.empty() ? "" : "; that leaves " + near->rest);
  }
  Names fits;
  std::ranges::transform(diagnosis.fits, std::back_inserter(fits), causes_text);
  if (!fits.empty()) return fmt::format("{}", fmt::join(fits, "; or "));
  return diagnosis.structure.empty()
             ? ""
             : fmt::format("no known explanation fits; {}", fmt::join(diagnosis.structure, "; "));
}

Json diagnosis_record(const Diagnosis& diagnosis) {
  const Names exact = names_in(diagnosis.fits);
  const Names near = diagnosis.near ? names_in({diagnosis.near->causes}) : Names();
  Json record{{"diagnosis", exact}, {"cause", cause_text(diagnosis)}};
  for (const std::string& name : near)
    record["near"].push_back({{"cause", name}, {"share", diagnosis.near->share}});
  for (const std::string& name : exact.empty() ? near : exact)
    record["remedies"].push_back({{"cause", name}, {"change", remedy_for(name)}});
  if (diagnosis.closest) record["closest"] = closest_json(*diagnosis.closest);
  if (const auto& box = diagnosis.box) {
    record["box"] = {{"left", box->x},
                     {"top", box->y},
                     {"width", box->width},
                     {"height", box->height},
                     {"text", box_text(*box)}};
  }
  if (diagnosis.implied && diagnosis.implied->differs) record["implied"] = implied_json(*diagnosis.implied);
  if (!diagnosis.confirmed_on.empty()) record["confirmed_on"] = diagnosis.confirmed_on;
  return record;
}

std::string diagnosis_lines(const Json& finding) {
  std::string text;
  const auto line = [&](std::string_view label, const char* path) {
    if (const std::string words = finding.value(Json::json_pointer(path), ""); !words.empty())
      text += fmt::format("  {}: {}\n", label, words);
  };
  line("errors", "/box/text");
  line("cause", "/cause");
  line("confirmed on two fresh cases, such as", "/confirmed_on");
  for (const Json& remedy : finding.value("remedies", Json::array()))
    text += fmt::format("  to mend {}: {}\n", remedy.value("cause", ""), remedy.value("change", ""));
  line("the output implies", "/implied/text");
  line("closest", "/closest/text");
  if (const Names libraries = finding.value(Json::json_pointer("/closest/libraries"), Names());
      !libraries.empty())
    text += fmt::format("  defined so in: {}\n", fmt::join(libraries, "; "));
  return text;
}

}  // namespace pixelproof::cli
