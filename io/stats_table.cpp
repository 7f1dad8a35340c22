#include "io/stats_table.hpp"

#include <cmath>

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/files.hpp"
#include "io/image_file.hpp"

namespace pixelproof {
namespace {

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  for (const std::string& cell :
       boost::tokenizer(line, boost::escaped_list_separator<char>("", ",;\t", "\"")))
    cells.push_back(boost::trim_copy(cell));
  return cells;
}

PartialStats parse_stats(std::string text) {
  boost::erase_first(text, "\ufeff");
  boost::replace_all(text, "\r\n", "\n");
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\r\n"));
  const std::vector<std::string> header = cells_of(boost::to_lower_copy(lines.front()));
  PartialStats table{};
  std::vector<std::size_t> places;
  for (std::size_t column = 0; column < stats_columns.size(); ++column) {
    const auto found = std::ranges::find(header, stats_columns.at(column));
    if (found == header.end()) continue;
    table.columns.push_back(column);
    places.push_back(found - header.begin());
  }
  if (places.empty()) refuse("its first line names none of the columns {}", fmt::join(stats_columns, ", "));

  int decimals = 0;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = cells_of(lines[line]);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (cells.size() != header.size())
      refuse("line {} has {} fields, but the header has {}", line + 1, cells.size(), header.size());
    std::vector<double>& row = table.rows.emplace_back();
    for (const std::size_t place : places) {
      const std::string& cell = cells[place];
      row.push_back(parse_double(cell, fmt::format("line {}", line + 1)));
      if (!std::isfinite(row.back())) row.back() = HUGE_VAL;  // NaN would not sort.
      if (const auto point = cell.find('.'); point != std::string::npos)
        decimals = std::max(decimals, static_cast<int>(cell.size() - point - 1));
    }
  }
  table.centroid_precision = 0.5000001 * std::pow(10.0, -std::max(decimals, 1));
  return table;
}

}  // namespace

PartialStats read_stats(const std::filesystem::path& path) {
  return about_file(path, [&] { return parse_stats(read_file(path)); });
}

std::array<std::string, stats_columns.size()> stats_cells(const ComponentStats& row) {
  const auto each = [](auto... values) { return std::array{fmt::to_string(values)...}; };
  return each(row.image, row.label, row.area, row.left, row.top, row.width, row.height, row.first, row.sum_x,
              row.sum_y, row.centroid_x, row.centroid_y);
}

std::string encode_stats(const std::filesystem::path& path, const std::vector<Answer>& answers) {
  if (is_image_path(path)) refuse("{}: stats are a table, so name a .csv file", path.string());
  std::string text = fmt::format("{}\n", fmt::join(stats_columns, ","));
  for (std::size_t image = 0; image < answers.size(); ++image) {
    for (ComponentStats row : answers[image].stats) {
      row.image = static_cast<std::int32_t>(image);
      text += fmt::format("{}\n", fmt::join(stats_cells(row), ","));
    }
  }
  return text;
}

}  // namespace pixelproof
