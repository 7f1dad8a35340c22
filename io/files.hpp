#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "ops/refuse.hpp"

namespace pixelproof {

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// Refuses a folder, and an empty file. Use it inside `about_file`.
std::ifstream open_file(const std::filesystem::path& path);
std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step, so a failure or an interrupt leaves the old one as it was.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Refuses now a path that `write_file` would refuse after the work is done.
void require_writable(const std::filesystem::path& path);

/// Runs `action`, and turns whatever it throws about a file's contents into a refusal that names the file.
template <class Action>
auto about_file(const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    refuse("{}: it is too large for this machine's memory", path.string());
  } catch (const std::exception& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

}  // namespace pixelproof
