#include "io/notes.hpp"

#include <fmt/format.h>

namespace pixelproof {

void print_note(std::string_view subject, std::string_view text) {
  fmt::print(stderr, "pixelproof: note: {}: {}\n", subject, text);
}

}  // namespace pixelproof
