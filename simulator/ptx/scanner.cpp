#include "simulator/ptx/scanner.hpp"

#include <algorithm>
#include <charconv>

namespace pixelproof::sim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }

std::size_t token_length(std::string_view text) {
  const char first = text.front();
  if (first == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  if (text.starts_with("<<") || text.starts_with(">>")) return 2;
  if (!is_letter(first) && !is_digit(first) && first != '%' && first != '.') return 1;
  const bool is_decimal = is_digit(first) && (text.size() == 1 || first != '0' || !is_letter(text[1]));
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool in_real = is_decimal && (c == '.' || ((c == '-' || c == '+') && (text[end - 1] | 32) == 'e'));
    if (first == '.' && text.substr(end).starts_with("::")) {
      ++end;
    } else if (!is_letter(c) && !is_digit(c) && !in_real) {
      break;
    }
  }
  return end;
}

std::optional<Operand> literal(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  const char* end = text.data() + text.size();
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 32) : '\0';
  const bool has_prefix = is_letter(prefix);
  if (!has_prefix && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    if (std::from_chars(text.begin(), end, value).ptr != end) return std::nullopt;
    return Operand{.kind = Operand::real, .value = std::bit_cast<s64>(value)};
  }
  const int base = prefix == 'b' ? 2 : (has_prefix ? 16 : (text.starts_with('0') ? 8 : 10));
  u64 bits = 0;
  const auto [stop, error] = std::from_chars(text.data() + (has_prefix ? 2 : 0), end, bits, base);
  if (stop != end || error != std::errc()) return std::nullopt;
  return Operand{.kind = prefix == 'f' ? Operand::single : (prefix == 'd' ? Operand::real : Operand::integer),
                 .value = static_cast<s64>(bits)};
}

int precedence_of(std::string_view sign) {
  if (sign == "*") return 5;
  if (sign == "+" || sign == "-") return 4;
  if (sign == "<<" || sign == ">>") return 3;
  if (sign == "&") return 2;
  return sign == "|" ? 1 : -1;
}

s64 applied(char sign, u64 a, u64 b) {
  switch (sign) {
    case '*':
      return a * b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '<':
      return a << b % 64;
    case '>':
      return static_cast<s64>(a) >> b % 64;
    case '&':
      return a & b;
    default:
      return a | b;
  }
}

}  // namespace

std::optional<Scalar> scalar_named(std::string_view name) {
  static const std::unordered_map<std::string_view, Scalar> types{
      {"b1", {Scalar::untyped, 1}},
      {"u4", {Scalar::unsigned_integer, 4}},
      {"s4", {Scalar::signed_integer, 4}},
      {"e4m3", {Scalar::e4m3, 8}},
      {"e5m2", {Scalar::e5m2, 8}},
      {"b8", {Scalar::untyped, 8}},
      {"b16", b16},
      {"b32", b32},
      {"b64", b64},
      {"b128", {Scalar::untyped, 128}},
      {"u8", {Scalar::unsigned_integer, 8}},
      {"u16", {Scalar::unsigned_integer, 16}},
      {"u16x2", {Scalar::unsigned_integer, 16, 2}},
      {"u32", {Scalar::unsigned_integer, 32}},
      {"u64", {Scalar::unsigned_integer, 64}},
      {"s8", {Scalar::signed_integer, 8}},
      {"s16", {Scalar::signed_integer, 16}},
      {"s16x2", {Scalar::signed_integer, 16, 2}},
      {"s32", {Scalar::signed_integer, 32}},
      {"s64", {Scalar::signed_integer, 64}},
      {"f16", {Scalar::ieee, 16}},
      {"f16x2", {Scalar::ieee, 16, 2}},
      {"f32", f32},
      {"f64", f64},
      {"bf16", {Scalar::bfloat, 16}},
      {"bf16x2", {Scalar::bfloat, 16, 2}},
      {"tf32", {Scalar::tf32, 32}},
      {"e4m3x2", {Scalar::e4m3, 8, 2}},
      {"e5m2x2", {Scalar::e5m2, 8, 2}},
      {"pred", pred}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

u64 bits_of(const Operand& number, Scalar type) {
  if (type == pred) return number.value != 0 ? all_lanes : 0;
  const double value = number.kind == Operand::single ? std::bit_cast<float>(static_cast<u32>(number.value))
                       : number.kind == Operand::real ? std::bit_cast<double>(number.value)
                                                      : static_cast<double>(number.value);
  if (type == f32 && number.kind != Operand::single) return std::bit_cast<u32>(static_cast<float>(value));
  return type == f64 && number.kind != Operand::real ? std::bit_cast<u64>(value) : number.value;
}

void Scanner::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t blank = 1;
    if (rest_.starts_with("//")) {
      blank = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      blank = std::min(rest_.find("*/", 2), rest_.size() - 2) + 2;
    } else if (static_cast<unsigned char>(rest_.front()) > ' ') {
      return;
    }
    line_ += static_cast<int>(std::ranges::count(rest_.substr(0, blank), '\n'));
    rest_.remove_prefix(blank);
  }
}

