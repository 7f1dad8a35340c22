// Where an instruction stands in the source, and how it touches memory.
#pragma once

#include <map>
#include <string_view>

#include "runtime/findings.hpp"
#include "simulator/lanes.hpp"

namespace pixelproof::sim {

class HostCall;

/// Of the toolkit or the system, and so not the user's.
bool is_library_header(std::string_view file);

struct SourceLine {
  std::string_view file;
  int line;
  const SourceLine* inlined_at;
};

struct Site {
  enum Action : u8 { read, write, update };
  enum Strength : u8 {
    weak,
    volatile_data,  ///< Strong, but nothing shows that it signals: see docs/simulator.md.
    volatile_signal,
    strong,
  };

  std::string_view kernel;  ///< Or the runtime's call.
  std::string_view opcode{};
  const SourceLine* source = nullptr;
  const HostCall* caller = nullptr;
  Contested prize = Contested::nothing;
  Action action = read;
  Strength strength = weak;
  bool block_scope = false, acquires = false, releases = false;
  bool polls = false;  ///< What it reads is tested, so it may be waiting for another thread.
  bool is_merged = false;
  u32 bytes = 0;
  u32 id = 0;

  [[nodiscard]] Actor actor(Dim block = {}, Dim thread = {}) const;
  [[nodiscard]] const char* verb() const;
};

/// Gives it an id, which is never 0, and keeps it for the life of the process.
Site& keep(Site site);

[[gnu::visibility("hidden")]] extern std::vector<const Site*>* const kept_sites;
inline const Site& site_with_id(u32 id) { return *(*kept_sites)[id]; }

/// A hash of what threads found at each contested site, by its id.
using Contests = std::map<u32, u64>;
std::vector<Contest> listed(const Contests& contests);

}  // namespace pixelproof::sim
