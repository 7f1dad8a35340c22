#include "ops/weights_parser.hpp"

#include <algorithm>
#include <cmath>

#include "ops/flags.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

int deepest_nesting(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  for (const char letter : text) {
    depth += (openers.find(letter) != std::string_view::npos ? 1 : 0) -
             (closers.find(letter) != std::string_view::npos ? 1 : 0);
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

class WeightsParser {
 public:
  WeightsParser(const PastedMatrix& matrix, std::vector<std::string>& notes)
      : matrix_(matrix), notes_(notes), nested_(deepest_nesting(matrix.text) > 1) {}

  WeightTable parse() {
    for (const std::string_view line : split(matrix_.text, '\n')) {
      ++line_;
      read_line(line);
      if (!nested_ && !matrix_.lines_wrap) end_row();
    }
    end_row();
    if (!open_.empty()) refuse("line {}: a '{}' is never closed", open_.back().second, open_.back().first);
    if (table_.values.empty()) refuse("it holds no numbers");
    return table_;
  }

 private:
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

  void refuse_expression(std::string_view word) const {
    if (word == "...")
      refuse("line {}: '...' stands for numbers that were not printed; save them with np.save", line_);
    if (word.find_first_of("/*") != std::string_view::npos && !word.starts_with('#'))
      refuse("line {}: '{}' is arithmetic; write the numbers alone, and give a denominator as --divisor",
             line_, word);
  }

  void add_number(std::string_view word) {
    refuse_expression(word);
    if (nested_ && open_.size() != 2) refuse("line {}: a number stands outside the brackets of a row", line_);
    if (row_length_ == 1) row_separator_ = separator_;
    if (row_length_ > 0 && separator_ != row_separator_)
      refuse("line {}: it mixes separators, so it is ambiguous; a decimal point must be '.'", line_);
    if (row_length_ == 0 && separator_ != ' ') refuse("line {}: a row starts with an empty field", line_);
    const bool c_suffix =
        word.size() > 1 && std::tolower(word.back()) == 'f' && std::tolower(word[word.size() - 2]) != 'n';
    const std::string number =
        std::string(word.substr(0, word.size() - (c_suffix ? 1 : 0))) + matrix_.exponent;
    const float value = parse_float(number, fmt::format("line {}", line_));
    if (!std::isfinite(value)) refuse("line {}: '{}' is not a finite f32", line_, word);
    if (std::fabs(value) >= 0x1p24F && !noted_rounding_) {
      const std::string change = whole_number_change(std::strtold(number.c_str(), nullptr));
      noted_rounding_ = !change.empty();
      if (noted_rounding_) notes_.push_back(fmt::format("line {}: {}", line_, change));
    }
    table_.values.push_back(value);
    ++row_length_;
    separator_ = ' ';
  }

  void add_separator(char letter) {
    // MATLAB and OpenCV end a row with it.
    if (letter == ';' && open_.size() == 1 && open_.back().first == '[') return end_row();
    if (letter == ';' && !open_.empty())
      refuse("line {}: a ';' inside these brackets is ambiguous; put each row on a line of its own", line_);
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

  const PastedMatrix& matrix_;
  std::vector<std::string>& notes_;
  WeightTable table_;
  std::vector<std::pair<char, int>> open_;  ///< Each bracket, with its line.
  bool nested_, noted_rounding_ = false;
  int line_ = 0, row_length_ = 0;
  char separator_ = ' ', row_separator_ = ' ';  ///< Since the last number, and between the row's first two.
};

}  // namespace

WeightTable parse_rows(const PastedMatrix& matrix, std::vector<std::string>& notes) {
  return WeightsParser(matrix, notes).parse();
}

}  // namespace pixelproof
