#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace pixelproof {

/// Calls `work(index)` for each index below `count`, and rethrows what it throws. The caller's thread is one
/// of the `threads`.
template <class Work>
void for_each_on_threads(std::size_t count, std::size_t threads, Work work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(count, threads))
    others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

/// On every core, unless the images are so small that starting threads would cost more than it saves.
template <class Work>
void for_each_in_parallel(std::size_t count, std::int64_t image_bytes, Work work) {
  constexpr std::int64_t large_bytes = 1 << 20;
  for_each_on_threads(count, image_bytes < large_bytes ? 1 : std::thread::hardware_concurrency(), work);
}

}  // namespace pixelproof
