#include "io/weights.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/files.hpp"
#include "io/flags.hpp"
#include "io/npy.hpp"

namespace pixelproof {
namespace {

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";
constexpr std::size_t most_bytes = 1 << 20;

class WeightsParser {
 public:
  WeightTable parse(std::string_view text) {
    nested_ = deepest_nesting(text) > 1;
    for (const std::string_view line : split(text, '\n')) {
      ++line_;
      read_line(without_comment(line));
      if (!nested_) end_row();
    }
    if (!open_.empty()) refuse("line {}: a '{}' is never closed", open_.back().second, open_.back().first);
    if (table_.values.empty()) refuse("it holds no numbers");
    return table_;
  }

 private:
  static std::string_view without_comment(std::string_view line) {
    // A spreadsheet's #REF! or #N/A is a bad cell. As a comment, it would drop its row unnoticed.
    const std::size_t hash = line.find('#');
    const std::string_view word = hash == std::string_view::npos ? "" : line.substr(hash + 1, 2);
    const bool bad_cell = word.size() == 2 && std::ranges::all_of(word, [](char letter) {
                            return (letter >= 'A' && letter <= 'Z') || letter == '/';
                          });
    return line.substr(0, std::min(bad_cell ? line.size() : hash, line.find("//")));
  }

  static int deepest_nesting(std::string_view text) {
    int depth = 0;
    int deepest = 0;
    for (const std::string_view line : split(text, '\n')) {
      for (const char letter : without_comment(line)) {
        depth += (openers.find(letter) != std::string_view::npos ? 1 : 0) -
                 (closers.find(letter) != std::string_view::npos ? 1 : 0);
        deepest = std::max(deepest, depth);
      }
    }
    return deepest;
  }

  void read_line(std::string_view rest) {
    while (!rest.empty()) {
      const char letter = rest.front();
      // A spreadsheet may quote its cells, and then a comma inside one is no separator.
      const std::size_t length = letter == '"' ? std::min(rest.find('"', 1), rest.size() - 1) + 1
                                               : std::min(rest.find_first_of(" \t,;()[]{}"), rest.size());
      if (length > 0) {
        add_number(letter == '"' ? rest.substr(1, length - 2) : rest.substr(0, length));
      } else if (letter == ',' || letter == ';') {
        add_separator(letter);
      } else if (letter != ' ' && letter != '\t') {
        add_bracket(letter);
      }
      rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
  }

  void add_number(std::string_view word) {
    if (nested_ && open_.size() != 2) refuse("line {}: a number stands outside the brackets of a row", line_);
    if (row_length_ == 1) row_separator_ = separator_;
    if (row_length_ > 0 && separator_ != row_separator_)
      refuse("line {}: it mixes separators, so it is ambiguous; a decimal point must be '.'", line_);
    if (row_length_ == 0 && separator_ != ' ') refuse("line {}: a row starts with an empty field", line_);
    const bool c_suffix =
        word.size() > 1 && std::tolower(word.back()) == 'f' && std::tolower(word[word.size() - 2]) != 'n';
    const float value =
        parse_float(word.substr(0, word.size() - (c_suffix ? 1 : 0)), fmt::format("line {}", line_));
    if (!std::isfinite(value)) refuse("line {}: '{}' is not a finite f32", line_, word);
    table_.values.push_back(value);
    ++row_length_;
    separator_ = ' ';
  }

  void add_separator(char letter) {
    if (letter == ';' && !open_.empty())
      refuse("line {}: a ';' inside brackets is ambiguous; put each row on a line of its own", line_);
    if (separator_ != ' ' && row_length_ > 0) refuse("line {}: a field is empty", line_);
    separator_ = letter;
  }

  void add_bracket(char letter) {
    if (openers.find(letter) != std::string_view::npos) {
      open_.emplace_back(letter, line_);
    } else if (!open_.empty() && openers.find(open_.back().first) == closers.find(letter)) {
      open_.pop_back();
    } else {
      refuse("line {}: a '{}' closes nothing", line_, letter);
    }
    end_row();
  }

  void end_row() {
    if (row_length_ > 0) {
      if (table_.height > 0 && row_length_ != table_.width) {
        refuse("line {}: this row has {} numbers, but the first has {}", line_, row_length_, table_.width);
      }
      table_.width = row_length_;
      ++table_.height;
    }
    row_length_ = 0;
    separator_ = ' ';
  }

  WeightTable table_;
  std::vector<std::pair<char, int>> open_;  ///< Each bracket, with its line.
  bool nested_ = false;
  int line_ = 0, row_length_ = 0;
  char separator_ = ' ', row_separator_ = ' ';  ///< Since the last number, and between the row's first two.
};

template <class... Types>
float number_at(const NpyArray& array, std::size_t item, char kind) {
  std::optional<float> number;
  const auto read_as = [&]<class T>(T value) {
    if (array.kind != kind || array.item_bytes != sizeof(T)) return;
    std::memcpy(&value, &array.bytes[item * sizeof(T)], sizeof(T));
    number = static_cast<float>(value);
  };
  (read_as(Types{}), ...);
  if (!number) refuse("weights cannot be {}; convert them with astype(np.float32)", array.dtype());
  return *number;
}

WeightTable weights_of(const NpyArray& array) {
  if (array.shape.empty() || array.shape.size() > 2)
    refuse("weights must have rank 1 or 2, not {}", array.shape.size());
  if (array.bytes.size() > most_bytes) refuse("it is far too large for weights");
  WeightTable table{static_cast<int>(array.shape.back()),
                    array.shape.size() == 2 ? static_cast<int>(array.shape.front()) : 1};
  for (int index = 0; index < table.width * table.height; ++index) {
    const std::size_t item =
        index / table.width * array.strides.front() + index % table.width * array.strides.back();
    float value = 0;
    switch (array.kind) {
      case 'f':
        value = number_at<float, double>(array, item, 'f');
        break;
      case 'i':
        value = number_at<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(array, item, 'i');
        break;
      default:
        value = number_at<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(array, item, 'u');
    }
    if (!std::isfinite(value))
      refuse("the weight in row {}, column {} is not a finite f32", index / table.width, index % table.width);
    table.values.push_back(value);
  }
  return table;
}

}  // namespace

WeightTable parse_weights(std::string_view text) {
  std::string plain(text.substr(text.starts_with("\ufeff") ? 3 : 0));
  // Line ends, and the minus and the space that come with text copied from a page.
  for (const auto& [typed, meant] : {std::pair("\r\n", "\n"), {"\r", "\n"}, {"\u2212", "-"}, {"\u00a0", " "}})
    boost::replace_all(plain, typed, meant);
  if (plain.find('\0') != std::string::npos) refuse("it is not UTF-8 text");
  return WeightsParser().parse(plain);
}

std::string weights_text(const WeightTable& table) {
  std::vector<std::string> rows;
  for (auto row = table.values.begin(); row != table.values.end(); row += table.width)
    rows.push_back(fmt::format("[{}]", fmt::join(row, row + table.width, ",")));
  return fmt::format("[{}]", fmt::join(rows, ","));
}

WeightTable read_weights(const std::filesystem::path& path) {
  return about_file(path, [&] {
    if (extension_of(path) == ".npy") return weights_of(read_npy(path));
    if (std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > most_bytes)
      refuse("it is far too large for weights");
    return parse_weights(read_file(path));
  });
}

}  // namespace pixelproof
