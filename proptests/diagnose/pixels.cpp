#include "proptests/diagnose/pixels.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "proptests/diagnose/inquiry.hpp"
#include "proptests/properties.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

using std::int64_t;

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
  std::vector<Fit>& fits = diagnosis.fits;
  // Numbers that were fitted can stand in for any flags, so they serve only when no flags do.
  const auto is_fitted = [](const Fit& fit) { return std::ranges::any_of(fit, &Cause::is_fitted); };
  const std::vector<Fit> as_asked = fits;
  std::erase_if(fits, is_fitted);
  for (const auto& [flags, output, closest] : best) {
    if (!fits.empty() && closest.mean_error > diagnosis.closest->mean_error) break;
    if (closest.causes.empty()) continue;
    const bool had_none = fits.empty();
    const Job changed{job.inputs, flags};
    for (const Fit& rest :
         closest.wrong == 0 ? std::vector<Fit>(1) : exact_fits(definition, changed, output, got))
      if (!is_fitted(rest)) std::ranges::copy(rest, std::back_inserter(fits.emplace_back(closest.causes)));
    if (had_none && !fits.empty()) diagnosis.closest = closest;
  }
  if (fits.empty() && diagnosis.closest->is_near) {
    diagnosis.near = {diagnosis.closest->causes, diagnosis.closest->share_mended, ""};
    return;
  }
  if (fits.empty()) fits = as_asked;
  if (fits.empty()) return;
  diagnosis.near.reset();
  const std::size_t fewest = std::ranges::min(fits, {}, &Fit::size).size();
  std::erase_if(fits, [&](const auto& fit) { return fit.size() > fewest; });
}

}  // namespace

Diagnosis diagnose_pixels(const PixelDefinition& definition, const Job& job, const Image& right,
                          const Image& got) {
  Diagnosis diagnosis = inquire(definition, job, right, got);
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
