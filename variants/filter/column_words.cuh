// A tile in shared memory whose words each hold four rows of one column of bytes. Any column is then a whole
// number of words away, whatever the channels. A sample of 16 bits is two columns.
#pragma once

#include "variants/common/border.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

struct ColumnWords {
  int pitch;  ///< In words.
  int lead;   ///< Columns before the first output's: a multiple of 4.

  /// Fills `columns` x `quads` words, for the outputs from `tile` on, whose x counts bytes. Signed samples
  /// gain 2^15.
  template <class Bits, int threads>
  __device__ void stage(const Batch& batch, const Plane& in, const BorderRule& border, Tile tile, int columns,
                        int quads) const {
    constexpr int bytes = sizeof(Bits);
    const int64_t origin = tile.x - lead;
    const unsigned signs = batch.type == Type::s16 ? 0x80008000 : 0;
    const bool is_inside = tile.y >= 0 && tile.y + 4 * quads <= in.height;
    const auto source = [&](int row) {
      return is_inside ? static_cast<int>(tile.y) + row : border_index(tile.y + row, in.height, border.mode);
    };
    // An unaligned word is read as the two that it lies in.
    const bool is_aligned = batch.alignment >= 4;
    const int margin = is_aligned ? 0 : 4;
    const auto first = static_cast<int>(lesser<int64_t>(greater<int64_t>(margin - origin, 0), columns));
    const auto end = static_cast<int>(
        greater<int64_t>(lesser<int64_t>(in.row_samples() * bytes - margin - origin, columns) & -4, first));

    const int across = (end - first) / 4;
    const float reciprocal = 1.0F / static_cast<float>(greater(across, 1));
    constexpr int in_flight = 3;
#pragma unroll 1
    for (int base = thread_rank(); base < across * quads; base += in_flight * threads) {
      unsigned rows[in_flight][4];
      int places[in_flight];
#pragma unroll
      for (int each = 0; each < in_flight; ++each) {
        const int item = lesser(base + each * threads, across * quads - 1);
        const auto quad = static_cast<int>((static_cast<float>(item) + 0.5F) * reciprocal);
        const int x = first + 4 * (item - quad * across);
        places[each] = quad * pitch + x;
        if (is_inside && is_aligned) {
          const uint8_t* from = in.row<uint8_t>(tile.y + 4 * quad) + origin + x;
#pragma unroll
          for (int row = 0; row < 4; ++row, from += in.pitch)
            rows[each][row] = *reinterpret_cast<const unsigned*>(from);
          continue;
        }
#pragma unroll
        for (int row = 0; row < 4; ++row)
          rows[each][row] = word_at<Bits>(in, border, origin + x, source(4 * quad + row));
      }
#pragma unroll
      for (int each = 0; each < in_flight; ++each) {
        if (base + each * threads >= across * quads) break;
        const auto& [a, b, c, d] = rows[each];
#pragma unroll
        for (int turn = 0; turn < 4; ++turn) {
          const int column = (turn + lane_rank() / 8) % 4;  // So lanes are in different banks.
          dynamic_shared<unsigned>()[places[each] + column] =
              gather_bytes(a, b, c, d, column) ^ (column % 2 != 0 ? signs | signs >> 8 : 0);
        }
      }
    }

    const int singles = (first + columns - end) / bytes;
#pragma unroll 1
    for (int item = thread_rank(); item < singles * quads; item += threads) {
      const int quad = item / singles;
      const int single = item % singles * bytes;
      const int x = single < first ? single : end + single - first;
      const Column<Bits> column(in, border, (origin + x) / bytes);
      unsigned rows[4];
#pragma unroll
      for (int row = 0; row < 4; ++row) rows[row] = column[source(4 * quad + row)] ^ signs;
#pragma unroll
      for (int byte = 0; byte < bytes; ++byte)
        dynamic_shared<unsigned>()[quad * pitch + x + byte] =
            gather_bytes(rows[0], rows[1], rows[2], rows[3], byte);
    }
  }

 private:
  template <class Bits>
  __device__ static unsigned word_at(const Plane& in, const BorderRule& border, int64_t byte, int row) {
    if (row == outside) return constant_word<Bits>(border, in, byte / static_cast<int>(sizeof(Bits)));
    const uint8_t* from = in.row<uint8_t>(row) + byte;
    const int skew = misalignment(from) % 4;
    const auto* words = reinterpret_cast<const unsigned*>(from - skew);
    return __funnelshift_r(words[0], words[skew != 0 ? 1 : 0], 8 * skew);
  }

  template <class Bits>
  __device__ __attribute__((noinline)) static unsigned constant_word(BorderRule border, Plane in,
                                                                     int64_t sample) {
    return constant_vector<Bits>(border, in, sample).x;
  }
};

}  // namespace pixelproof
