#include "reference/pixel_definition.hpp"

#include "ops/shared_parameters.hpp"
#include "reference/tiles.hpp"

namespace pixelproof {

using reference::Exact;

reference::Proxies settled(const reference::Balls& balls, const Shape& output, const Region& region,
                           const std::function<std::vector<Exact>(const Region&)>& exact) {
  reference::Proxies proxies(region.width * region.height * output.channels);
  Samples doubtful;
  for (std::int64_t sample = 0; sample < std::ssize(proxies); ++sample) {
    const std::optional<double> sure = balls.empty() ? std::nullopt : proxy_of(balls[sample], output.type);
    proxies[sample] = sure.value_or(0);
    if (!sure) doubtful.push_back(sample);
  }
  for_each_part(region, output.channels, doubtful, 16,
                [&](const Region& part, std::span<const std::int64_t> samples, std::int64_t shift) {
                  const std::vector<Exact> channels = exact(part);
                  for (const std::int64_t sample : samples) {
                    const SamplePlace place({output.type, part.width, part.height, output.channels},
                                            sample - shift);
                    proxies[sample] = proxy_of(channels[place.channel], place.y, place.x, output.type);
                  }
                  return true;
                });
  return proxies;
}

std::vector<Exact> PixelDefinition::error_bound(const Job& job, const Region& region) const {
  return {static_cast<std::size_t>(op.output_shape(job).channels), Exact(region.height, region.width)};
}

std::int64_t PixelDefinition::taps(const Job& job) const {
  const Window window = op.footprint(job.flags);
  return window.width * window.height;
}

reference::Proxies PixelDefinition::proxies(const Job& job, const Region& region) const {
  return settled(balls(job, region), op.output_shape(job), region,
                 [&](const Region& part) { return exact(job, part); });
}

Image PixelDefinition::rounded(const Job& job, const Region& region) const {
  const Shape output = op.output_shape(job);
  return reference::round_once(proxies(job, region),
                               {output.type, region.width, region.height, output.channels},
                               parameter::rounding(job.flags));
}

Answer PixelDefinition::answer(const Job& job) const {
  Image image(op.output_shape(job));
  for_each_tile(image, taps(job), [&](const Region& tile) {
    const Image part = rounded(job, tile);
    for (std::int64_t y = 0; y < tile.height; ++y) {
      std::copy(part.address(part.index(0, y, 0)), part.address(part.index(0, y + 1, 0)),
                image.address(image.index(tile.x, tile.y + y, 0)));
    }
  });
  return {std::move(image)};
}

}  // namespace pixelproof
