#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "runtime/parallel.hpp"

namespace pixelproof::cli {

void show_progress(const std::function<Progress()>& look, const std::function<void()>& work) {
  if (isatty(STDERR_FILENO) == 0) return work();
  constexpr int width = 40;
  std::future<void> running = std::async(std::launch::async, work);
  while (running.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
    const auto [share, label] = look();
    const std::string filled(static_cast<std::size_t>(std::min(share, 1.0) * width), '#');
    fmt::print(stderr, "\r[{:{}}] {:3.0f}% {}\033[K", filled, width, 100 * share, label);
  }
  fmt::print(stderr, "\r\033[K");
  running.get();
}

void run_side_by_side(std::size_t jobs, std::size_t lanes,
                      const std::function<void(std::size_t, std::atomic<double>&)>& work) {
  std::vector<std::atomic<double>> shares(jobs);
  const auto look = [&] {
    Progress progress{0};
    for (const std::atomic<double>& share : shares) progress.share += share / static_cast<double>(jobs);
    return progress;
  };
  show_progress(look, [&] {
    for_each_on_threads(jobs, lanes, [&](std::size_t job) {
      work(job, shares[job]);
      shares[job] = 1;
    });
  });
}

}  // namespace pixelproof::cli
