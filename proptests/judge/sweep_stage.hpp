#pragma once

#include <array>

#include "proptests/judge/input_spaces.hpp"
#include "runtime/device.hpp"

namespace pixelproof {

/// One stream, and the device memory in which it tries a space's calls one after another.
class SweepStage {
 public:
  SweepStage(const InputSpace& space, Backend backend) : space_(space), stream_(backend) {}

  /// The others work on this call until the next one is set. It must outlive them.
  void set(const SweepCall& call);
  [[nodiscard]] bool is_taken_by(const std::string& variant) const;
  /// Runs each variant, and describes its first wrong output; with nothing, if all were right.
  std::vector<std::string> failures_of(const std::vector<std::string>& variants);
  /// After a run, throws unless the rational reference agrees with the right answers at a seeded place.
  void audit(std::uint64_t seed) const;

 private:
  void run(const std::string& variant, bool dry_run) const;
  template <class Problem>
  void run_helper(const std::string& name, const Problem& problem) const;
  [[nodiscard]] Shape output_shape() const;
  /// What a run of outputs in one row depends on.
  [[nodiscard]] std::vector<Image> inputs_under(const Region& outputs) const;
  [[nodiscard]] std::string describe(std::int64_t sample, int got) const;

  const InputSpace& space_;
  const SweepCall* call_ = nullptr;
  OwnedStream stream_;
  std::array<Buffer, 3> inputs_;
  Buffer right_, got_, first_wrong_;
};

}  // namespace pixelproof
