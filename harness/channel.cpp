#include "harness/channel.hpp"

#include <sys/socket.h>

#include "io/json.hpp"

namespace pixelproof {
namespace {

/// Repeats a `send` or `recv` until all the bytes have moved.
template <class Transfer>
bool transfer_all(void* bytes, std::size_t count, Transfer transfer) {
  for (std::size_t done = 0; done < count;) {
    errno = 0;
    const ssize_t moved = transfer(static_cast<char*>(bytes) + done, count - done);
    if (moved <= 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

}  // namespace

bool Channel::send(const Json& message) const {
  std::string bytes;
  if (as_text) {
    bytes = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  } else {
    Json::to_cbor(message, bytes);
  }
  std::uint64_t length = bytes.size();
  const auto put = [&](const char* from, std::size_t count) {
    return ::send(socket, from, count, MSG_NOSIGNAL);
  };
  return transfer_all(&length, sizeof length, put) && transfer_all(bytes.data(), length, put);
}

std::optional<Json> Channel::receive() const {
  const auto get = [&](char* to, std::size_t count) { return recv(socket, to, count, 0); };
  std::uint64_t length = 0;
  if (!transfer_all(&length, sizeof length, get)) return std::nullopt;
  std::string bytes(length, '\0');
  if (!transfer_all(bytes.data(), length, get)) return std::nullopt;
  return as_text ? Json::parse(bytes) : Json::from_cbor(bytes);
}

}  // namespace pixelproof
