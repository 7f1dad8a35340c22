// A table that an operator gives, whatever its columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include <pixelproof/error.hpp>

namespace pixelproof {

/// Row by row. An integer's cell holds its value, and a double's its bits, so a NaN equals itself.
struct Table {
  [[nodiscard]] std::size_t rows() const { return cells.empty() ? 0 : cells.size() / width; }
  [[nodiscard]] std::span<const std::int64_t> row(std::size_t index) const {
    return {&cells[index * width], width};
  }
  void add(std::span<const std::int64_t> row) {
    width = row.size();
    cells.insert(cells.end(), row.begin(), row.end());
  }
  bool operator==(const Table& other) const { return rows() == other.rows() && cells == other.cells; }

  std::size_t width = 0;
  std::vector<std::int64_t> cells{};
};

struct PIXELPROOF_API TableColumn {
  /// `T` is an integer of 4 or 8 bytes, or a double.
  template <class Row, class T>
  TableColumn(std::string name, T Row::* member, std::string help)
      : name(std::move(name)),
        help(std::move(help)),
        kind(std::is_floating_point_v<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u')),
        bytes(sizeof(T)) {
    const Row row{};
    offset = reinterpret_cast<const std::byte*>(&(row.*member)) - reinterpret_cast<const std::byte*>(&row);
  }

  [[nodiscard]] double number(std::int64_t cell) const;
  /// The shortest that reads back the same.
  [[nodiscard]] std::string text(std::int64_t cell) const;

  std::string name, help;
  char kind;  ///< NumPy's: 'u', 'i' or 'f'.
  std::size_t bytes, offset;
};

/// How a table's rows lie in device memory. The first column is the image's index.
struct PIXELPROOF_API TableLayout {
  [[nodiscard]] Table read(std::span<const std::byte> rows) const;

  template <class Row>
  [[nodiscard]] Table table_of(const std::vector<Row>& rows) const {
    return read(std::as_bytes(std::span(rows)));
  }

  std::size_t row_bytes;
  std::vector<TableColumn> columns;
  std::size_t keys = 2;  ///< The first columns, which only say whose row it is.
};

}  // namespace pixelproof
