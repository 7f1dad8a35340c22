#include "io/stats_table.hpp"

#include <fmt/format.h>

#include "io/files.hpp"
#include "io/image_file.hpp"

namespace pixelproof {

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
