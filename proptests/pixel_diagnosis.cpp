// Tries suspects alone, in pairs and in threes; and says where the errors lie when none fits.
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "proptests/pixel_operator.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

using std::int64_t;

bool pixel_differs(const Image& right, const Image& got, int64_t pixel) {
  return !std::equal(right.address(pixel * right.channels), right.address((pixel + 1) * right.channels),
                     got.address(pixel * right.channels));
}

class Inquiry {
 public:
  Inquiry(const PixelOperator& op, const Job& job, const Image& right, const Image& got)
      : op_(op), job_(job), got_(got), suspects_(suspects_for(op, job)) {
    // Nearly every model fails on one of a few pixels, which cost little: wrong ones, and the corners.
    std::vector<int64_t> wrong;
    for (int64_t pixel = 0; pixel < got.pixels(); ++pixel) {
      if (pixel_differs(right, got, pixel)) wrong.push_back(pixel);
    }
    constexpr std::size_t probes = 12;
    std::vector<int64_t> pixels;
    for (std::size_t index = 0; index < wrong.size(); index += wrong.size() / probes + 1)
      pixels.push_back(wrong[index]);
    pixels.insert(pixels.end(), {0, got.width - 1, got.pixels() - got.width, got.pixels() - 1});
    for (const int64_t pixel : pixels) regions_.push_back({pixel % got.width, pixel / got.width, 1, 1});
    const int64_t band = (1 << 16) / got.width + 1;
    for (int64_t y = 0; y < got.height; y += band)
      regions_.push_back({0, y, got.width, std::min(band, got.height - y)});
  }

  std::vector<std::vector<Cause>> run() {
    for (std::size_t size = 1; size <= 3 && fits_.empty(); ++size) extend({job_.flags}, {}, 0, size);
    return fits_;
  }

 private:
  void extend(const Model& model, const std::vector<Cause>& causes, std::size_t first, std::size_t size) {
    constexpr std::size_t most_fits = 8;
    if (causes.size() == size) {
      if (fits_.size() < most_fits && reproduces(model)) fits_.push_back(causes);
      return;
    }
    for (std::size_t next = first; next < suspects_.size(); ++next) {
      if (std::ranges::count(causes, suspects_[next].cause.name, &Cause::name) != 0) continue;
      Model changed = model;
      suspects_[next].apply(changed);
      std::vector<Cause> more = causes;
      more.push_back(suspects_[next].cause);
      extend(changed, more, next + 1, size);
    }
  }

  bool reproduces(const Model& model) {
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      if (modelled(op_, job_, model, regions_[index], values_of(model, index)) !=
          got_.cropped(regions_[index]))
        return false;
    }
    return true;
  }

  /// Many models share their exact values, so those of single pixels are kept.
  std::vector<reference::Exact> values_of(const Model& model, std::size_t index) {
    const Region& region = regions_[index];
    const Job job{job_.inputs, model.flags};
    const auto compute = [&] {
      return model.arithmetic != nullptr ? model.arithmetic(job, region) : op_.exact(job, region);
    };
    if (region.width * region.height > 1) return compute();
    Flags relevant = model.flags;
    if (model.arithmetic == nullptr) relevant.erase("rounding");
    const auto key = std::tuple(index, reinterpret_cast<std::uintptr_t>(model.arithmetic), relevant);
    if (!kept_.contains(key)) kept_.emplace(key, compute());
    return kept_.at(key);
  }

  const PixelOperator& op_;
  const Job& job_;
  const Image& got_;
  std::vector<Suspect> suspects_;
  std::vector<Region> regions_;
  std::map<std::tuple<std::size_t, std::uintptr_t, Flags>, std::vector<reference::Exact>> kept_;
  std::vector<std::vector<Cause>> fits_;
};

/// The share of wrong samples in each class that `class_of(x, y, channel)` gives.
template <class ClassOf>
std::string shares_by(const Image& right, const Image& got, int classes, ClassOf class_of) {
  std::vector<std::pair<double, double>> counts(classes);
  for (int64_t sample = 0; sample < got.samples(); ++sample) {
    const int64_t pixel = sample / got.channels;
    auto& [wrong, all] = counts[class_of(pixel % got.width, pixel / got.width, sample % got.channels)];
    wrong += std::equal(right.address(sample), right.address(sample + 1), got.address(sample)) ? 0 : 1;
    ++all;
  }
  std::string text;
  for (const auto& [wrong, all] : counts)
    text += all == 0 ? " -" : fmt::format(" {:.3g}%", 100 * wrong / all);
  return text;
}

std::string consistency(const Job& job, const Window& window, const Image& got) {
  constexpr int64_t most_taps = 1 << 24;
  std::unordered_map<std::uint64_t, int64_t> first_with;
  int64_t taps = 0;
  bool any_equal = false;
  for (int64_t pixel = 0; pixel < got.pixels() && taps < most_taps; ++pixel) {
    const int64_t x = pixel % got.width;
    const int64_t y = pixel / got.width;
    if (in_frame(job.inputs[0], window, x, y)) continue;
    std::uint64_t hash = 0;
    for (const Image& input : job.inputs)
      hash = fold_bytes(
          hash, input.cropped({x - window.anchor_x, y - window.anchor_y, window.width, window.height}).bytes);
    taps += window.width * window.height;
    const int64_t twin = first_with.try_emplace(hash, pixel).first->second;
    any_equal = any_equal || twin != pixel;
    if (got.cropped({x, y, 1, 1}) != got.cropped({twin % got.width, twin / got.width, 1, 1})) {
      return fmt::format("equal inputs gave different outputs, at ({}, {}) and ({}, {})", twin % got.width,
                         twin / got.width, x, y);
    }
  }
  return any_equal ? "equal inputs gave equal outputs" : "no two pixels had equal inputs";
}

}  // namespace

Diagnosis PixelOperator::diagnose(const Job& job, const Answer& right, const Answer& got) const {
  Diagnosis diagnosis{Inquiry(*this, job, right.image, got.image).run()};
  if (!diagnosis.fits.empty()) return diagnosis;
  const Window window = footprint(job);
  const auto shares = [&](int classes, auto class_of) {
    return shares_by(right.image, got.image, classes, class_of);
  };
  const int vector_pixels =
      std::max(16 / size_of(got.image.type) / (got.image.channels == 3 ? 4 : got.image.channels), 2);
  diagnosis.structure = {
      "wrong by channel:" +
          shares(got.image.channels, [](int64_t, int64_t, int64_t channel) { return channel; }),
      fmt::format("wrong by x modulo {}:", vector_pixels) +
          shares(vector_pixels, [&](int64_t x, int64_t, int64_t) { return x % vector_pixels; }),
      "wrong in the interior, and in the frame:" +
          shares(2, [&](int64_t x, int64_t y,
                        int64_t) { return in_frame(job.inputs[0], window, x, y) ? 1 : 0; }),
      consistency(job, window, got.image)};
  return diagnosis;
}

}  // namespace pixelproof
