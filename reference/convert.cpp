#include "reference/convert.hpp"

#include "reference/border.hpp"

namespace pixelproof::reference {

std::vector<Exact> convert(const Image& in, const ConvertParameters& parameters) {
  std::vector<Exact> channels = exactly(in);
  for (Exact& channel : channels) {
    channel.finite = Rational(parameters.scale) * channel.finite / Rational(parameters.divisor) +
                     Rational(parameters.offset);
    channel.non_finite *= parameters.scale;
  }
  return channels;
}

}  // namespace pixelproof::reference
