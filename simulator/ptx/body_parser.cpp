// A function's statements, with their names resolved and their source lines attached.
#include "simulator/ptx/parser.hpp"

namespace pixelproof::sim {
namespace {

class BodyParser {
 public:
  explicit BodyParser(const Function& function) : scanner_(function.body, function.body_line) {
    for (const auto* list : {&function.results, &function.parameters}) {
      for (const Variable& variable : *list) declare(variable);
    }
  }

  Body parse() {
    while (!scanner_.peek().empty()) parse_item();
    // Only now, since a branch may come before its label.
    for (std::size_t index = 0; index < body_.statements.size(); ++index) {
      Statement& statement = body_.statements[index];
      if (statement.guard) resolve(*statement.guard, statement_scopes_[index]);
      for (Operand& operand : statement.operands) resolve(operand, statement_scopes_[index]);
    }
    for (const auto& [symbol, scope] : branch_tables_) {
      std::vector<Operand> targets = body_.symbols[symbol].branch_targets;
      for (Operand& target : targets) resolve(target, scope);
      body_.symbols[symbol].branch_targets = targets;
    }
    return std::move(body_);
  }

 private:
  struct Scope {
    int parent;
    std::unordered_map<std::string_view, int> names{};
    /// `%r<9>` declares %r0 to %r8. Each gets a symbol when it is first used.
    std::unordered_map<std::string_view, Variable> numbered{};
  };

  int declare(Variable variable, int scope) {
    const int symbol = scopes_[scope].names[variable.name] = static_cast<int>(body_.symbols.size());
    body_.symbols.push_back(std::move(variable));
    return symbol;
  }
  int declare(Variable variable) { return declare(std::move(variable), scope_); }

  void resolve(Operand& operand, int scope) {
    for (Operand& part : operand.parts) resolve(part, scope);
    if (operand.kind != Operand::name) return;
    const std::string_view stem = operand.text.substr(0, operand.text.find_last_not_of("0123456789") + 1);
    for (; scope >= 0 && operand.symbol < 0; scope = scopes_[scope].parent) {
      const Scope& here = scopes_[scope];
      if (const auto named = here.names.find(operand.text); named != here.names.end()) {
        operand.symbol = named->second;
      } else if (const auto run = here.numbered.find(stem);
                 run != here.numbered.end() && stem != operand.text) {
        Variable variable = run->second;
        variable.name = operand.text;
        operand.symbol = declare(variable, scope);
      }
    }
  }

  void parse_item() {
    if (scanner_.take("{")) {
      scopes_.push_back({scope_});
      scope_ = static_cast<int>(scopes_.size()) - 1;
    } else if (scanner_.take("}")) {
      scope_ = std::max(scopes_[scope_].parent, 0);
    } else if (scanner_.take(".loc")) {
      parse_location();
    } else if (scanner_.take(".pragma")) {
      scanner_.skip_past(";");
    } else if (scanner_.at_directive()) {
      parse_declarations();
    } else if (!scanner_.take(";")) {
      parse_label_or_statement();
    }
  }

  void parse_declarations() {
    const Variable head = parse_declaration_head(scanner_);
    do {
      Variable variable = parse_declarator(scanner_, head);
      if (scanner_.take("<")) {
        scanner_.skip_past(">");
        scopes_[scope_].numbered[variable.name] = variable;
      } else {
        declare(std::move(variable));
      }
    } while (scanner_.take(","));
    scanner_.expect(";");
  }

  std::array<s64, 3> parse_position() { return {scanner_.integer(), scanner_.integer(), scanner_.integer()}; }

  void parse_location() {
    const std::array<s64, 3> position = parse_position();
    int inlined_at = -1;
    if (scanner_.take(",")) {
      scanner_.skip_past("inlined_at");
      const auto caller = latest_at_.find(parse_position());
      if (caller != latest_at_.end()) inlined_at = caller->second;
    }
    latest_at_[position] = static_cast<int>(body_.locations.size());
    is_merged_ = position[1] == 0;
    if (!is_merged_) location_ = static_cast<int>(body_.locations.size());
    body_.locations.push_back({static_cast<int>(position[0]), static_cast<int>(position[1]), inlined_at});
  }

  void parse_label(std::string_view name) {
    Variable label{.name = name, .space = Space::label, .size = body_.statements.size()};
    if (scanner_.take(".callprototype") || scanner_.take(".calltargets")) scanner_.skip_past(";");
    if (scanner_.take(".branchtargets")) {
      label.branch_targets = parse_list(";", false);
      branch_tables_.emplace_back(body_.symbols.size(), scope_);
    }
    declare(std::move(label));
  }

  void parse_label_or_statement() {
    Statement statement{.ptx_line = scanner_.line(), .location = location_, .is_merged = is_merged_};
    if (scanner_.take("@")) statement.guard = parse_operand(false);
    statement.text = statement.opcode = scanner_.name();
    if (scanner_.take(":")) return parse_label(statement.opcode);
    while (scanner_.at_directive()) {
      const std::string_view modifier = scanner_.next();
      statement.modifiers.push_back(modifier.substr(1));
      statement.text = {statement.opcode.begin(), modifier.end()};
    }
    try {
      statement.operands = parse_list(";", statement.opcode == "call");
    } catch (const SyntaxError&) {
      statement.is_readable = false;
      scanner_.skip_past(";");
    }
    body_.statements.push_back(std::move(statement));
    statement_scopes_.push_back(scope_);
  }

  std::vector<Operand> parse_list(std::string_view closer, bool is_call) {
    std::vector<Operand> operands;
    while (!scanner_.take(closer)) {
      if (!operands.empty()) scanner_.expect(",");
      Operand operand = parse_operand(is_call);
      if (scanner_.take("|"))
        operand = {.kind = Operand::list, .text = "|", .parts = {operand, parse_operand(false)}};
      operands.push_back(std::move(operand));
    }
    return operands;
  }

  Operand parse_operand(bool is_call) {
    const Scanner::Nesting nesting(scanner_);
    if (scanner_.take("{")) return {.kind = Operand::list, .parts = parse_list("}", false)};
    if (scanner_.take("[")) return {.kind = Operand::address, .parts = parse_list("]", false)};
    if (is_call && scanner_.take("(")) return {.kind = Operand::list, .parts = parse_list(")", false)};
    const bool negated = scanner_.take("!");
    if (!negated && (!scanner_.at_name() || scanner_.peek() == "WARP_SZ")) return scanner_.number();
    Operand operand{.negated = negated, .text = scanner_.name()};
    if (scanner_.at_directive()) operand.suffix = scanner_.next().substr(1);
    if (scanner_.peek() == "+" || scanner_.peek() == "-") operand.value = scanner_.integer();
    return operand;
  }

  Scanner scanner_;
  Body body_;
  std::vector<Scope> scopes_{{-1}};
  std::vector<int> statement_scopes_;
  std::vector<std::pair<std::size_t, int>> branch_tables_;
  std::map<std::array<s64, 3>, int> latest_at_;
  int scope_ = 0, location_ = -1;
  bool is_merged_ = false;
};

}  // namespace

Body parse_body(const Function& function) try {
  return BodyParser(function).parse();
} catch (const SyntaxError& error) {
  reject(error);
}

}  // namespace pixelproof::sim
