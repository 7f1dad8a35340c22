// What every operator's call takes and returns, whatever it computes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <pixelproof/runtime.hpp>

namespace pixelproof {

/// Bits of `Options::flag`, for what only the device can see.
constexpr std::uint32_t flag_bad_parameter = 1;
constexpr std::uint32_t flag_bad_label = 2;
constexpr std::uint32_t flag_table_full = 4;

struct Options {
  Stream stream{};
  /// `auto` is the fastest variant that is exact and repeatable for this input, and `plainest` the simplest.
  std::string_view variant = "auto";
  /// Device memory, aligned to 16 bytes. What does not fit comes from the stream-ordered pool.
  std::span<std::byte> scratch{};
  /// A word of device memory in which kernels set bits. The caller clears it.
  std::uint32_t* flag = nullptr;
  /// Checks the arguments and chooses the variant, but queues no work.
  bool dry_run = false;
};

struct CallInfo {
  std::string_view variant;   ///< The one that was chosen.
  std::size_t scratch_bytes;  ///< How large `Options::scratch` must be to keep this call off the pool.
};

}  // namespace pixelproof
