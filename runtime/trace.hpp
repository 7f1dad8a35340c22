// What the simulator saw while kernels ran.
#pragma once

#include <cstdint>

#include "runtime/findings.hpp"

namespace pixelproof {

struct Trace {
  std::vector<sim::Finding> findings;
  std::uint64_t thread_instructions = 0;
  std::uint64_t atomics_on_busiest_address = 0;
  std::vector<sim::Contest> contests{};
};

}  // namespace pixelproof
