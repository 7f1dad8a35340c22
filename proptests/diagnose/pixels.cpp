#include "proptests/diagnose/pixels.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>

#include <fmt/format.h>

#include "proptests/diagnose/suspects.hpp"
#include "proptests/properties.hpp"
#include "reference/tiles.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

using std::int64_t;

bool pixel_differs(const Image& right, const Image& got, int64_t pixel) {
  return !std::equal(right.address(pixel * right.channels), right.address((pixel + 1) * right.channels),
                     got.address(pixel * right.channels));
}

/// Compares models with one region of the output. Many share their values, so those are kept.
class Comparison {
 public:
  Comparison(const PixelDefinition& definition, const Job& job, const Image& got, const Region& region)
      : definition_(definition), job_(job), region_(region), got_(got.cropped(region)) {}

  /// A pixel of the output that the model does not reproduce.
  std::optional<Region> first_miss(const Model& model) {
    const Image image = modelled(definition_.op, job_, model, region_, values_of(model));
    const int64_t byte = std::ranges::mismatch(image.bytes, got_.bytes).in1 - image.bytes.begin();
    if (byte == image.byte_count()) return std::nullopt;
    const int64_t pixel = byte / size_of(image.type) / image.channels;
    return Region{region_.x + pixel % region_.width, region_.y + pixel / region_.width, 1, 1};
  }

 private:
  const reference::Proxies& values_of(const Model& model) {
    Flags relevant = model.flags;
    if (model.arithmetic == nullptr) relevant.erase("rounding");
    reference::Proxies& values = kept_[{reinterpret_cast<std::uintptr_t>(model.arithmetic), relevant}];
    if (values.empty() && !model.blank) {
      const Job job{job_.inputs, model.flags};
      values = model.arithmetic != nullptr ? model.arithmetic(definition_, job, region_)
                                           : definition_.proxies(job, region_);
    }
    return values;
  }

  const PixelDefinition& definition_;
  const Job& job_;
  Region region_;
  Image got_;
  std::map<std::pair<std::uintptr_t, Flags>, reference::Proxies> kept_;
};

class Inquiry {
 public:
  Inquiry(const PixelDefinition& definition, const Job& job, const Image& right, const Image& got)
      : definition_(definition), job_(job), got_(got), suspects_(suspects_for(definition.op, job)) {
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
    for (const int64_t pixel : pixels)
      probes_.emplace_back(definition, job, got, Region{pixel % got.width, pixel / got.width, 1, 1});
  }

  std::vector<std::vector<Cause>> run() {
    constexpr std::size_t most_fits = 8;
    std::vector<std::vector<Cause>> fits;
    for (std::size_t size = 1; size <= 3 && fits.empty(); ++size) {
      candidates_.clear();
      extend({job_.flags}, {}, 0, size);
      try_on_every_tile();
      for (const Candidate& each : candidates_) {
        if (each.fits && fits.size() < most_fits) fits.push_back(each.causes);
      }
    }
    return fits;
  }

 private:
  struct Candidate {
    Model model;
    std::vector<Cause> causes;
    bool fits = true;
  };

