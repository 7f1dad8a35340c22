// `tex` and `tld4`.
#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/small_floats.hpp"
#include "simulator/instructions/texels.hpp"
#include "simulator/machine.hpp"
#include "simulator/schedule/warp.hpp"

namespace pixelproof::sim::textures_instructions {
namespace {

struct Form {
  Geometry geometry;
  bool has_real_coordinates;
  s8 gathered_channel;  ///< -1 for `tex`.
};

using Texel = std::array<u32, 4>;
constexpr s64 outside = -1;
constexpr s64 steps = 256;  ///< Between two texels: a weight has 8 bits.

/// One lane's fetch. The twin sees other bits in unwritten texels.
class Sampler {
 public:
  Sampler(const Step& step, unsigned lane)
      : step_(step),
        lane_(lane),
        form_(step.instruction->get<Form>()),
        texture_(texture_of(step, lane, false)) {}

  Texel sample(bool as_twin) {
    is_twin_ = as_twin;
    const bool blends = form_.gathered_channel >= 0 ||
                        (form_.has_real_coordinates && texture_.sampling.filterMode == cudaFilterModeLinear);
    std::array<s64, 3> first{};
    std::array<s64, 3> weights{};
    for (unsigned axis = 0; axis < form_.geometry.axes; ++axis) {
      s64 position = position_on(axis, blends);
      if (form_.gathered_channel < 0 && clamps(axis))
        position = std::clamp<s64>(position, 0, (texture_.size[axis] - 1) * steps);
      first[axis] = position >> 8;
      weights[axis] = position & (steps - 1);
    }
    if (form_.geometry.is_layered)
      first[2] = std::min<s64>(step_.in(4)[lane_] & 0xffff, texture_.size[2] - 1);
    if (!blends) return fetch(first);
    if (form_.gathered_channel < 0) return blend(first, weights);
    const auto corner = [&](s64 right, s64 down) {
      return fetch({first[0] + right, first[1] + down, first[2]})[form_.gathered_channel];
    };
    return {corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)};
  }

  u32 origin = 0;

 private:
  /// In 256ths of a texel.
  [[nodiscard]] s64 position_on(unsigned axis, bool blends) const {
    const u32 bits = step_.in(2 + axis)[lane_];
    if (!form_.has_real_coordinates) return static_cast<s32>(bits) * steps;
    double place = std::bit_cast<float>(bits);
    // A normalised place is cut to fixed point first, so 0.8F of 5 texels is in the fourth.
    if (texture_.sampling.normalizedCoords != 0)
      place = std::floor(place * 0x1p21) * 0x1p-21 * static_cast<double>(texture_.size[axis]);
    place = std::isnan(place) ? 0 : std::clamp(place, -0x1p40, 0x1p40);
    return static_cast<s64>(std::floor(place * steps + (blends ? 0.5 - steps / 2.0 : 0)));
  }

  /// Only normalised places wrap and mirror.
  [[nodiscard]] bool clamps(unsigned axis) const {
    const cudaTextureAddressMode mode = texture_.sampling.addressMode[axis];
    return form_.has_real_coordinates && mode != cudaAddressModeBorder &&
           (mode == cudaAddressModeClamp || texture_.sampling.normalizedCoords == 0);
  }

  [[nodiscard]] s64 addressed(unsigned axis, s64 index) const {
    const s64 size = texture_.size[axis];
    if (index >= 0 && index < size) return index;
    const cudaTextureAddressMode mode = texture_.sampling.addressMode[axis];
    if (mode == cudaAddressModeBorder || !form_.has_real_coordinates) return outside;
    if (clamps(axis)) return index < 0 ? 0 : size - 1;
    const s64 period = mode == cudaAddressModeWrap ? size : 2 * size;
    const s64 phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
  }

  [[nodiscard]] bool is_normalised() const {
    return texture_.sampling.readMode == cudaReadModeNormalizedFloat &&
           texture_.format != cudaChannelFormatKindFloat;
  }

  [[nodiscard]] u32 converted(u32 bits) const {
    const unsigned spare = 32 - 8 * texture_.channel_bytes;
    if (texture_.format == cudaChannelFormatKindFloat)
      return spare == 0 ? bits : std::bit_cast<u32>(static_cast<float>(widen(bits, Scalar::ieee)));
    const bool is_signed = texture_.format == cudaChannelFormatKindSigned;
    const s32 value = is_signed ? static_cast<s32>(bits << spare) >> spare : static_cast<s32>(bits);
    if (!is_normalised()) return value;
    const auto largest = static_cast<float>(all_lanes >> (spare + (is_signed ? 1 : 0)));
    return std::bit_cast<u32>(std::max(static_cast<float>(value) / largest, -1.0F));
  }

