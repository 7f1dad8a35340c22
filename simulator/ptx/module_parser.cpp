// Declarations: variables, and functions without their bodies.
#include <fmt/format.h>

#include "simulator/ptx/parser.hpp"

namespace pixelproof::sim {
namespace {

constexpr std::size_t largest_variable = std::size_t{1} << 36;

/// `name`, `generic(name)` or either plus a number. Every variable's generic address is its own.
void parse_address(Scanner& scanner, Variable& variable, unsigned shift) {
  const bool is_generic = scanner.take("generic");
  if (is_generic) scanner.expect("(");
  const std::string_view symbol = scanner.name();
  if (is_generic) scanner.expect(")");
  const s64 addend = scanner.peek() == "+" || scanner.peek() == "-" ? scanner.integer() : 0;
  variable.relocations.push_back({variable.initial.size(), variable.type.bytes(), shift, symbol, addend});
}

void parse_initialiser(Scanner& scanner, Variable& variable) {
  const Scanner::Nesting nesting(scanner);
  if (scanner.take("{")) {
    while (!scanner.take("}")) {
      parse_initialiser(scanner, variable);
      scanner.take(",");
    }
    return;
  }
  u64 bits = 0;
  if (scanner.at_name()) {
    parse_address(scanner, variable, 0);
  } else {
    bits = bits_of(scanner.number(), variable.type);
    if (scanner.take("(")) {  // A mask picks one byte of an address.
      parse_address(scanner, variable, std::countr_zero(bits) % 64);
      scanner.expect(")");
    }
  }
  for (unsigned byte = 0; byte < variable.type.bytes(); ++byte)
    variable.initial.push_back(byte < sizeof bits ? bits >> 8 * byte : 0);
}

std::vector<Variable> parse_parameters(Scanner& scanner) {
  std::vector<Variable> parameters;
  if (!scanner.take("(")) return parameters;
  while (!scanner.take(")")) {
    parameters.push_back(parse_declarator(scanner, parse_declaration_head(scanner)));
    scanner.take(",");
  }
  return parameters;
}

Dim parse_dimensions(Scanner& scanner) {
  Dim sides{1, 1, 1};
  for (unsigned& side : sides) {
    side = scanner.integer();
    if (!scanner.take(",")) break;
  }
  return sides;
}

Function parse_function(Scanner& scanner) {
  Function function{.is_kernel = scanner.next() == ".entry"};
  function.results = parse_parameters(scanner);
  function.name = scanner.name();
  function.parameters = parse_parameters(scanner);
  while (scanner.peek() != "{" && !scanner.take(";")) {
    const std::string_view token = scanner.next();
    if (token == ".maxntid") function.most_threads = parse_dimensions(scanner);
    if (token == ".reqntid") function.required_threads = parse_dimensions(scanner);
    if (token == ".explicitcluster" || token == ".reqnctapercluster") function.needs_clusters = true;
    if (token == ".pragma") scanner.skip_past(";");
  }
  if (scanner.peek() == "{") {
    function.body_line = scanner.line();
    function.body = scanner.block();
  }
  return function;
}

void parse_item(Scanner& scanner, ModuleSyntax& module) {
  const bool is_extern = scanner.take(".extern");
  const bool is_private =
      !is_extern && !scanner.take(".visible") && !scanner.take(".weak") && !scanner.take(".common");
  if (scanner.peek() == ".entry" || scanner.peek() == ".func") {
    Function function = parse_function(scanner);
    if (is_private && !function.is_kernel) module.private_names.insert(function.name);
    Function& known = module.functions[function.name];
    if (known.body.empty()) known = std::move(function);
  } else if (scanner.take(".version") || scanner.take(".target") || scanner.take(",")) {
    scanner.next();
  } else if (scanner.take(".address_size")) {
    scanner.expect("64");
  } else if (scanner.take(".file")) {
    std::string& path = module.files[static_cast<int>(scanner.integer())];
    const std::string_view quoted = scanner.next();
    path = quoted.substr(1, quoted.size() - 2);
  } else if (scanner.take(".section")) {
    scanner.next();
    scanner.block();
  } else if (scanner.take(".pragma")) {
    scanner.skip_past(";");
  } else if (scanner.take(".alias")) {
    Function& alias = module.functions[scanner.name()];
    scanner.expect(",");
    alias = module.functions[scanner.name()];
    scanner.expect(";");
  } else {
    Variable head = parse_declaration_head(scanner);
    head.is_extern = is_extern;
    do {
      module.variables.push_back(parse_declarator(scanner, head));
      if (is_private) module.private_names.insert(module.variables.back().name);
    } while (scanner.take(","));
    scanner.expect(";");
  }
}

}  // namespace

std::optional<Space> space_named(std::string_view name) {
  if (name == "reg") return Space::reg;
  if (name == "global") return Space::global;
  if (name == "const") return Space::constant;
  if (name == "shared" || name == "shared::cta") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::param;
  return std::nullopt;
}

Variable parse_declaration_head(Scanner& scanner) {
  Variable head;
  std::size_t elements = 1;
  bool describes_pointee = false;
  while (scanner.at_directive()) {
    const std::string_view word = scanner.next().substr(1);
    if (word == "align") {
      const s64 align = scanner.integer();
      if (!std::has_single_bit<u64>(align) || align > 1 << 16) scanner.fail("a power of two");
      if (!describes_pointee) head.align = align;
    } else if (word == "attribute") {
      scanner.expect("(");
      head.is_managed = scanner.peek() == ".managed";
      scanner.skip_past(")");
    } else if (word == "v2" || word == "v4") {
      elements = word[1] - '0';
    } else if (word == "ptr") {
      describes_pointee = true;
    } else if (const std::optional<Space> space = space_named(word)) {
      if (!describes_pointee) head.space = *space;
    } else if (const std::optional<Scalar> type = scalar_named(word)) {
      head.type = *type;
    } else {
      scanner.fail(fmt::format("a declaration, not .{}", word));
    }
  }
  if (head.space == Space::generic) scanner.fail("a declaration");
  head.size = head.type.bytes() * elements;
  if (head.align == 0) head.align = head.size;
  return head;
}

Variable parse_declarator(Scanner& scanner, Variable head) {
  head.name = scanner.name();
  while (scanner.take("[")) {
    const u64 count = scanner.peek() == "]" ? 0 : scanner.integer();
    if (head.size != 0 && count > largest_variable / head.size) scanner.fail("a smaller array");
    head.size *= count;
    scanner.expect("]");
  }
  if (scanner.take("=")) parse_initialiser(scanner, head);
  head.size = std::max(head.size, head.initial.size());
  return head;
}

void reject(const SyntaxError& error) {
  unsupported(fmt::format("line {} of the PTX, where it expects {}", error.line, error.expected));
}

ModuleSyntax parse_module(std::string_view text) try {
  ModuleSyntax module;
  for (Scanner scanner(text, 1); !scanner.peek().empty();) parse_item(scanner, module);
  return module;
} catch (const SyntaxError& error) {
  reject(error);
}

}  // namespace pixelproof::sim
