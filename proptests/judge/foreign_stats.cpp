#include "proptests/judge/foreign_stats.hpp"

#include <bit>
#include <cmath>
#include <compare>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pixelproof {
namespace {

using Row = std::vector<double>;

std::vector<Row> right_rows(const std::vector<Answer>& answers, const PartialStats& like,
                            const Conventions& conventions) {
  const std::vector<TableColumn>& columns = like.layout->columns;
  std::vector<Row> rows;
  for (std::size_t image = 0; image < answers.size(); ++image) {
    const Table& table = answers[image].table;
    for (std::size_t index = 0; index < table.rows(); ++index) {
      const auto cell = [&](std::string_view name) {
        const auto column = std::ranges::find(columns, name, &TableColumn::name);
        return name == "image" ? static_cast<double>(image)
                               : column->number(table.row(index)[column - columns.begin()]);
      };
      Row& row = rows.emplace_back();
      for (const std::size_t column : like.columns) {
        const std::string& name = columns[column].name;
        const bool is_corner = conventions.boxes_hold_corners && (name == "width" || name == "height");
        row.push_back(cell(name) + (is_corner ? cell(name == "width" ? "left" : "top") - 1 : 0));
      }
    }
  }
  return rows;
}

/// An `f32` is often printed with just the digits that tell it from the others.
bool is_printed_f32(double right, double got) {
  return static_cast<float>(right) == right &&
         std::strtod(fmt::to_string(static_cast<float>(right)).c_str(), nullptr) == got;
}

bool is_alike(const PartialStats& table, std::size_t place, double right, double got) {
  if (right == got || (std::isnan(right) && std::isnan(got))) return true;
  return table.layout->columns[table.columns[place]].kind == 'f' &&
         (std::fabs(right - got) <= table.precision || is_printed_f32(right, got));
}

}  // namespace

void sort_rows(std::vector<std::vector<double>>& rows) {
  std::ranges::sort(rows, [](const Row& one, const Row& other) {
    return std::ranges::lexicographical_compare(one, other,
                                                [](double a, double b) { return std::weak_order(a, b) < 0; });
  });
}

std::vector<Answer> with_cells_of(std::vector<Answer> right, const PartialStats& got) {
  auto row = got.rows.begin();
  for (Answer& answer : right) {
    for (std::size_t index = 0; index < answer.table.rows(); ++index, ++row) {
      if (row == got.rows.end()) return {};
      for (std::size_t place = 0; place < got.columns.size(); ++place) {
        const TableColumn& column = got.layout->columns[got.columns[place]];
        std::int64_t& cell = answer.table.cells[index * answer.table.width + got.columns[place]];
        const double value = (*row)[place];
        if (got.columns[place] == 0 || is_alike(got, place, column.number(cell), value)) continue;
        cell = column.kind == 'f' ? std::bit_cast<std::int64_t>(value) : std::llround(value);
      }
    }
  }
  return row == got.rows.end() ? right : std::vector<Answer>();
}

std::optional<Mismatch> judge_table(const std::vector<Answer>& right, const PartialStats& got,
                                    const Conventions& conventions, const std::vector<Answer>& background) {
  const auto column = [&](std::size_t index) -> const TableColumn& {
    return got.layout->columns[got.columns[index]];
  };
  std::vector<Row> rights = right_rows(right, got, conventions);
  std::vector<Row> optional = right_rows(background, got, conventions);
  std::vector<Row> gots = got.rows;
  for (std::size_t index = 0; index < got.columns.size(); ++index) {
    if (column(index).name != "label") continue;
    if (!conventions.labels_background) std::erase_if(gots, [&](const Row& row) { return row[index] == 0; });
    for (std::vector<Row>* rows : {&rights, &optional, &gots}) {
      for (Row& row : *rows) row[index] = conventions.any_label_order() ? 0 : row[index];
    }
  }
  const auto alike = [&](const Row& one, const Row& other, std::size_t index) {
    return is_alike(got, index, one[index], other[index]);
  };
  const auto matches = [&](const Row& one, const Row& other) {
    for (std::size_t index = 0; index < one.size(); ++index) {
      if (!alike(one, other, index)) return false;
    }
    return true;
  };
  if (conventions.any_label_order()) {
    sort_rows(rights);
    sort_rows(optional);
    sort_rows(gots);
  }
  if (conventions.labels_background) {
    // Takes each of the sorted rows from the sorted `pool`, and returns the first that it lacks.
    const auto take = [&](const std::vector<Row>& rows, std::vector<Row>& pool) -> const Row* {
      auto next = pool.begin();
      for (const Row& row : rows) {
        next = std::find_if(next, pool.end(), [&](const Row& other) { return matches(row, other); });
        if (next == pool.end()) return &row;
        (next++)->clear();
      }
      std::erase_if(pool, [](const Row& row) { return row.empty(); });
      return nullptr;
    };
    if (const Row* missing = take(rights, gots))
      return Mismatch{"wrong-stats", fmt::format("no row is {}", fmt::join(*missing, ","))};
    if (const Row* extra = take(gots, optional))
      return Mismatch{"wrong-stats", fmt::format("the row {} is that of no component, and of no background",
                                                 fmt::join(*extra, ","))};
    return std::nullopt;
  }
  if (rights.size() != gots.size())
    return Mismatch{"wrong-stats",
                    fmt::format("the table has {} rows but should have {}", gots.size(), rights.size())};
  const auto [one, other] = std::ranges::mismatch(rights, gots, matches);
  if (one == rights.end()) return std::nullopt;
  std::vector<std::string> cells;
  for (std::size_t index = 0; index < got.columns.size(); ++index) {
    if (!alike(*one, *other, index))
      cells.push_back(
          fmt::format("{} is {} but should be {}", column(index).name, (*other)[index], (*one)[index]));
  }
  return Mismatch{"wrong-stats", fmt::format("row {}: {}", one - rights.begin() + 1, fmt::join(cells, ", "))};
}

}  // namespace pixelproof
