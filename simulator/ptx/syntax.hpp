// PTX as it is written. The views point into the module's text.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/findings.hpp"
#include "simulator/lanes.hpp"

namespace pixelproof::sim {

enum class Space : u8 { generic, reg, label, global, constant, shared, local, param };

struct Scalar {
  enum Kind : u8 { untyped, unsigned_integer, signed_integer, ieee, bfloat, tf32, e4m3, e5m2, predicate };

  Kind kind = untyped;
  u8 bits = 32;  ///< Of one element.
  u8 count = 1;  ///< 2 for a packed pair, such as `.f16x2`.

  [[nodiscard]] unsigned bytes() const { return bits * count / 8; }
  [[nodiscard]] unsigned words() const { return (bits * count + 31) / 32; }
  [[nodiscard]] bool is_signed() const { return kind == signed_integer; }
  [[nodiscard]] bool is_integer() const { return kind <= signed_integer; }
  [[nodiscard]] bool is_real() const { return !is_integer() && kind != predicate; }
  bool operator==(const Scalar&) const = default;
};

constexpr Scalar b16{Scalar::untyped, 16}, b32{}, b64{Scalar::untyped, 64}, f32{Scalar::ieee, 32},
    f64{Scalar::ieee, 64}, pred{Scalar::predicate, 32};

/// By a name such as "u32".
std::optional<Scalar> scalar_named(std::string_view name);

struct Operand {
  enum Kind : u8 { name, integer, single, real, address, list };

  Kind kind = name;
  bool negated = false;
  std::string_view text{}, suffix{};  ///< "%tid" and "x".
  int symbol = -1;                    ///< In the body, when the name is declared there.
  s64 value = 0;                      ///< A number's bits, or what is added to a name.
  std::vector<Operand> parts{};       ///< Of [a, b], {a, b}, (a, b) or a|b.
};

/// Part of an initialiser that is the address of a variable or a function.
struct Relocation {
  std::size_t offset;
  unsigned bytes, shift;
  std::string_view symbol;
  s64 addend;
};

struct Variable {
  std::string_view name;
  Space space = Space::generic;
  Scalar type{};
  std::size_t size = 0, align = 0;  ///< A label's `size` is the statement that it marks.
  bool is_extern = false, is_managed = false;
  std::vector<u8> initial{};
  std::vector<Relocation> relocations{};
  std::vector<Operand> branch_targets{};
};

struct Function {
  std::string_view name;
  bool is_kernel = false, needs_clusters = false;
  std::vector<Variable> results{}, parameters{};
  std::optional<Dim> most_threads{}, required_threads{};
  std::string_view body{};  ///< Empty for a declaration.
  int body_line = 0;
  int first_file = 0;  ///< Added to the numbers of the files in its body.
};

struct Location {
  int file, line;
  int inlined_at;  ///< Another location, or -1.
};

struct Statement {
  std::string_view text;  ///< The opcode with its modifiers.
  std::string_view opcode{};
  std::vector<std::string_view> modifiers{};
  std::optional<Operand> guard{};
  std::vector<Operand> operands{};
  int ptx_line = 0, location = -1;
  bool is_merged = false;  ///< The compiler made it from several lines, and `location` is only nearby.
  bool is_readable = true;
};

struct Body {
  std::vector<Variable> symbols;  ///< The function's results come first, then its parameters.
  std::vector<Statement> statements;
  std::vector<Location> locations;
};

struct ModuleSyntax {
  std::vector<Variable> variables;
  std::map<std::string_view, Function> functions;
  std::map<int, std::string> files;
  std::set<std::string_view> private_names;  ///< Which another file may use for something else.
  int units = 0;
};

}  // namespace pixelproof::sim
