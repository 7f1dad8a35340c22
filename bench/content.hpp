// What a drawn workload's images show. Exact kernels are faster on some content than on other.
#pragma once

#include "ops/host_image.hpp"
#include "ops/names.hpp"

namespace pixelproof {

enum class Content {
  noise,   ///< As `random_image`.
  smooth,  ///< Slopes with a little grain, like a photograph.
  flat,    ///< Like a scanned page: mostly white, with areas of black, of one grey, and of noise.
  ties,    ///< A checkerboard of two neighbouring values, so that the mean of two pixels is a tie.
  holes,   ///< For floats: `smooth`, with a NaN in every 10,000 samples or so, like a depth map.
};

constexpr auto names_of(Content /*tag*/) { return words("noise", "smooth", "flat", "ties", "holes"); }

/// What white is in `smooth` and `flat` images. Black is 0.
double white_of(Type type);

Image image_of(Content content, const Shape& shape, std::uint64_t seed);
inline auto maker_of(Content content) {
  return [content](const Shape& shape, std::uint64_t seed) { return image_of(content, shape, seed); };
}

/// One channel of smooth regions: the contours of a `smooth` image, as 0 to `levels` - 1.
Image contours(const Shape& shape, int levels, std::uint64_t seed);

}  // namespace pixelproof
