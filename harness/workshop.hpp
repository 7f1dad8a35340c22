#pragma once

#include <filesystem>
#include <random>

#include <fmt/format.h>

#include "io/files.hpp"

namespace pixelproof {

inline std::string from_environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

inline std::filesystem::path cache_folder() {
  return std::filesystem::absolute(
             from_environment("XDG_CACHE_HOME", from_environment("HOME", ".") + "/.cache")) /
         "pixelproof";
}

/// A temporary folder beside the cached builds, so that a finished one can be renamed into place. Its name is
/// random, since containers that share a cache often have the same process numbers.
struct Workshop {
  Workshop() {
    about_file(cache, [&] { return std::filesystem::create_directories(folder); });
    remove_abandoned();
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  const std::filesystem::path cache = cache_folder();
  const std::filesystem::path folder =
      cache / fmt::format("building-{:x}-{:x}", std::random_device()(), std::random_device()());

 private:
  /// What killed runs left behind.
  void remove_abandoned() const {
    const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::days(7);
    std::error_code failure;
    for (const auto& each : std::filesystem::directory_iterator(cache, failure)) {
      if (each.path().filename().string().starts_with("building-") &&
          each.last_write_time(failure) < long_ago && !failure)
        std::filesystem::remove_all(each, failure);
    }
  }
};

}  // namespace pixelproof
