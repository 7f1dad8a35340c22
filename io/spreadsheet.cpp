#include "io/spreadsheet.hpp"

#include <algorithm>

#include "ops/flags.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// A line as cells. Those before `first`, and from `end` on, are empty.
struct Row {
  int line, cells, first, end;
  bool has_gap;

  [[nodiscard]] bool blank() const { return first >= end; }
};

/// The lines that have a separator. Without one, spaces separate and tabs only indent.
std::vector<Row> rows_of(std::string_view text) {
  const std::size_t other = text.find_first_of(",;");
  const char separator = other != nowhere ? text[other] : '\t';
  std::vector<Row> rows;
  int line = 0;
  for (const std::string_view content : split(text, '\n')) {
    ++line;
    const std::vector<std::string_view> cells = split(content, separator);
    Row row{line, static_cast<int>(cells.size()), static_cast<int>(cells.size()), 0, false};
    for (int index = 0; index < row.cells; ++index) {
      const std::string_view cell = cells[index];
      const std::size_t start = cell.find_first_not_of(" \t");
      if (start == nowhere) continue;
      if (cell.find_first_of(" \t", start) < cell.find_last_not_of(" \t")) return {};
      row.has_gap = row.has_gap || (!row.blank() && index > row.end);
      row.first = std::min(row.first, index);
      row.end = index + 1;
    }
    if (row.cells > 1 || !row.blank()) rows.push_back(row);
  }
  return rows;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == nowhere;
}

}  // namespace

void refuse_inner_blanks(std::string_view text) {
  const Row* first = nullptr;
  const Row* blank = nullptr;
  const std::vector<Row> rows = rows_of(text);
  for (const Row& row : rows) {
    if (row.blank()) {
      if (first != nullptr && blank == nullptr) blank = &row;
      continue;
    }
    if (first == nullptr) first = &row;
    if (blank != nullptr) refuse("line {}: a row's cells are all empty; write 0 in each", blank->line);
    if (row.has_gap || row.first != first->first)
      refuse("line {}: a field is empty; write 0 in it", row.first < first->first ? first->line : row.line);
  }
}

void weigh_outer_blanks(std::string_view text, const WeightTable& table, std::vector<std::string>& notes) {
  const std::vector<Row> rows = rows_of(text);
  if (rows.empty() || (table.width == table.height && table.width % 2 != 0 && table.width > 1)) return;
  int width = std::ranges::max(rows, {}, &Row::cells).cells;
  for (const Row& row : rows) width = row.blank() ? width : std::min(width, row.cells);
  int height = static_cast<int>(rows.size());
  // In a single column, an empty cell is an empty line.
  if (width == 1) height = rows.back().line - rows.front().line + 1;
  if (width == table.width && height == table.height) return;
  const std::string sizes = fmt::format("its numbers are {} x {}, but with its empty cells it is {} x {}",
                                        table.width, table.height, width, height);
  if (width == height) refuse("{}; write 0 in each, or remove them", sizes);
  notes.push_back(sizes + "; those are left out");
}

void weigh_decimal_commas(std::string_view text, const WeightTable& table, std::vector<std::string>& notes) {
  if (table.width != 2) return;
  std::string example;
  bool all_below_one = true;
  bool leading_zero = false;
  int line = 0;
  for (std::string_view content : split(text, '\n')) {
    ++line;
    content.remove_prefix(std::min(content.find_first_not_of(" \t+-"), content.size()));
    content = content.substr(0, content.find_last_not_of(" \t;") + 1);
    if (content.empty()) continue;
    const std::vector<std::string_view> parts = split(content.substr(0, content.find_first_of("eE")), ',');
    if (parts.size() != 2 || !is_digits(parts[0]) || !is_digits(parts[1])) return;
    all_below_one = all_below_one && parts[0] == "0";
    leading_zero = leading_zero || (parts[1].size() > 1 && parts[1].starts_with('0'));
    if (example.empty()) example = fmt::format("line {}: '{}'", line, content);
  }
  // Two columns of whole numbers are common only in a difference or a 2 x 2.
  if (table.height > 2 || all_below_one || leading_zero) {
    refuse(
        "{} may be two numbers, or one with a decimal comma; write a decimal point as '.', or put a space "
        "after each comma",
        example);
  }
  notes.push_back(example + " is read as two numbers, and not as one with a decimal comma");
}

}  // namespace pixelproof
