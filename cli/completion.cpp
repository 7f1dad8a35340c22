#include "cli/completion.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "ops/refuse.hpp"

namespace pixelproof::cli {
namespace {

constexpr std::string_view bash_script = R"script(_pixelproof() {
  mapfile -t COMPREPLY < <(pixelproof internal-complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _pixelproof pixelproof
)script";

constexpr std::string_view zsh_script = R"script(_pixelproof() {
  local -a typed=("${(@)words[2,CURRENT]}")
  compset -P '[-]-*=' && typed[-1]=("${IPREFIX%=}" "$PREFIX")
  local -a found=(${(f)"$(pixelproof internal-complete "${(@)typed}")"})
  compadd -a found || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _pixelproof pixelproof
)script";

/// The values that a flag lists, if it does.
Names choices_of(const CLI::Option& flag, const Names& words) {
  const std::string type = flag.get_type_name();
  if (std::ranges::count(type, '|') != 0 && std::ranges::none_of(type, isupper)) {
    const std::vector<std::string_view> listed = split(type, '|');
    return {listed.begin(), listed.end()};
  }
  for (const Operator* op : operators()) {
    for (const Parameter* each : op->parameters) {
      if (std::ranges::count(words, op->name) != 0 && flag.check_lname(each->name)) return each->choices;
    }
  }
  return {};
}

Names candidates(const CLI::App& grammar, const Names& before, const std::string& last) {
  const CLI::App* command = &grammar;
  for (const std::string& word : before) {
    const auto named =
        command->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
    if (!named.empty()) command = named.front();
  }
  if (!before.empty() && before.back().starts_with('-')) {
    const CLI::Option* flag = command->get_option_no_throw(before.back());
    if (flag != nullptr && flag->get_items_expected_min() > 0) return choices_of(*flag, before);
  }
  Names found;
  if (last.starts_with('-')) {
    for (const CLI::Option* flag :
         command->get_options([](const CLI::Option* each) { return !each->get_group().empty(); })) {
      for (const std::string& name : flag->get_lnames()) found.push_back("--" + name);
    }
  } else if (command->get_option_no_throw("OP") != nullptr) {
    for (const Operator* op : operators()) found.push_back(op->name);
  } else {
    for (const CLI::App* each : command->get_subcommands({})) found.push_back(each->get_name());
  }
  return found;
}

}  // namespace

int print_completion_script(const std::string& shell) {
  if (shell != "bash" && shell != "zsh")
    refuse("there is completion for bash and zsh, but not for '{}'", shell);
  fmt::print("{}", shell == "bash" ? bash_script : zsh_script);
  return status_well;
}

int print_completions(const CLI::App& grammar, const Names& words) {
  const std::string last = words.empty() ? "" : words.back();
  Names before(words.begin(), words.end() - (words.empty() ? 0 : 1));
  std::erase(before, "=");  // Bash makes three words of --flag=value.
  const std::string start = last == "=" ? "" : last;
  for (const std::string& each : candidates(grammar, before, start)) {
    if (each.starts_with(start)) fmt::print("{}\n", each);
  }
  return status_well;
}

}  // namespace pixelproof::cli
