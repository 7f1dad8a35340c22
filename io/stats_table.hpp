// Stats as CSV.
#pragma once

#include <filesystem>

#include "ops/case.hpp"

namespace pixelproof {

std::string encode_table(const std::filesystem::path& path, const TableLayout& layout,
                         const std::vector<Answer>& answers);

/// A table of bins as an array: images by channels by bins.
std::string encode_bins(const std::vector<Answer>& answers, std::size_t channels);

/// A table made elsewhere, with some of a layout's columns.
struct PartialStats {
  const TableLayout* layout;
  std::vector<std::size_t> columns;  ///< Indices into the layout's, in order.
  std::vector<std::vector<double>> rows;
  double precision;                    ///< Half the last digit of the longest number that need not be whole.
  std::vector<std::string> ignored{};  ///< The names of its other columns.

  [[nodiscard]] bool has(std::string_view column) const;
  bool operator==(const PartialStats&) const = default;
};

/// The header names the columns. Refuses a table that has nothing to judge.
PartialStats read_stats(const std::filesystem::path& path, const TableLayout& layout);
/// Axes of length 1 may be left out or added.
PartialStats read_bins(const std::filesystem::path& path, const TableLayout& layout,
                       std::vector<std::size_t> shape);

}  // namespace pixelproof
