#include <fmt/format.h>

#include "cli/commands.hpp"
#include "io/files.hpp"
#include "runtime/module.hpp"

namespace pixelproof::cli {

int print_starter(const std::string& op) {
  const std::filesystem::path file =
      module_folder() / "../../share/pixelproof/starters" / (find_operator(op).name + ".cu");
  fmt::print("{}", about_file(file, [&] { return read_file(file); }));
  return status_well;
}

}  // namespace pixelproof::cli
