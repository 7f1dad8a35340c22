// What is timed. Each operator registers its workloads in a file under bench/workloads/.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ops/case.hpp"

namespace pixelproof {

/// Each suite includes the one before it.
enum class Suite { quick, headline, full };

constexpr auto names_of(Suite /*tag*/) { return words("quick", "headline", "full"); }

/// A workload's point on a curve of the report.
struct Sweep {
  std::string curve{}, axis{};
  double at = 0;
};

/// What a drawn workload needs, beyond one pass over its images.
struct Demands {
  double taps = 0;       ///< The multiply-adds that an output sample needs, if they grow with a window.
  double rows_read = 1;  ///< The share of the input's rows that some output depends on.
  /// Mends its case once only this share of an image's rows is left.
  void (*keep_rows)(Case&, double share) = nullptr;
};

/// What the sweep knows of a workload that it drew.
struct Drawn {
  std::string content;
  std::string again;  ///< The command that times it alone.
  Demands demands;
};

struct Workload {
  std::string name;
  std::string op;
  Suite suite;
  std::function<Case()> make;
  Sweep sweep{};
  /// Flags that a peer gets instead, when it does not take the workload as it is.
  Flags for_peers{};
  /// Variants that would take minutes on it. They are shown as not run, unless they are named.
  std::vector<std::string> too_slow{};
  /// The variant that the others are checked against.
  std::string baseline = "plainest";
  /// Mends its case once the images have been given another size.
  void (*refit)(Case&) = nullptr;
  std::optional<Drawn> drawn{};  ///< A drawn workload is one of many, so it is checked and timed briefly.
};

/// Call it from the initialiser of a variable at namespace scope.
bool register_workloads(const std::vector<Workload>& workloads);
std::vector<Workload> workloads_of(const std::string& op, Suite suite);

/// Images of uniform random bytes; for a float, a random byte / 255.
Image random_image(const Shape& shape, std::uint64_t seed);

using ImageMaker = std::function<Image(const Shape&, std::uint64_t seed)>;

/// A workload of an operator whose inputs are random images. The defaults are the headline's.
struct RandomWorkload {
  std::string op;
  Flags flags{};
  Type type = Type::u8;
  std::vector<int> channels{1};  ///< Of each input.
  std::int64_t width = 3840, height = 2160;
  int images = 16;
  Placement placement{};
  Flags for_peers{};
  ImageMaker image_of = random_image;

  [[nodiscard]] Workload named(std::string name, Suite suite, Sweep sweep = {}) const;
  /// A copy with these flags set too.
  [[nodiscard]] RandomWorkload with(const Flags& changes) const;
  /// A copy with other images.
  [[nodiscard]] RandomWorkload showing(ImageMaker maker) const;
  /// For the full suite: a sweep of sizes, one video frame, and the placements that could be a cliff.
  [[nodiscard]] std::vector<Workload> neighbours(const std::string& name) const;
};

}  // namespace pixelproof
