// What the user should know about an input that was taken all the same.
#pragma once

#include <string_view>

namespace pixelproof {

/// One line on standard error. `subject` is a file or a flag.
void print_note(std::string_view subject, std::string_view text);

}  // namespace pixelproof
