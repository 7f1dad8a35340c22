#include "cli/simulated_source.hpp"

#include <algorithm>
#include <regex>
#include <vector>

#include "ops/refuse.hpp"

namespace pixelproof::cli {
namespace {

bool is_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Copies the source token by token, and rewrites what has been copied when a construct shows itself.
class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : rest_(source) {}

  std::string run() {
    while (!rest_.empty()) {
      if (rest_.front() == '#') {
        read_directive();
      } else if (in_system_header_) {
        copy(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
      } else {
        read_token();
      }
    }
    return std::move(out_);
  }

 private:
  struct Token {
    std::string_view text;
    std::size_t at;  ///< In the output.
  };

  std::string_view copy(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    out_ += taken;
    line_ += std::ranges::count(taken, '\n');
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void read_directive() {
    static const std::regex marker(R"re(# (\d+) "(.*)"(.*))re");
    const std::string directive(copy(rest_.find('\n')));
    std::smatch parts;
    if (!std::regex_match(directive, parts, marker)) return;
    line_ = std::stol(parts[1]) - 1;
    // A system header's macro is marked as one too, but stays in the user's file.
    in_system_header_ = parts[3].str().find('3') != std::string::npos && parts[2] != users_file_;
    if (!in_system_header_) users_file_ = parts[2];
  }

  [[nodiscard]] std::size_t token_length() const {
    const char first = rest_.front();
    if (first == '"' && out_.ends_with('R')) {
      const std::string closing = fmt::format("){}\"", rest_.substr(1, rest_.find('(') - 1));
      return rest_.find(closing) + closing.size();
    }
    if (rest_.starts_with("<<<")) return 3;
    if (rest_.starts_with("::")) return 2;
    std::size_t length = 1;
    if (first == '"' || first == '\'') {
      while (length < rest_.size() && rest_[length] != first) length += rest_[length] == '\\' ? 2 : 1;
      return length + 1;
    }
    const bool number = std::isdigit(static_cast<unsigned char>(first)) != 0;
    while (is_word(first) && length < rest_.size() &&
           (is_word(rest_[length]) || (number && rest_[length] == '\'')))
      ++length;
    return length;
  }

  void read_token() {
    if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0) {
      copy(1);
      return;
    }
    if (in_launch_ && rest_.starts_with(">>>") && !rest_.starts_with(">>>>")) {
      rest_.remove_prefix(3);
      out_ += ')';
      in_launch_ = false;
      return;
    }
    const std::size_t at = out_.size();
    const std::string_view text = copy(token_length());
    if (text == "asm" || text == "__asm__")
      refuse("{}:{}: the simulator cannot run inline PTX (asm); use --backend gpu", users_file_, line_);
    if (text == "<<<" && !statement_.empty() && statement_.back().text != "operator") return open_launch(at);
    if (text == ";" && has("extern") && has("thread_local")) point_at_dynamic_shared();
    if (text == "{") {
      const bool opens_linkage = has("extern") && statement_.size() == 2;
      in_function_.push_back(!has("namespace") && !opens_linkage);
    }
    if (text == "}" && !in_function_.empty()) in_function_.pop_back();
    statement_.push_back({text, at});
    if (text == ";" || text == "{" || text == "}") statement_.clear();
  }

  [[nodiscard]] bool has(std::string_view word) const {
    return std::ranges::count(statement_, word, &Token::text) != 0;
  }

  /// The index of the token that opens the bracket which `last` closes; `last` itself if it is no bracket.
  [[nodiscard]] std::size_t opening(std::size_t last) const {
    const std::string_view close = statement_[last].text;
    const std::string_view open = close == ">" ? "<" : (close == ")" ? "(" : "[");
    if (close != ">" && close != ")" && close != "]") return last;
    for (int depth = 1; depth > 0 && last > 0;) {
      --last;
      depth += (statement_[last].text == close ? 1 : 0) - (statement_[last].text == open ? 1 : 0);
    }
    return last;
  }

  /// The kernel is called from a lambda, so that overloads and template arguments resolve as in a launch.
  void open_launch(std::size_t at) {
    std::size_t first = opening(statement_.size() - 1);
    if (first > 0 && (statement_[first].text == "<" || statement_[first].text == "[")) --first;
    while (first > 0 && statement_[first - 1].text == "::") {
      --first;
      if (first > 0 && is_word(statement_[first - 1].text.front()) && statement_[first - 1].text != "else")
        --first;
    }
    out_.resize(at);
    out_.insert(statement_[first].at, "::pixelproof::sim::configure([=](auto... pixelproof_arguments) { ");
    out_ += "(pixelproof_arguments...); }, ";
    in_launch_ = true;
    statement_.clear();
  }

  /// `__shared__` has already become `thread_local`.
  void point_at_dynamic_shared() {
    const auto bracket = std::ranges::find(statement_, "[", &Token::text);
    if (bracket == statement_.end()) return;
    std::string type;
    for (auto token = statement_.begin(); token < bracket - 1; ++token) {
      if (token->text == "__attribute__" || token->text == "alignas") {
        for (int depth = 0; (depth += (token[1].text == "(") - (token[1].text == ")")) > 0;) ++token;
        ++token;
      } else if (token->text != "extern" && token->text != "thread_local") {
        type += std::string(token->text) + " ";
      }
    }
    const std::string extents = out_.substr(bracket->at, out_.size() - 1 - bracket->at);
    const auto lines = std::count(out_.begin() + statement_.front().at, out_.begin() + bracket->at, '\n');
    const bool local = !in_function_.empty() && in_function_.back();
    out_.resize(statement_.front().at);
    out_ += fmt::format(
        fmt::runtime(local ? "auto& {0} = *static_cast<{1}(*){2}>(::pixelproof::sim::dynamic_shared());"
                           : "constexpr ::pixelproof::sim::DynamicShared<{1}{2}> {0};"),
        bracket[-1].text, type, extents);
    out_.append(lines, '\n');
  }

  std::string_view rest_;
  std::string out_, users_file_;
  long line_ = 0;
  bool in_system_header_ = false, in_launch_ = false;
  std::vector<Token> statement_;
  std::vector<bool> in_function_;  ///< For each open brace.
};

}  // namespace

std::string simulated_source(std::string_view preprocessed) { return Rewriter(preprocessed).run(); }

}  // namespace pixelproof::cli
