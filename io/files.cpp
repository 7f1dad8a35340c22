#include "io/files.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <random>
#include <sstream>

#include <unistd.h>

namespace pixelproof {
namespace {

namespace fs = std::filesystem;

/// Puts off Ctrl-C and the like while it lives.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

void write_in_place(const fs::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) refuse("cannot write it: {}", std::strerror(errno));
}

}  // namespace

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

std::ifstream open_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse("cannot read it: {}", std::strerror(errno));
  if (fs::is_directory(path)) refuse("it is a folder, not a file");
  if (file.peek() == std::ifstream::traits_type::eof()) refuse("it is empty");
  return file;
}

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << open_file(path).rdbuf();
  return std::move(contents).str();
}

void require_writable(const fs::path& path) {
  about_file(path, [&] {
    if (fs::is_directory(path)) refuse("it is a folder, not a file");
    const fs::path guard = fs::exists(path) ? path : fs::absolute(path).parent_path() / "";
    if (access(guard.c_str(), W_OK) != 0) refuse("cannot write it: {}", std::strerror(errno));
  });
}

void write_file(const fs::path& path, std::string_view contents) {
  require_writable(path);
  about_file(path, [&] {
    // A pipe or a device, such as /dev/stdout, cannot be replaced.
    if (fs::exists(path) && !fs::is_regular_file(path)) return write_in_place(path, contents);
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    const fs::path draft =
        target.parent_path() / fmt::format(".pixelproof-{}-{:x}", gettid(), std::random_device()());
    const Uninterrupted uninterrupted;
    try {
      write_in_place(draft, contents);
      if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
      fs::rename(draft, target);
    } catch (const std::exception&) {
      fs::remove(draft);
      throw;
    }
  });
}

}  // namespace pixelproof
