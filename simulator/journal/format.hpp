// What a simulated program tells `sanitize`: a line of JSON for each finding, and for each operation that
// moved data.
#pragma once

#include <cstdint>
#include <map>

#include <nlohmann/json.hpp>

#include "runtime/findings.hpp"

namespace pixelproof::sim {

/// The exit status of a run whose journal could not be written, as on a full disk.
constexpr int status_journal_failed = 113;

/// Data that the host can now see.
struct Arrival {
  std::string buffer;
  std::uint64_t offset, bytes, hash;
  bool is_flag;       ///< One word, of 0 or 1.
  std::string where;  ///< In words. Empty unless they were asked for, since they are slow to find.
};

/// Buffers have names that are the same in every run.
struct Record {
  std::uint64_t number;  ///< In the order that the host queued them.
  std::string kernel{};  ///< Empty for a copy.
  std::vector<std::string> reads{};
  std::map<std::string, std::uint64_t> writes{};  ///< With a hash of each, afterwards.
  std::vector<Contest> contests{};
  std::vector<Arrival> arrivals{};
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Actor, kernel, places, block, thread, is_host)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, message, actors, is_note)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contest, actor, prize, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Arrival, buffer, offset, bytes, hash, is_flag, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, number, kernel, reads, writes, contests, arrivals)

}  // namespace pixelproof::sim
