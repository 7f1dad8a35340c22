#include "proptests/diagnose/panel.hpp"

namespace pixelproof {

bool Panel::add(std::int64_t sample) {
  const Image& got = scene_.got;
  const SamplePlace place(got, sample);
  const std::int64_t left = place.x / side_ * side_;
  const std::int64_t top = place.y / side_ * side_;
  if (std::ranges::any_of(squares_,
                          [&](const Square& each) { return each.region.x == left && each.region.y == top; }))
    return false;
  Square square{{left, top, std::min<std::int64_t>(side_, got.width - left),
                 std::min<std::int64_t>(side_, got.height - top)},
                {}};
  std::size_t next = 0;
  for (std::int64_t y = top; y < top + square.region.height; ++y) {
    for (std::int64_t each = got.index(left, y, 0); each < got.index(left + square.region.width, y, 0);
         ++each, ++next) {
      if (scope_[each] != 0) square.judged.push_back({next, each, got.get(each)});
    }
  }
  if (square.judged.empty()) return false;
  squares_.push_back(std::move(square));
  return true;
}

bool Panel::add_some(const SampleList& samples, std::size_t count) {
  bool any = false;
  for (std::size_t index = 0; index < std::min(count, samples.size()); ++index) {
    // Steps of the golden ratio fall in no one column.
    const double share = std::fmod(0.6180339887 * static_cast<double>(index + 1), 1);
    any |= add(samples[samples.size() <= count
                           ? index
                           : static_cast<std::size_t>(share * static_cast<double>(samples.size()))]);
  }
  return any;
}

template <class Visit>
void Panel::compare(const Theory& theory, Visit visit) {
  constexpr std::size_t most_kept = 96;
  constexpr int taps_for_a_call = 100;
  const Theory key = scene_.computing(theory);
  if (kept_.size() >= most_kept && !kept_.contains(key)) kept_.clear();
  Computed& computed = kept_[key];
  if (!computed.values) computed.values = scene_.values_of(key);
  const Store store = scene_.store_of(theory);
  for (std::size_t index = 0; index < squares_.size(); ++index) {
    const Region& region = squares_[index].region;
    if (index == computed.by_square.size()) {
      computed.by_square.push_back(computed.values(region));
      scene_.work += taps_for_a_call + (region.width + scene_.window.width - 1) *
                                           (region.height + scene_.window.height - 1) * scene_.got.channels;
    }
    scene_.store(store, computed.by_square[index], region, stored_);
    for (const Judged& each : squares_[index].judged) {
      if (!visit(each, stored_[each.place])) return;
    }
  }
}

double Panel::cost(const Theory& theory, double limit) {
  double bits = 0;
  compare(theory, [&](const Judged& judged, double output) {
    if (output == judged.got) return true;
    const double distance = scene_.distance(output, judged.got);
    if (distance > 0) bits += distance == 1 ? 3 : 3 + 2 * std::log2(distance);
    return bits <= limit;
  });
  return bits;
}

std::vector<double> Panel::outputs(const Theory& theory) {
  std::vector<double> all;
  compare(theory, [&](const Judged& /*judged*/, double output) { return all.push_back(output), true; });
  return all;
}

std::vector<double> Panel::got() const {
  std::vector<double> all;
  for (const Square& square : squares_)
    std::ranges::transform(square.judged, std::back_inserter(all), &Judged::got);
  return all;
}

std::vector<double> Panel::inputs() const {
  const Image& input = scene_.job.inputs[0];
  const bool is_alike = input.width == scene_.got.width && input.samples() == scene_.got.samples();
  std::vector<double> all;
  for (const Square& square : squares_) {
    for (const Judged& each : square.judged) all.push_back(is_alike ? input.get(each.sample) : 0);
  }
  return all;
}

SampleList Panel::misses(const Theory& theory) {
  SampleList all;
  compare(theory, [&](const Judged& judged, double output) {
    if (!is_same(output, judged.got)) all.push_back(judged.sample);
    return true;
  });
  std::ranges::sort(all);
  return all;
}

}  // namespace pixelproof
