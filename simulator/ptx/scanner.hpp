// PTX's tokens, and its constant expressions.
#pragma once

#include "simulator/ptx/syntax.hpp"

namespace pixelproof::sim {

struct SyntaxError {
  int line;
  std::string expected;
};

class Scanner {
 public:
  Scanner(std::string_view text, int first_line) : rest_(text), line_(first_line) { advance(); }

  /// A name, a number, a string, a dot with its word, or a sign. It is empty at the end.
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] bool at_name() const;
  [[nodiscard]] bool at_directive() const { return token_.starts_with('.'); }
  [[nodiscard]] int line() const { return line_; }
  std::string_view next();
  bool take(std::string_view token);
  void expect(std::string_view token);
  std::string_view name();
  /// A constant expression.
  Operand number() { return number(0); }
  s64 integer();
  /// From an opening brace to its partner, both included.
  std::string_view block();
  void skip_past(std::string_view token);
  [[noreturn]] void fail(const std::string& expected) const { throw SyntaxError{line_, expected}; }

  /// Stands in each function that calls itself, so that no text can overflow the stack.
  class Nesting {
   public:
    explicit Nesting(Scanner& scanner) : depth_(scanner.depth_) {
      constexpr int deepest = 256;
      if (depth_ == deepest) scanner.fail("less nesting");
      ++depth_;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

 private:
  void advance();
  void skip_blanks();
  Operand number(int least_precedence);
  Operand primary();

  std::string_view rest_, token_;
  int line_, depth_ = 0;
};

/// The bits that a number has in an instruction or a variable of that type.
u64 bits_of(const Operand& number, Scalar type);

}  // namespace pixelproof::sim
