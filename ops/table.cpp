#include "ops/table.hpp"

#include <bit>

#include <fmt/format.h>

namespace pixelproof {

double TableColumn::number(std::int64_t cell) const {
  return kind == 'f' ? std::bit_cast<double>(cell) : static_cast<double>(cell);
}

std::string TableColumn::text(std::int64_t cell) const {
  return kind == 'f' ? fmt::to_string(number(cell)) : fmt::to_string(cell);
}

Table TableLayout::read(std::span<const std::byte> rows) const {
  Table table{columns.size()};
  table.cells.reserve(rows.size() / row_bytes * columns.size());
  for (std::size_t row = 0; row < rows.size(); row += row_bytes) {
    for (const TableColumn& column : columns) {
      std::int64_t cell = 0;
      std::memcpy(&cell, &rows[row + column.offset], column.bytes);
      table.cells.push_back(column.kind == 'i' && column.bytes == 4 ? static_cast<std::int32_t>(cell) : cell);
    }
  }
  return table;
}

}  // namespace pixelproof
