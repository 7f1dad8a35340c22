// Matrices between memory and a warp's registers.
#include <driver_types.h>

#include "simulator/instructions/fragments.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/loads.hpp"
#include "simulator/instructions/packing.hpp"
#include "simulator/memory/transfer.hpp"
#include "simulator/schedule/warp.hpp"

namespace pixelproof::sim {
namespace {

/// After it, what the warp has loaded may be overwritten.
void emit_convergence(Decoder& decoder) {
  decoder.emit_effect([](const Step& step) { step.warp->order.exchange(); }, {}, {}, Flow::whole_warp);
}

/// `wmma.load` and `wmma.store`, an element at a time, or a word of elements that are narrower than a byte.
void decode_fragment_move(Decoder& decoder) {
  if (decoder.take("mma")) return decode_matrix_product(decoder);
  const bool stores = decoder.take_one({"load", "store"}) == 1;
  const auto role = static_cast<Fragment::Role>(std::min(decoder.take_one({"a", "b", "c", "d"}), 2U));
  decoder.take_one({"sync"});
  decoder.take("aligned");
  const bool by_rows = decoder.take_one({"row", "col"}) == 0;
  const MatrixShape shape = take_shape(decoder);
  const Address base = decoder.address(stores ? 0 : 1, decoder.take_space());
  const Fragment fragment{role, shape, decoder.take_type().bits};
  const unsigned rows = role == Fragment::b ? shape.k : shape.m;
  const unsigned columns = role == Fragment::a ? shape.k : shape.n;
  const Slots stride = decoder.count() == 3 ? decoder.in(2, b32) : decoder.constant(by_rows ? columns : rows);
  const Scalar unit{Scalar::untyped, static_cast<u8>(fragment.bits < 8 ? 32 : fragment.bits)};
  const Scalar held = fragment.bits == 64 ? b64 : b32;
  const Slots registers = stores ? decoder.in(1, held) : decoder.out(0, held);
  if (fragment.words() == 0 || registers.size() % fragment.words() != 0) decoder.refuse();

  emit_convergence(decoder);
  const Handler locate = lanewise([](u64 start, u32 pitch, u32 line, u32 along, Option<u32> bits) {
    return start + (u64{line} * pitch + along) * bits.value / 8;
  });
  Slots elements;
  for (unsigned index = 0; index * unit.bits < fragment.elements() * fragment.bits; ++index) {
    Row lines;
    Row alongs;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto [row, column] = fragment.cell(lane, index * unit.bits / fragment.bits);
      std::tie(lines[lane], alongs[lane]) = by_rows ? std::pair(row, column) : std::pair(column, row);
    }
    const Address address{base.space, decoder.temporary(2), base.offset};
    decoder
        .emit(locate, address.base, base.base + stride + decoder.constant(lines) + decoder.constant(alongs))
        .set(fragment.bits);
    if (stores) {
      emit_store(decoder, address, unit.bytes(), element_of(decoder, registers, index, unit));
    } else {
      elements = elements + loaded(decoder, address, unit.bytes());
    }
  }
  const Slots words = packed(decoder, elements, unit.bits);
  for (std::size_t word = 0; !stores && word < registers.size(); ++word)
    decoder.copy({registers[word]}, {words[word % words.size()]});
  emit_convergence(decoder);
}

/// Of 8 x 8 halves, two in each lane.
Slots transposed(Decoder& decoder, const Slots& matrix) {
  const Handler transpose = [](const Step& step) {
    Row result;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto half = [&](unsigned row) {
        return step.in(0)[4 * row + lane / 8] >> lane / 4 % 2 * 16 & 0xffff;
      };
      result[lane] = half(lane % 4 * 2) | half(lane % 4 * 2 + 1) << 16;
    }
    step.out(0, result);
  };
  Slots result = decoder.temporary();
  decoder.emit_effect(transpose, result, matrix, Flow::whole_warp).is_pure = true;
  return result;
}

/// Eight lanes give the rows of matrix `option`, and four lanes share each row.
void share_row_addresses(const Step& step) {
  Step givers = step;
  givers.lanes &= 0xffU << 8 * step.instruction->option;
  const Addresses starts = addresses_of(givers);
  std::array<Row, 2> shared;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const unsigned giver = 8 * step.instruction->option + lane / 4;
    if (starts[giver] % 16 != 0)
      step.fault(Finding::Kind::memory, cudaErrorMisalignedAddress, giver,
                 "gives a matrix row that is not aligned to 16 bytes");
    Layout<u64>::write(std::array{shared.data(), &shared[1]}.data(), lane, starts[giver] + lane % 4 * 4);
  }
  step.put(0, shared[0]);
  step.put(1, shared[1]);
}

void take_tile_modifiers(Decoder& decoder) {
  for (const char* modifier : {"sync", "aligned", "m8n8", "b16"}) decoder.take_one({modifier});
}

void decode_tile_move(Decoder& decoder) {
  const bool stores = decoder.opcode() == "stmatrix";
  take_tile_modifiers(decoder);
  const bool transposes = decoder.take("trans");
  const Address starts = decoder.address(stores ? 0 : 1, decoder.take_space());
  const Slots registers = stores ? decoder.in(1, b32) : decoder.out(0, b32);
  if (registers.size() != 1U << decoder.take_one({"x1", "x2", "x4"})) decoder.refuse();
  Slots results;
  for (u32 matrix = 0; matrix < registers.size(); ++matrix) {
    const Address address{starts.space, decoder.temporary(2), 0};
    decoder.emit_effect(share_row_addresses, address.base, starts.base, Flow::whole_warp).set(matrix).offset =
        starts.offset;
    const Slots word = stores ? Slots{registers[matrix]} : loaded(decoder, address, 4);
    const Slots turned = transposes ? transposed(decoder, word) : word;
    if (stores) emit_store(decoder, address, 4, turned);
    results = results + turned;
  }
  if (!stores) decoder.copy(registers, results);
  emit_convergence(decoder);
}

void decode_transposition(Decoder& decoder) {
  take_tile_modifiers(decoder);
  decoder.take_one({"trans"});
  decoder.copy(decoder.out(0, b32), transposed(decoder, decoder.in(1, b32)));
}

const bool matrix_moves_registered = register_opcodes({
    {"wmma", decode_fragment_move},
    {"ldmatrix", decode_tile_move},
    {"stmatrix", decode_tile_move},
    {"movmatrix", decode_transposition},
});

}  // namespace

MatrixShape take_shape(Decoder& decoder) {
  for (const unsigned m : {8, 16, 32}) {
    for (const unsigned n : {8, 16, 32}) {
      for (unsigned k = 4; k <= 256 && m * n <= 256; k *= 2) {
        if (decoder.take("m" + std::to_string(m) + "n" + std::to_string(n) + "k" + std::to_string(k)))
          return {m, n, k};
      }
    }
  }
  decoder.refuse();
}

}  // namespace pixelproof::sim
