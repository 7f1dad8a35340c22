#include "proptests/judge/foreign_stats.hpp"

#include <cmath>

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

}  // namespace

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
    return std::fabs(one[index] - other[index]) <= (column(index).kind == 'f' ? got.precision : 0);
  };
  const auto matches = [&](const Row& one, const Row& other) {
    for (std::size_t index = 0; index < one.size(); ++index) {
      if (!alike(one, other, index)) return false;
    }
    return true;
  };
  if (conventions.any_label_order()) {
    std::ranges::sort(rights);
    std::ranges::sort(optional);
    std::ranges::sort(gots);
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