  void extend(const Model& model, const std::vector<Cause>& causes, std::size_t first, std::size_t size) {
    if (causes.size() == size) {
      if (std::ranges::none_of(probes_,
                               [&](Comparison& probe) { return probe.first_miss(model).has_value(); }))
        candidates_.push_back({model, causes});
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

  /// A pixel that ends one candidate is likely to end the longer ones too, so it becomes a probe.
  void try_on_every_tile() {
    if (candidates_.empty()) return;
    std::mutex mutex;
    for_each_tile(got_, definition_.taps(job_), [&](const Region& tile) {
      Comparison comparison(definition_, job_, got_, tile);
      for (Candidate& candidate : candidates_) {
        if (const std::scoped_lock lock(mutex); !candidate.fits) continue;
        const std::optional<Region> miss = comparison.first_miss(candidate.model);
        const std::scoped_lock lock(mutex);
        if (miss && std::exchange(candidate.fits, false))
          probes_.emplace_back(definition_, job_, got_, *miss);
      }
    });
  }

  const PixelDefinition& definition_;
  const Job& job_;
  const Image& got_;
  std::vector<Suspect> suspects_;
  std::vector<Comparison> probes_;
  std::vector<Candidate> candidates_;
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
  constexpr int64_t most_taps = 1 << 22;
  std::unordered_map<std::uint64_t, int64_t> first_with;
  int64_t taps = 0;
  bool any_equal = false;
  int64_t pixel = 0;
  for (; pixel < got.pixels() && taps < most_taps; ++pixel) {
    const int64_t x = pixel % got.width;
    const int64_t y = pixel / got.width;
    if (in_frame(job.inputs[0], window, x, y)) continue;
    std::uint64_t hash = 0;
    for (const Image& input : job.inputs)
      hash = fold_bytes(
          hash, input.cropped({x - window.anchor_x, y - window.anchor_y, window.width, window.height}).bytes);
    taps += 8 + window.width * window.height;
    const int64_t twin = first_with.try_emplace(hash, pixel).first->second;
    any_equal = any_equal || twin != pixel;
    if (got.cropped({x, y, 1, 1}) != got.cropped({twin % got.width, twin / got.width, 1, 1})) {
      return fmt::format("equal inputs gave different outputs, at ({}, {}) and ({}, {})", twin % got.width,
                         twin / got.width, x, y);
    }
  }
  return (any_equal ? "equal inputs gave equal outputs" : "no two pixels had equal inputs") +
         (pixel < got.pixels() ? fmt::format(", among the first {} pixels", pixel) : "");
}

/// Other flags may be the whole cause, or leave an error that the suspects explain.
void try_settings(const Settings& settings, const PixelDefinition& definition, const Job& job,
                  const Image& right, const Image& got, Diagnosis& diagnosis) {
  const std::vector<Setting> best = closest_settings(settings, definition, job, right, got);
  diagnosis.closest = best.front().closest;
  std::vector<std::vector<Cause>>& fits = diagnosis.fits;
  for (const auto& [flags, output, closest] : best) {
    if (!fits.empty() && closest.mean_error > diagnosis.closest->mean_error) break;
    if (closest.causes.empty()) continue;
    const bool had_none = fits.empty();
    const Job changed{job.inputs, flags};
    for (const std::vector<Cause>& rest : closest.wrong == 0
                                              ? std::vector<std::vector<Cause>>(1)
                                              : Inquiry(definition, changed, output, got).run())
      std::ranges::copy(rest, std::back_inserter(fits.emplace_back(closest.causes)));
    if (had_none && !fits.empty()) diagnosis.closest = closest;
  }
  if (fits.empty()) return;
  const std::size_t fewest = std::ranges::min(fits, {}, &std::vector<Cause>::size).size();
  std::erase_if(fits, [&](const auto& fit) { return fit.size() > fewest; });
}

}  // namespace

Diagnosis diagnose_pixels(const PixelDefinition& definition, const Job& job, const Image& right,
                          const Image& got) {
  Diagnosis diagnosis{Inquiry(definition, job, right, got).run()};
  const Settings* settings = properties_of(definition.op.name).settings;
  if (settings != nullptr) try_settings(*settings, definition, job, right, got, diagnosis);
  if (!diagnosis.fits.empty()) return diagnosis;
  const Window window = definition.op.footprint(job.flags);
  const auto shares = [&](int classes, auto class_of) { return shares_by(right, got, classes, class_of); };
  const int vector_pixels = std::max(16 / size_of(got.type) / (got.channels == 3 ? 4 : got.channels), 2);
  diagnosis.structure = {
      "wrong by channel:" + shares(got.channels, [](int64_t, int64_t, int64_t channel) { return channel; }),
      fmt::format("wrong by x modulo {}:", vector_pixels) +
          shares(vector_pixels, [&](int64_t x, int64_t, int64_t) { return x % vector_pixels; })};
  if (settings != nullptr) return diagnosis;  // Its output has no frame of windows.
  diagnosis.structure.push_back("wrong in the interior, and in the frame:" +
                                shares(2, [&](int64_t x, int64_t y, int64_t) {
                                  return in_frame(job.inputs[0], window, x, y) ? 1 : 0;
                                }));
  if (got.width == job.inputs[0].width && got.height == job.inputs[0].height)
    diagnosis.structure.push_back(consistency(job, window, got));
  return diagnosis;
}

}  // namespace pixelproof
