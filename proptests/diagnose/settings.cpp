#include "proptests/diagnose/settings.hpp"

#include <cmath>
#include <map>

#include <fmt/format.h>

namespace pixelproof::settings_search {
namespace {

using std::int64_t;

bool differs(const Image& one, const Image& other, int64_t sample) {
  return !std::equal(one.address(sample), one.address(sample + 1), other.address(sample));
}

/// A NaN or an infinity on one side counts as a large error, but a finite one.
double error_at(const Image& right, const Image& got, int64_t sample) {
  if (!differs(right, got, sample)) return 0;
  const double error = std::fabs(right.get(sample) - got.get(sample));
  return std::isfinite(error) ? error : 0x1p130;
}

/// The corners, where edge rules show, and places spread over the wrong samples.
std::vector<Region> patches_of(const Image& right, const Image& got) {
  constexpr int64_t side = 4;
  constexpr std::size_t among_wrong = 16;
  std::vector<int64_t> wrong;
  for (int64_t sample = 0; sample < got.samples(); ++sample) {
    if (differs(right, got, sample)) wrong.push_back(sample / got.channels);
  }
  if (got.pixels() <= 64 * side * side) return {got.whole()};
  std::vector<int64_t> pixels{0, got.width - 1, got.pixels() - got.width, got.pixels() - 1};
  // Steps of the golden ratio fall in no one column.
  for (std::size_t index = 0; index < std::min(among_wrong, wrong.size()); ++index)
    pixels.push_back(wrong[static_cast<std::size_t>(std::fmod(0.6180339887 * static_cast<double>(index), 1) *
                                                    static_cast<double>(wrong.size()))]);
  const int64_t width = std::min(side, got.width);
  const int64_t height = std::min(side, got.height);
  std::vector<Region> patches(pixels.size());
  std::ranges::transform(pixels, patches.begin(), [&](int64_t pixel) {
    return Region{std::min(pixel % got.width, got.width - width),
                  std::min(pixel / got.width, got.height - height), width, height};
  });
  return patches;
}

std::string text_in(const Parameter& parameter, const Flags& flags) {
  if (!parameter.is_in(flags)) return parameter.fallback;
  if (parameter.kind == Parameter::Kind::real)
    return fmt::to_string(parse_float(flags.at(parameter.name), parameter.name));
  return parameter.kind == Parameter::Kind::toggle ? "yes" : flags.at(parameter.name);
}

class Search {
 public:
  Search(const Settings& settings, const PixelDefinition& definition, const Job& job, const Image& right,
         const Image& got)
      : settings_(settings),
        definition_(definition),
        job_(job),
        right_(right),
        got_(got),
        patches_(patches_of(right, got)) {}

  /// Those with the least error on the patches. A few misplaced samples can outweigh many that are right, and
  /// rounding can favour a neighbour; so also the one with the fewest wrong, the nearest library's, and the
  /// job's own.
  std::vector<Flags> finalists() {
    constexpr std::size_t most = 6;
    std::vector<Flags> tried{job_.flags};
    const auto rank = [&](const Flags& flags) {
      return std::pair(sampled(flags).error, causes_of(flags).size());
    };
    const auto is_new = [&](const Flags& flags) {
      return std::ranges::count(tried, shown(flags), [&](const Flags& each) { return shown(each); }) == 0;
    };
    for (std::optional<Flags> centre; centre != tried.front();) {
      centre = tried.front();
      for (const Flags& flags : settings_.around({job_.inputs, *centre})) {
        if (is_new(flags)) tried.insert(std::ranges::upper_bound(tried, rank(flags), {}, rank), flags);
      }
    }
    const double least = sampled(tried.front()).error;
    const Flags most_right = std::ranges::min(tried, {}, [&](const Flags& flags) {
      return std::pair(sampled(flags).wrong, causes_of(flags).size());
    });
    std::vector<Flags> others{job_.flags, most_right};
    if (const auto known = settings_.known(job_); !known.empty())
      others.push_back(flags_of(
          std::ranges::min(known, {}, [&](const Settings::Known& each) { return rank(flags_of(each)); })));
    std::erase_if(tried, [&](const Flags& flags) { return sampled(flags).error > least; });
    tried.resize(std::min(tried.size(), most));
    for (const Flags& flags : others) {
      if (is_new(flags)) tried.push_back(flags);
    }
    return tried;
  }

