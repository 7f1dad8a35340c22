#pragma once

#include <optional>

#include <nlohmann/json_fwd.hpp>

namespace pixelproof {

/// Messages over a socket that it does not own. Each is its length in eight bytes, then its contents.
struct Channel {
  int socket = -1;
  bool as_text = false;  ///< JSON, which Python reads unaided, in place of the faster CBOR.

  /// Nothing, when the other end has gone or the socket's time limit has passed.
  [[nodiscard]] std::optional<nlohmann::json> receive() const;
  [[nodiscard]] bool send(const nlohmann::json& message) const;
};

}  // namespace pixelproof
