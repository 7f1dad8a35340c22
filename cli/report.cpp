#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "runtime/module.hpp"

namespace pixelproof::cli {

int run_script(const Names& arguments) {
  const std::filesystem::path script = module_folder() / "../../share/pixelproof/report";
  // The Python that the build was given may not exist where an installed folder was copied to.
  const char* named = std::getenv("PIXELPROOF_PYTHON");
  const Names pythons = named != nullptr ? Names{named} : Names{PIXELPROOF_PYTHON, "python3"};
  for (const std::string& python : pythons) {
    std::vector<const char*> command{python.c_str(), "-B", script.c_str()};
    for (const std::string& argument : arguments) command.push_back(argument.c_str());
    command.push_back(nullptr);
    execvp(python.c_str(), const_cast<char* const*>(command.data()));
  }
  throw Error(ErrorKind::unavailable, fmt::format("could not start {}: {}; set PIXELPROOF_PYTHON",
                                                  pythons.back(), std::strerror(errno)));
}

}  // namespace pixelproof::cli
