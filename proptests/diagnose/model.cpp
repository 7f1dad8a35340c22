#include "proptests/diagnose/model.hpp"

namespace pixelproof {

double wrapped(double whole, Type type) {
  if (whole >= lowest_of(type) && whole <= highest_of(type)) return whole;
  const double period = highest_of(type) - lowest_of(type) + 1;
  const double rest = std::fmod(whole, period);
  return rest > highest_of(type) ? rest - period : (rest < lowest_of(type) ? rest + period : rest);
}

bool in_frame(const Shape& shape, const Window& window, std::int64_t x, std::int64_t y) {
  const std::int64_t left = x - window.anchor_x;
  const std::int64_t top = y - window.anchor_y;
  return left < 0 || top < 0 || left + window.width > shape.width || top + window.height > shape.height;
}

Values defined_values(const PixelDefinition& definition, const Job& job, const Model& model) {
  return [&definition, changed = Job{job.inputs, model.flags}, own = model.arithmetic](const Region& region) {
    return own != nullptr ? own(definition, changed, region) : definition.proxies(changed, region);
  };
}

void store_samples(const Store& store, const reference::Proxies& values, const Region& region,
                   const Shape& output, const Image& input, const Window& window,
                   std::vector<double>& samples) {
  const Type type = output.type;
  const double lowest = lowest_of(type);
  const double highest = highest_of(type);
  const bool is_whole = !is_floating(type);
  const bool is_scaled = store.times != store.over || store.added != 0;
  const auto stored = [&](double value) {
    if (is_scaled) value = value * store.times / store.over + store.added;
    if (store.drops_sign) value = std::fabs(value);
    if (is_whole) value = to_whole(value + store.bias, store.rule);
    if (store.before_clamp != nullptr) value = store.before_clamp(value, type);
    if (!is_whole) return reference::round_once(value, type, {});
    return std::isnan(value) ? 0 : std::clamp(value, lowest, highest);
  };
  samples.resize(values.size());
  std::size_t first = 0;
  for (std::int64_t y = region.y; y < region.y + region.height; ++y) {
    for (std::int64_t x = region.x; x < region.x + region.width; ++x, first += output.channels) {
      using Fill = Store::Fill;
      const Fill fill =
          store.frame != Fill::computed && in_frame(output, window, x, y) ? store.frame : store.everywhere;
      for (int channel = 0; channel < output.channels; ++channel) {
        double& sample = samples[first + channel];
        if (fill == Fill::computed) sample = stored(values[first + store.channels[channel]]);
        if (fill == Fill::input) sample = input.get(input.index(x, y, channel));
        if (fill == Fill::highest) sample = is_whole ? highest : 1;
        if (fill == Fill::zero) sample = 0;
      }
    }
  }
}

}  // namespace pixelproof
