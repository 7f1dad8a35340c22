#include "simulator/instructions/texels.hpp"

#include <driver_types.h>

#include "simulator/machine.hpp"

namespace pixelproof::sim {
namespace {

void decode_query(Decoder& decoder) {
  constexpr Handler query = [](const Step& step) {
    Row sizes{};
    for (const unsigned lane : LanesOf(step.lanes))
      sizes[lane] =
          texture_of(step, lane, step.site().opcode.starts_with("suq")).size[step.instruction->option];
    step.put(0, sizes);
  };
  const Operand& object = decoder.operand(1);
  if (object.parts.size() != 1) decoder.refuse();
  decoder.emit_effect(query, decoder.out(0, decoder.take_type()), decoder.in(object.parts.front(), b64))
      .set(std::min(decoder.take_one({"width", "height", "depth", "array_size"}), 2U));
}

const bool texels_registered = register_opcodes({{"txq", decode_query}, {"suq", decode_query}});

}  // namespace

Geometry take_geometry(Decoder& decoder) {
  if (decoder.has("cube") || decoder.has("acube")) decoder.refuse("cube maps");
  const u32 place = decoder.take_one({"1d", "2d", "3d", "a1d", "a2d"});
  return {static_cast<u8>(place % 3 + 1), place >= 3};
}

Slots place_in(Decoder& decoder, std::size_t operand, Geometry geometry, Scalar coordinate) {
  const std::vector<Operand>& parts = decoder.operand(operand).parts;
  if (parts.size() != 2) decoder.refuse();
  const Slots given = decoder.in(parts[1], coordinate);
  const std::size_t first = geometry.is_layered ? 1 : 0;
  if (given.size() < first + geometry.axes) decoder.refuse();
  Slots place(3, decoder.constant(0).front());
  for (std::size_t axis = 0; axis < geometry.axes; ++axis) place[axis] = given[first + axis];
  if (geometry.is_layered) place[2] = given[0];
  return decoder.in(parts[0], b64) + place;
}

const Texture& texture_of(const Step& step, unsigned lane, bool is_surface) {
  const auto found = machine().textures.find(step.in64(0, lane));
  if (found == machine().textures.end() || found->second.is_surface != is_surface)
    step.fault(Finding::Kind::memory, cudaErrorIllegalAddress, lane,
               is_surface ? "uses a handle that is of no surface" : "uses a handle that is of no texture");
  if (found->second.region->is_freed)
    step.fault(Finding::Kind::memory, cudaErrorIllegalAddress, lane,
               "uses a texture or surface whose memory was freed");
  return found->second;
}

Reach reach_of(const Texture& texture, unsigned lane, std::array<s64, 3> place, u32 bytes) {
  Reach reach;
  std::tie(reach.region, reach.lanes, reach.bytes) = std::tuple(texture.region.get(), 1U << lane, bytes);
  reach.offsets[lane] = texture.offset + (place[2] * texture.size[1] + place[1]) * texture.pitch + place[0];
  return reach;
}

}  // namespace pixelproof::sim
