// How a team moves its span of a row at any pitch: in groups that are aligned in the output.
//
//     input     . . | a b c d | e f g h | i j k l | m . . .      spliced from words, unless it is aligned too
//     output      a | b c d e | f g h i | j k l m |              the samples at the ends go one to a thread
#pragma once

#include "variants/common/groups.cuh"
#include "variants/common/row_teams.cuh"

namespace pixelproof {

/// A load in two steps, so that several can be in flight. Unless it starts at a word, it reads up to three
/// bytes more on each side.
template <class T, int count>
class GroupLoad {
 public:
  __device__ void start(const T* address, bool is_aligned) {
    if (is_aligned) {
      low_ = Group<T, count>::load_aligned(address);
      return;
    }
    const int skip = skip_of(address);
    const auto* from = reinterpret_cast<const unsigned*>(reinterpret_cast<const std::byte*>(address) - skip);
#pragma unroll
    for (int i = 0; i < words; ++i) low_.word(i) = from[i];
    if (skip != 0) high_ = from[words];
  }

  [[nodiscard]] __device__ Group<T, count> samples(int skip) const {
    Group<T, count> group;
#pragma unroll
    for (int i = 0; i < words; ++i)
      group.word(i) = __funnelshift_r(low_.word(i),
                                      i + 1 < words ? low_.word(lesser(i + 1, words - 1)) : high_, 8 * skip);
    return group;
  }

  __device__ static int skip_of(const T* address) { return sizeof(T) == 4 ? 0 : misalignment(address) % 4; }

 private:
  static constexpr int words = count * sizeof(T) / 4;

  Group<T, count> low_;
  unsigned high_ = 0;
};

/// A span's groups. They may end in the next span, which then starts as late. Columns count from the span's
/// first.
template <int group>
class RowGroups {
 public:
  /// Of the row's columns from the span's first, as many as matter.
  __device__ static int columns_left(const RowTeams& teams, const Plane& out) {
    return teams.columns_left(out.row_samples(), out.height, teams.span() + 4 * group);
  }
  /// The columns before the output's first aligned group.
  template <class Out>
  __device__ static int head_of(const Out* to) {
    return static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) / sizeof(Out) % group);
  }

  /// No group comes within `margin` of the row's ends, since loads reach that much further.
  __device__ RowGroups(const RowTeams& teams, int left, int head, int margin)
      : first_(teams.x() == 0 && head < margin ? head + group : head),
        end_(greater(head + lesser((left - margin - head) & -group, teams.span()), first_)),
        singles_first_(teams.x() == 0 ? 0 : first_),
        singles_end_(lesser(left, head + teams.span()) - (end_ - first_)) {}

  /// Where this thread's group `i` starts, and whether it has one.
  [[nodiscard]] __device__ int at(int i) const {
    return first_ + (RowTeams::rank() + i * RowTeams::team()) * group;
  }
  [[nodiscard]] __device__ bool has(int i) const { return at(i) < end_; }

  /// Calls `visit(column)` for this thread's share of those that are in no group.
  template <class Visit>
  __device__ void for_each_single(Visit visit) const {
#pragma unroll 1
    for (int other = singles_first_ + RowTeams::rank(); other < singles_end_; other += RowTeams::team())
      visit(other < first_ ? other : other + (end_ - first_));
  }

 private:
  int first_, end_, singles_first_, singles_end_;
};

}  // namespace pixelproof
