// Compares pixels of a row with those of another, a word of samples at a time, whatever their type.
#pragma once

#include "variants/common/vectors.cuh"
#include "variants/label/runs.cuh"

namespace pixelproof {

/// 32 bytes of a row, and the four on each side. Those beyond the row are zeros.
struct RowPiece {
  static constexpr int bytes = 32, words = bytes / 4;

  RowPiece() = default;
  __device__ RowPiece(const uint8_t* row, int64_t row_bytes, int64_t first) {
    // The row's ends, from the piece's start.
    const auto begin = static_cast<int>(-lesser<int64_t>(first, 8));
    const auto end = static_cast<int>(lesser<int64_t>(row_bytes - first, 2 * bytes));
    const uint8_t* own = row + first;
    if (misalignment(own) == 0 && (end == bytes || end >= bytes + 4)) {
      const uint4 vectors[] = {__ldg(reinterpret_cast<const uint4*>(own)),
                               __ldg(reinterpret_cast<const uint4*>(own) + 1)};
      memcpy(each + 1, vectors, sizeof vectors);
      each[0] = begin < 0 ? __ldg(reinterpret_cast<const unsigned*>(own) - 1) : 0;
      each[words + 1] = end > bytes ? __ldg(reinterpret_cast<const unsigned*>(own) + words) : 0;
      return;
    }
    // Aligned words, of which the two that an end of the row cuts are put together from bytes.
    const int skip = misalignment(own) % 4;
    const auto cut_word = [&](int start) {
      unsigned word = 0;
#pragma unroll
      for (int i = 0; i < 4; ++i)
        word |= start + i >= begin && start + i < end ? __ldg(own + start + i) << 8 * i : 0;
      return word;
    };
    const int last = ((end + skip) & -4) - skip;
    const unsigned head = begin == 0 ? cut_word(-skip) : 0;
    const unsigned tail = last < bytes + 4 ? cut_word(last) : 0;
    unsigned aligned[words + 3];
#pragma unroll
    for (int i = 0; i < words + 3; ++i) {
      const int start = 4 * (i - 1) - skip;
      aligned[i] = start == last ? tail : (i == 1 ? head : 0);
      if ((i > 1 || start >= begin) && start < last)
        aligned[i] = __ldg(reinterpret_cast<const unsigned*>(own + start));
    }
#pragma unroll
    for (int i = 0; i < words + 2; ++i) each[i] = __funnelshift_r(aligned[i], aligned[i + 1], 8 * skip);
  }

  unsigned each[words + 2]{};
};

/// Which pixels differ from zero, from their left neighbours, and from those in another row. Pixels beyond
/// the image are zeros.
struct Differences {
  /// Shifts in, from below, the piece at byte `first` of row `y`. Only `other` is found unless `with_own`,
  /// and its `forward` only if `diagonal`.
  template <bool with_own>
  __device__ void add_piece(const Plane& in, int bytes, int64_t first, int64_t y, int64_t other_y,
                            bool has_other, bool diagonal) {
    // A sample that is not zero gets its top bit set, and a multiply gathers those at the top of the word.
    const unsigned low_bits = bytes == 1 ? 0x7f7f7f7f : (bytes == 2 ? 0x7fff7fff : 0x7fffffff);
    const unsigned gather = bytes == 1 ? 0x00204081 : (bytes == 2 ? 0x8001 : 1);
    const int per_word = 4 >> bytes / 2;
    const auto note = [&](unsigned& bits, unsigned samples) {
      bits = __funnelshift_l(((((samples & low_bits) + low_bits) | samples) & ~low_bits) * gather, bits,
                             per_word);
    };
    const int64_t row_bytes = int64_t{in.width} * bytes;
    if (first >= row_bytes) return;
    const RowPiece own(in.row<uint8_t>(y), row_bytes, first);
    const RowPiece across = has_other ? RowPiece(in.row<uint8_t>(other_y), row_bytes, first) : RowPiece();
#pragma unroll
    for (int i = RowPiece::words; i > 0; --i) {
      const auto behind = [&](const RowPiece& row) {
        return __funnelshift_lc(row.each[i - 1], row.each[i], 8 * bytes);
      };
      if constexpr (with_own) note(zero, own.each[i]), note(left, own.each[i] ^ behind(own));
      note(other.behind, own.each[i] ^ behind(across));
      note(other.straight, own.each[i] ^ across.each[i]);
    }
    if (!diagonal) return;
#pragma unroll
    for (int i = RowPiece::words; i > 0; --i)
      note(other.forward, own.each[i] ^ __funnelshift_rc(across.each[i], across.each[i + 1], 8 * bytes));
  }

  [[nodiscard]] __device__ Alike alike(bool diagonal) const {
    return {~other.behind, ~other.straight, diagonal ? ~other.forward : 0};
  }

  unsigned zero, left;
  Alike other;
};

}  // namespace pixelproof
