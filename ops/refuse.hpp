#pragma once

#include <utility>

#include <fmt/format.h>

#include <pixelproof/error.hpp>

namespace pixelproof {

/// Throws the error for bad usage or input.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(ErrorKind::invalid_argument, fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace pixelproof