  Texel fetch(std::array<s64, 3> place) {
    for (unsigned axis = 0; axis < form_.geometry.axes; ++axis) {
      place[axis] = addressed(axis, place[axis]);
      if (place[axis] == outside)
        return form_.has_real_coordinates ? std::bit_cast<Texel>(texture_.sampling.borderColor) : Texel{};
    }
    place[0] *= texture_.texel_bytes();
    const Reach reach = reach_of(texture_, lane_, place, texture_.texel_bytes());
    if (!is_twin_) step_.warp->order.access(step_.site(), reach);
    const Region& region = *texture_.region;
    Texel texel{};
    for (unsigned channel = 0; channel < texture_.channels; ++channel) {
      const u64 offset = reach.offsets[lane_] + u64{channel} * texture_.channel_bytes;
      u32 bits = 0;
      u32 delta = 0;
      std::memcpy(&bits, region.bytes + offset, texture_.channel_bytes);
      if (!region.is_defined()) std::memcpy(&delta, &region.delta[offset], texture_.channel_bytes);
      if (delta != 0 && origin == 0) origin = origin_of(step_, reach, lane_);
      texel[channel] = converted(is_twin_ ? bits ^ delta : bits);
    }
    return texel;
  }

  /// A blend of narrow texels has 16 bits. Ties go up, though the texels have been rounded to f32 here.
  [[nodiscard]] double rounded(double sum) const {
    if (texture_.channel_bytes == 4) return sum;
    if (!is_normalised()) return widen(narrow(sum, Scalar::ieee, Rounding::nearest_away), Scalar::ieee);
    const double largest = texture_.format == cudaChannelFormatKindSigned ? 0x7fff : 0xffff;
    return std::round(sum * largest + 0x1p-8) / largest;
  }

  /// The corners' weights have 8 bits too, and add up to 1. An H100 shares them out along z, then x, then y.
  Texel blend(std::array<s64, 3> first, std::array<s64, 3> weights) {
    const auto [right, down, back] = weights;
    const auto share = [](s64 whole, s64 part) { return (whole * part + steps / 2) / steps; };
    std::array<s64, 8> corners{};
    for (const s64 far : {0, 1}) {
      const s64 slice = far == 1 ? back : steps - back;
      const s64 on_right = share(slice, right);
      const s64 top_left = share(slice - on_right, steps - down);
      const s64 bottom_right = share(on_right, down);
      std::ranges::copy(
          std::array{top_left, on_right - bottom_right, slice - on_right - top_left, bottom_right},
          &corners[4 * far]);
    }
    std::array<double, 4> sums{};
    for (s64 corner = 0; corner < 8; ++corner) {
      const s64 weight = corners[corner];
      if (weight == 0) continue;
      const Texel texel = fetch({first[0] + corner % 2, first[1] + corner / 2 % 2, first[2] + corner / 4});
      for (unsigned channel = 0; channel < 4; ++channel)
        sums[channel] += static_cast<double>(weight) / steps * std::bit_cast<float>(texel[channel]);
    }
    if (!machine().reported_sites.contains(step_.site().id)) {
      const Actor actor = step_.actor(lane_);
      machine().report_inexact(step_.site(), actor.block, actor.thread);
    }
    Texel texel;
    for (unsigned channel = 0; channel < 4; ++channel)
      texel[channel] = std::bit_cast<u32>(static_cast<float>(rounded(sums[channel])));
    return texel;
  }

  const Step& step_;
  unsigned lane_;
  Form form_;
  const Texture& texture_;
  bool is_twin_ = false;
};

/// A fetch cannot fault, so a place that depends on unwritten memory spoils only its result.
void fetch_texels(const Step& step) {
  const Taint place = step.taint(2, 3);
  std::array<Row, 4> values{};
  std::array<Row, 4> deltas{};
  u32 origin = place.origin;
  for (const unsigned lane : LanesOf(step.lanes)) {
    Sampler sampler(step, lane);
    const Texel texel = sampler.sample(false);
    const Texel twin = sampler.origin != 0 ? sampler.sample(true) : texel;
    origin = origin != 0 ? origin : sampler.origin;
    for (unsigned channel = 0; channel < 4; ++channel) {
      values[channel][lane] = texel[channel];
      deltas[channel][lane] = (place.lanes >> lane & 1) != 0 ? all_lanes : texel[channel] ^ twin[channel];
    }
  }
  for (unsigned channel = 0; channel < 4; ++channel)
    step.put(channel, values[channel], deltas[channel], origin);
}

/// With no mipmaps, the level of detail changes nothing.
void decode(Decoder& decoder) {
  const s8 channel =
      decoder.opcode() == "tld4" ? static_cast<s8>(decoder.take_one({"r", "g", "b", "a"})) : s8{-1};
  const u32 level_operands = decoder.take_any({"base", "level", "grad"}).value_or(0);
  for (u32 extra = 0; extra < level_operands; ++extra) static_cast<void>(decoder.operand(2 + extra));
  const Geometry geometry = take_geometry(decoder);
  const unsigned count = decoder.take_vector();
  const Scalar type = decoder.take_type();
  const Scalar coordinate = decoder.take_type();
  const Slots to = decoder.out(0, type);
  if (count != 4 || type.bits != 32 || to.size() != 4) decoder.refuse();
  decoder.emit_effect(fetch_texels, to, place_in(decoder, 1, geometry, coordinate))
      .set(Form{geometry, coordinate.is_real(), channel});
}

const bool registered = register_opcodes({{"tex", decode}, {"tld4", decode}});

}  // namespace
}  // namespace pixelproof::sim::textures_instructions