  Setting measured(const Flags& flags) {
    Setting setting{
        flags,
        flags == job_.flags ? right_ : definition_.answer({job_.inputs, flags}).image,
        {shown(flags), causes_of(flags), libraries_like(flags), 0, got_.samples(), 0, 0, 0, false}};
    Closest& closest = setting.closest;
    double were_wrong = 0;
    double largest = 0;
    double largest_before = 0;
    for (int64_t sample = 0; sample < got_.samples(); ++sample) {
      const double error = error_at(setting.output, got_, sample);
      const bool is_wrong = differs(setting.output, got_, sample);
      closest.wrong += is_wrong ? 1 : 0;
      closest.largest_error = std::max(closest.largest_error, error);
      closest.mean_error += error / static_cast<double>(got_.samples());
      largest_before = std::max(largest_before, error_at(right_, got_, sample));
      if (const double size = std::fabs(setting.output.get(sample)); std::isfinite(size))
        largest = std::max(largest, size);
      if (!differs(right_, got_, sample)) continue;
      ++were_wrong;
      closest.share_mended += is_wrong ? 0 : 1;
    }
    closest.share_mended /= std::max(were_wrong, 1.0);
    // Centres in f32 move a float by about 2^-11 of the image's range. Among few samples, chance comes as
    // near.
    const double slack = is_floating(got_.type) ? largest * 0x1p-9 : settings_.slack;
    constexpr int64_t fewest = 64;
    closest.is_near =
        got_.samples() >= fewest && closest.largest_error <= slack && largest_before > 2 * slack;
    return setting;
  }

 private:
  struct Sampled {
    std::vector<Image> patches;
    double error = 0;
    int64_t wrong = 0;
  };

  const Sampled& sampled(const Flags& flags) {
    const auto [found, is_new] = sampled_.try_emplace(shown(flags));
    for (std::size_t index = 0; is_new && index < patches_.size(); ++index) {
      const Image got = got_.cropped(patches_[index]);
      const Image& patch =
          found->second.patches.emplace_back(definition_.rounded({job_.inputs, flags}, patches_[index]));
      for (int64_t sample = 0; sample < got.samples(); ++sample) {
        found->second.error += std::pow(error_at(patch, got, sample), 2);
        found->second.wrong += differs(patch, got, sample) ? 1 : 0;
      }
    }
    return found->second;
  }

  [[nodiscard]] Flags shown(const Flags& flags) const {
    Flags few;
    for (const auto& [parameter, cause, when_dropped, unstated] : settings_.searched) {
      if (const std::string text = text_in(*parameter, flags); text != parameter->fallback)
        few[parameter->name] = parameter->kind == Parameter::Kind::toggle ? "" : text;
    }
    return few;
  }

  [[nodiscard]] std::vector<Cause> causes_of(const Flags& flags) const {
    std::vector<Cause> causes;
    for (const auto& [parameter, usual, when_dropped, unstated] : settings_.searched) {
      const std::string text = text_in(*parameter, flags);
      const std::string asked = text_in(*parameter, job_.flags);
      if (text == asked || (asked.empty() && text == unstated)) continue;
      causes.push_back({text.empty() ? when_dropped : usual,
                        text.empty()
                            ? "without --" + parameter->name
                            : "as with " + flags_text({{parameter->name, text == "yes" ? "" : text}})});
    }
    return causes;
  }

  [[nodiscard]] Flags flags_of(const Settings::Known& known) const {
    Flags flags = job_.flags;
    for (const Settings::Searched& each : settings_.searched) flags.erase(each.parameter->name);
    flags.insert(known.flags.begin(), known.flags.end());
    return flags;
  }

  Names libraries_like(const Flags& flags) {
    Names names;
    for (const Settings::Known& known : settings_.known(job_)) {
      if (sampled(flags_of(known)).patches == sampled(flags).patches) names.push_back(known.library);
    }
    return names;
  }

  const Settings& settings_;
  const PixelDefinition& definition_;
  const Job& job_;
  const Image& right_;
  const Image& got_;
  std::vector<Region> patches_;
  std::map<Flags, Sampled> sampled_;
};

}  // namespace
}  // namespace pixelproof::settings_search

std::vector<pixelproof::Setting> pixelproof::closest_settings(const Settings& settings,
                                                              const PixelDefinition& definition,
                                                              const Job& job, const Image& right,
                                                              const Image& got) {
  settings_search::Search search(settings, definition, job, right, got);
  std::vector<Setting> best;
  const auto rank = [](const Setting& each) {
    return std::pair(each.closest.mean_error, each.closest.causes.size());
  };
  for (const Flags& flags : search.finalists()) {
    Setting setting = search.measured(flags);
    const auto place = std::ranges::upper_bound(best, rank(setting), {}, rank);
    best.insert(place, std::move(setting));
  }
  return best;
}
