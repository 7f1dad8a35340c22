// The parts of a large case's answer that the reference works out.
#pragma once

#include "ops/case.hpp"

namespace pixelproof {

class Expected {
 public:
  /// Every sample of the first and last image, or of a volume.
  explicit Expected(const Case& test);
  /// Of an output that holds levels, only patches of those two images: their corners, and others at random,
  /// fewer as a sample has more `taps`.
  Expected(const Case& test, double taps);

  /// How the answers to the same case differ from it.
  [[nodiscard]] std::optional<std::string> fault_in(const Case& test, const std::vector<Answer>& got) const;

 private:
  struct Patch {
    std::size_t item;
    Region region;
    Image image;
  };

  void add_whole_images(const Case& test);
  void add_patches(const Case& test, std::size_t item, double taps);

  std::vector<Answer> volume_;
  std::map<std::size_t, Answer> whole_;
  std::vector<Patch> patches_;
};

}  // namespace pixelproof
