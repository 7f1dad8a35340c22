// The outputs that `check` is to judge. Reading them needs no reference, so a mistake is refused at once.
#pragma once

#include "cli/file_reader.hpp"
#include "cli/shared.hpp"
#include "io/stats_table.hpp"
#include "proptests/judge/conventions.hpp"

namespace pixelproof::cli {

/// Either images or a table.
struct GotFile {
  std::string path;
  std::vector<Image> images{};  ///< One for each item, of its output's shape and type.
  std::optional<PartialStats> table{};
  bool rounded = false;  ///< The file has more bits than the images.
};

struct GotFiles {
  std::vector<GotFile> files;
  bool runs_agree = true;  ///< In what the files hold, before any rounding or renumbering.
};

GotFiles read_got_files(const Names& paths, const LoadedCase& loaded, const Conventions& conventions,
                        FileReader& reader);

}  // namespace pixelproof::cli
