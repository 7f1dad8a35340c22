#include "io/stats_table.hpp"

#include <cmath>

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/files.hpp"
#include "io/npy.hpp"

namespace pixelproof {
namespace {

using Cells = std::vector<std::string>;

Cells cells_of(const std::string& line, const std::string& separators) {
  Cells cells;
  for (const std::string& cell :
       boost::tokenizer(line, boost::escaped_list_separator<char>("", separators, "\"")))
    cells.push_back(boost::trim_copy(cell));
  return cells;
}

/// "Centroid X" is centroid_x, and np.savetxt starts a header with "# ".
Cells names_in(const std::string& line) {
  Cells names =
      cells_of(boost::to_lower_copy(boost::trim_left_copy_if(line, boost::is_any_of("# "))), ",;\t");
  for (std::string& name : names) std::ranges::replace_if(name, boost::is_any_of(" -"), '_');
  return names;
}

Cells measures_of(const TableLayout& layout) {
  Cells names;
  for (const TableColumn& column : std::span(layout.columns).subspan(layout.keys))
    names.push_back(column.name);
  return names;
}

/// Where each of the table's columns is in the file.
std::vector<std::size_t> read_header(const Cells& header, PartialStats& table) {
  std::vector<std::size_t> places;
  for (std::size_t column = 0; column < table.layout->columns.size(); ++column) {
    const auto found = std::ranges::find(header, table.layout->columns[column].name);
    if (found == header.end()) continue;
    if (std::ranges::count(header, *found) > 1) refuse("it has two columns named {}", *found);
    table.columns.push_back(column);
    places.push_back(found - header.begin());
  }
  std::ranges::copy_if(header, std::back_inserter(table.ignored),
                       [&](const std::string& name) { return !name.empty() && !table.has(name); });
  return places;
}

/// The place of a number's last digit after the point, as 2 for 1.25 and for 1.25e0, and 3 for 1.25e-1.
double decimals_of(const std::string& number) {
  const std::size_t end = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = number.find('.');
  const double exponent = end < number.size() ? std::strtod(&number[end + 1], nullptr) : 0;
  return static_cast<double>(point < end ? end - point - 1 : 0) - exponent;
}

PartialStats parse_stats(std::string text, const TableLayout& layout) {
  if (text.find('\0') != std::string::npos) refuse("it is not UTF-8 text");
  boost::erase_first(text, "\ufeff");
  boost::replace_all(text, "\r\n", "\n");
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\r\n"));
  const Cells measures = measures_of(layout);
  const auto names_a_measure = [&](const std::string& line) {
    const Cells names = names_in(line);
    return std::ranges::find_first_of(names, measures) != names.end();
  };
  const std::size_t header_line = std::ranges::find_if(lines, names_a_measure) - lines.begin();
  if (header_line == lines.size()) {
    refuse("it has nothing to judge: no header names any of the columns {}", fmt::join(measures, ", "));
  }
  const Cells header = names_in(lines[header_line]);
  // Under a header without commas, a comma is a decimal one.
  const bool by_commas = header.size() == 1 || lines[header_line].find(',') != std::string::npos;
  PartialStats table{&layout};
  const std::vector<std::size_t> places = read_header(header, table);

  double decimals = 1;
  for (std::size_t line = header_line + 1; line < lines.size(); ++line) {
    const Cells cells = cells_of(lines[line], by_commas ? ",;\t" : ";\t");
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (cells.size() != header.size())
      refuse("line {} has {} fields, but the header has {}", line + 1, cells.size(), header.size());
    std::vector<double>& row = table.rows.emplace_back();
    for (const std::size_t place : places) {
      std::string cell = cells[place];
      const bool is_real = layout.columns[table.columns[row.size()]].kind == 'f';
      if (is_real && !by_commas) boost::replace_first(cell, ",", ".");
      // pandas writes a NaN as nothing.
      row.push_back(is_real && cell.empty()
                        ? NAN
                        : parse_double(cell, fmt::format("line {}, {}", line + 1, header[place])));
      if (is_real) decimals = std::max(decimals, decimals_of(cell));
    }
  }
  table.precision = 0.5000001 * std::pow(10.0, -decimals);
  return table;
}

}  // namespace

bool PartialStats::has(std::string_view column) const {
  return std::ranges::any_of(columns,
                             [&](std::size_t index) { return layout->columns[index].name == column; });
}

PartialStats read_stats(const std::filesystem::path& path, const TableLayout& layout) {
  return about_file(path, [&] { return parse_stats(read_file(path), layout); });
}

PartialStats read_bins(const std::filesystem::path& path, const TableLayout& layout,
                       std::vector<std::size_t> shape) {
  return about_file(path, [&] {
    NpyArray array = read_npy(path);
    const std::string wanted = fmt::format("{}", fmt::join(shape, ", "));
    std::vector<std::size_t> sides = array.shape;
    std::erase(shape, 1), std::erase(sides, 1);
    if (sides != shape)
      refuse("its shape is ({}), but the counts' is ({})", fmt::join(array.shape, ", "), wanted);
    PartialStats table{&layout, {layout.keys}, {}, 0};
    for (std::size_t index = 0; index < array.bytes.size() / array.type.bytes; ++index) {
      std::size_t item = 0;
      for (std::size_t axis = array.shape.size(), rest = index; axis-- > 0; rest /= array.shape[axis])
        item += rest % array.shape[axis] * array.strides[axis];
      table.rows.push_back({static_cast<double>(array.type.read(&array.bytes[item * array.type.bytes]))});
    }
    return table;
  });
}

std::string encode_bins(const std::vector<Answer>& answers, std::size_t channels) {
  std::vector<std::int64_t> counts;
  for (const Answer& answer : answers) {
    for (std::size_t row = 0; row < answer.table.rows(); ++row)
      counts.push_back(answer.table.row(row).back());
  }
  return encode_npy(counts, {answers.size(), channels, counts.size() / answers.size() / channels});
}

std::string encode_table(const std::filesystem::path& path, const TableLayout& layout,
                         const std::vector<Answer>& answers) {
  if (is_image_path(path)) refuse("{}: stats are a table, so name a .csv file", path.string());
  std::string text;
  for (const TableColumn& column : layout.columns) text += (text.empty() ? "" : ",") + column.name;
  for (std::size_t image = 0; image < answers.size(); ++image) {
    const Table& table = answers[image].table;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      text += fmt::format("\n{}", image);
      for (std::size_t place = 1; place < table.width; ++place)
        text += "," + layout.columns[place].text(table.row(row)[place]);
    }
  }
  return text + "\n";
}

}  // namespace pixelproof
