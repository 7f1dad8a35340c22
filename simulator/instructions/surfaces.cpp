// `suld` and `sust`.
#include <driver_types.h>
#include <fmt/format.h>

#include "simulator/instructions/loads.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/instructions/texels.hpp"
#include "simulator/memory/transfer.hpp"

namespace pixelproof::sim::surfaces_instructions {
namespace {

enum Outside : u8 { trap, clamp, zero };

/// Calls `visit` for each lane that is not ignored.
template <class Visit>
void for_each_texel(const Step& step, s64 bytes, Visit visit) {
  step.require_defined(0, 5, "a place in a surface");
  for (const unsigned lane : LanesOf(step.lanes)) {
    const Texture& surface = texture_of(step, lane, true);
    const std::array<s64, 3> last{(surface.size[0] * surface.texel_bytes() / bytes - 1) * bytes,
                                  surface.size[1] - 1, surface.size[2] - 1};
    std::array<s64, 3> given{};
    std::array<s64, 3> inside{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      given[axis] = static_cast<s32>(step.in(2 + axis)[lane]);
      inside[axis] = std::max<s64>(std::min(given[axis], last[axis]), 0);
    }
    const bool is_misaligned = given[0] % bytes != 0;
    if (is_misaligned || last[0] < 0 || (given != inside && step.instruction->option == trap)) {
      step.fault(Finding::Kind::memory, is_misaligned ? cudaErrorMisalignedAddress : cudaErrorIllegalAddress,
                 lane,
                 fmt::format("{} {} bytes at byte {} of row {} of a surface of {} rows of {} bytes{}",
                             step.site().verb(), bytes, given[0], given[1], surface.size[1],
                             surface.size[0] * surface.texel_bytes(), is_misaligned ? ", misaligned" : ""));
    }
    if (given == inside || step.instruction->option == clamp) visit(reach_of(surface, lane, inside, bytes));
  }
}

template <unsigned bytes>
void load(const Step& step) {
  Words<bytes> words{};
  for_each_texel(step, bytes, [&](const Reach& reach) { read_words(step, reach, words); });
  put_words(step, words);
}

template <unsigned bytes>
void store(const Step& step) {
  const Words<bytes> words = input_words<bytes>(step, 5);
  for_each_texel(step, bytes, [&](const Reach& reach) { write_words(step, step.site(), reach, words); });
}

void decode(Decoder& decoder) {
  const bool stores = decoder.opcode() == "sust";
  decoder.take_one({"b"});
  drop_cache_hints(decoder);
  const Slots place = place_in(decoder, stores ? 0 : 1, take_geometry(decoder), b32);
  const unsigned count = decoder.take_vector();
  const Scalar type = decoder.take_type();
  const u32 outside = decoder.take_one({"trap", "clamp", "zero"});
  const unsigned bytes = count * type.bytes();
  const Handler run = stores ? by_bytes(bytes, []<unsigned size> { return store<size>; })
                             : by_bytes(bytes, []<unsigned size> { return load<size>; });
  if (run == nullptr) decoder.refuse();
  if (stores) {
    decoder.site().action = Site::write;
    decoder.emit_effect(run, {}, place + packed(decoder, decoder.in(1, type), type.bits)).set(outside);
    return;
  }
  const Slots words = decoder.temporary((bytes + 3) / 4);
  decoder.emit_effect(run, words, place).set(outside);
  Slots elements;
  for (unsigned index = 0; index < count; ++index)
    elements = elements + element_of(decoder, words, index, type);
  decoder.copy(decoder.out(0, type), elements);
}

const bool registered = register_opcodes({{"suld", decode}, {"sust", decode}});

}  // namespace
}  // namespace pixelproof::sim::surfaces_instructions
