#include "io/weights.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/files.hpp"
#include "io/notes.hpp"
#include "io/npy.hpp"
#include "io/pasted_matrix.hpp"
#include "io/spreadsheet.hpp"
#include "ops/flags.hpp"

namespace pixelproof {
namespace {

constexpr std::size_t most_bytes = 1 << 20;

WeightTable weights_in(std::string_view text, std::vector<std::string>& notes) {
  const PastedMatrix matrix = unwrap_matrix(plain_weights_text(text));
  if (has_brackets(matrix.text)) return parse_rows(matrix, notes);
  refuse_inner_blanks(matrix.text);
  WeightTable table = parse_rows(matrix, notes);
  weigh_decimal_commas(matrix.text, table, notes);
  weigh_outer_blanks(matrix.text, table, notes);
  return table;
}

WeightTable weights_of(const NpyArray& array, std::vector<std::string>& notes) {
  if (array.shape.empty() || array.shape.size() > 2)
    refuse("weights must have rank 1 or 2, not {}", array.shape.size());
  if (array.bytes.size() > most_bytes) refuse("it is far too large for weights");
  WeightTable table{static_cast<int>(array.shape.back()),
                    array.shape.size() == 2 ? static_cast<int>(array.shape.front()) : 1};
  for (int index = 0; index < table.width * table.height; ++index) {
    const std::size_t item =
        index / table.width * array.strides.front() + index % table.width * array.strides.back();
    const Number stored = array.type.read(&array.bytes[item * array.type.bytes]);
    const auto value = static_cast<float>(stored);
    const auto place = [&] {
      return fmt::format("row {}, column {}", index / table.width, index % table.width);
    };
    if (!std::isfinite(value)) refuse("the weight in {} is not a finite f32", place());
    if (const std::string change = whole_number_change(stored); notes.empty() && !change.empty())
      notes.push_back(fmt::format("{}: {}", place(), change));
    table.values.push_back(value);
  }
  return table;
}

}  // namespace

WeightTable read_weights(const std::filesystem::path& path) {
  std::vector<std::string> notes;
  WeightTable table = about_file(path, [&] {
    if (extension_of(path) == ".npy") return weights_of(read_npy(path), notes);
    if (std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > most_bytes)
      refuse("it is far too large for weights");
    return weights_in(read_file(path), notes);
  });
  for (const std::string& note : notes) print_note(path.string(), note);
  return table;
}

}  // namespace pixelproof
