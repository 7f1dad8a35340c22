#include "ops/weights.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "ops/flags.hpp"
#include "ops/refuse.hpp"
#include "ops/weights_parser.hpp"

namespace pixelproof {
namespace {

/// MATLAB's % starts a comment, but a spreadsheet's ends a percentage.
std::string_view without_comment(std::string_view line, bool in_code) {
  // A spreadsheet's #REF! or #N/A is a bad cell. As a comment, it would drop its row unnoticed.
  const std::size_t hash = line.find('#');
  const std::string_view word = hash == std::string_view::npos ? "" : line.substr(hash + 1, 2);
  const bool bad_cell = word.size() == 2 && std::ranges::all_of(word, [](char letter) {
                          return (letter >= 'A' && letter <= 'Z') || letter == '/';
                        });
  const std::size_t percent = line.find('%');
  const bool is_comment = in_code || percent == line.find_first_not_of(" \t");
  return line.substr(
      0, std::min({bad_cell ? line.size() : hash, line.find("//"), is_comment ? percent : line.size()}));
}

}  // namespace

std::string plain_weights_text(std::string_view text) {
  std::string plain(text.substr(text.starts_with("\ufeff") ? 3 : 0));
  // Line ends, and the minus and the space that come with text copied from a page.
  for (const auto& [typed, meant] : {std::pair("\r\n", "\n"), {"\r", "\n"}, {"\u2212", "-"}, {"\u00a0", " "}})
    boost::replace_all(plain, typed, meant);
  if (plain.find('\0') != std::string::npos) refuse("it is not UTF-8 text");
  std::string bare;
  bool in_code = false;
  for (const std::string_view line : split(plain, '\n')) {
    in_code = in_code || has_brackets(without_comment(line, true));
    bare.append(without_comment(line, in_code)) += '\n';
  }
  return bare;
}

WeightTable parse_weights(std::string_view text) {
  std::vector<std::string> unused;
  return parse_rows({plain_weights_text(text)}, unused);
}

std::string weights_text(const WeightTable& table) {
  std::vector<std::string> rows;
  for (auto row = table.values.begin(); row != table.values.end(); row += table.width)
    rows.push_back(fmt::format("[{}]", fmt::join(row, row + table.width, ",")));
  return fmt::format("[{}]", fmt::join(rows, ","));
}

}  // namespace pixelproof