void Scanner::advance() {
  skip_blanks();
  token_ = rest_.substr(0, rest_.empty() ? 0 : token_length(rest_));
  rest_.remove_prefix(token_.size());
}

bool Scanner::at_name() const { return !token_.empty() && (is_letter(token_[0]) || token_[0] == '%'); }

std::string_view Scanner::next() {
  if (token_.empty()) fail("more text");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Scanner::take(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!take(token)) fail("'" + std::string(token) + "'");
}

std::string_view Scanner::name() {
  if (!at_name()) fail("a name");
  return next();
}

void Scanner::skip_past(std::string_view token) {
  while (next() != token) {
  }
}

s64 Scanner::integer() {
  const Operand value = number();
  if (value.kind != Operand::integer) fail("an integer");
  return value.value;
}

Operand Scanner::primary() {
  const Nesting nesting(*this);
  if (take("(")) {
    Operand inner = number();
    expect(")");
    return inner;
  }
  if (take("WARP_SZ")) return {.kind = Operand::integer, .value = warp_size};
  if (take("~")) return {.kind = Operand::integer, .value = ~primary().value};
  if (take("+")) return primary();
  if (take("-")) {
    Operand value = primary();
    const u64 sign = value.kind == Operand::single ? 1ULL << 31 : 1ULL << 63;
    value.value = value.kind == Operand::integer ? applied('-', 0, value.value) : value.value ^ sign;
    return value;
  }
  const std::optional<Operand> value =
      !token_.empty() && is_digit(token_[0]) ? literal(token_) : std::nullopt;
  if (!value) fail("a number");
  advance();
  return *value;
}

Operand Scanner::number(int least_precedence) {
  Operand left = primary();
  while (precedence_of(token_) >= least_precedence) {
    const std::string_view sign = next();
    const Operand right = number(precedence_of(sign) + 1);
    if (left.kind != Operand::integer || right.kind != Operand::integer) fail("integers");
    left.value = applied(sign.front(), left.value, right.value);
  }
  return left;
}

std::string_view Scanner::block() {
  if (token_ != "{") fail("'{'");
  const char* begin = token_.data();
  for (int depth = 1; depth > 0;) {
    const std::size_t plain = rest_.find_first_of("{}/\n");
    if (plain == std::string_view::npos) fail("'}'");
    rest_.remove_prefix(plain);
    const char sign = rest_.front();
    if (sign == '\n' || rest_.starts_with("//") || rest_.starts_with("/*")) {
      skip_blanks();
      continue;
    }
    depth += sign == '{' ? 1 : (sign == '}' ? -1 : 0);
    rest_.remove_prefix(1);
  }
  const std::string_view whole(begin, rest_.begin());
  advance();
  return whole;
}

}  // namespace pixelproof::sim
