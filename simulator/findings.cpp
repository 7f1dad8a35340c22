#include "runtime/findings.hpp"

#include <driver_types.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pixelproof::sim {

std::string describe(const Actor& actor) {
  if (actor.places.empty()) return actor.kernel;
  const auto text = [](const Place& place) {
    return fmt::format("{}:{}", place.file.substr(place.file.rfind('/') + 1), place.line);
  };
  if (actor.is_host) return actor.kernel + " at " + text(actor.places.front());
  return fmt::format("thread ({}) of block ({}) in {} at {}{}", fmt::join(actor.thread, ", "),
                     fmt::join(actor.block, ", "), actor.kernel, text(actor.places.front()),
                     actor.places.size() > 1 ? " (from " + text(actor.places.back()) + ")" : "");
}

void unsupported(const std::string& what, std::vector<Actor> actors) {
  const std::string where = actors.empty() ? "" : ", which " + describe(actors.front()) + " reaches";
  throw Fault{
      cudaErrorNoKernelImageForDevice,
      {Finding::Kind::unsupported, "the simulator does not support " + what + where, std::move(actors)}};
}

}  // namespace pixelproof::sim
