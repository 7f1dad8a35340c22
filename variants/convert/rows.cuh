// How the kernels that take any pitch move a row: in groups that are aligned in the output.
//
//     input     . . | a b c d | e f g h | i j k l | m . . .      spliced from words, unless it is aligned too
//     output      a | b c d e | f g h i | j k l m |              the samples at the ends go one to a thread
#pragma once

#include <pixelproof/convert.hpp>

#include "variants/common/groups.cuh"
#include "variants/common/row_teams.cuh"

namespace pixelproof {

constexpr int groups_each = 4;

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

/// `convert` takes a group of `In` and gives one of `Out`. A long one should not be `unrolled`.
template <class In, class Out, int group, bool unrolled, class Convert>
__device__ void convert_rows(const ConvertProblem& problem, const RowTeams& teams, Convert convert) {
  using Load = GroupLoad<In, group>;
  const Plane out = teams.plane(problem.out);
  const int left = teams.columns_left(out.row_samples(), out.height, teams.span() + 4 * group);
  if (left == 0) return;

  // 1. Find the span's groups. They may end in the next span, which then starts as late.
  const int64_t x = teams.x();
  const In* from = teams.plane(problem.in).row<In>(teams.y()) + x;
  Out* to = out.row<Out>(teams.y()) + x;
  const auto head = static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) / sizeof(Out) % group);
  const int skip = Load::skip_of(from + head);
  const int margin = skip == 0 ? 0 : 3 / static_cast<int>(sizeof(In));
  const int first = x == 0 && head < margin ? head + group : head;
  const int span_end = head + teams.span();
  const int groups_end = greater(lesser(head + ((left - margin - head) & -group), span_end), first);
  const int own = first + RowTeams::rank() * group;
  const int step = RowTeams::team() * group;

  // 2. Start to load them.
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(from + head) % sizeof(Group<In, group>) == 0;
  Load loads[groups_each];
#pragma unroll
  for (int i = 0; i < groups_each; ++i) {
    if (own + i * step < groups_end) loads[i].start(from + (own + i * step), is_aligned);
  }

  // 3. Meanwhile, convert the samples at the row's ends.
  const int grouped = groups_end - first;
#pragma unroll 1
  for (int other = (x == 0 ? 0 : first) + RowTeams::rank(); other < lesser(left, span_end) - grouped;
       other += RowTeams::team()) {
    const int at = other < first ? other : other + grouped;
    Group<In, group> single;
    single.set(0, from[at]);
    to[at] = convert(single)[0];
  }

  // 4. Convert the groups.
  constexpr int copies = unrolled ? groups_each : 1;
#pragma unroll copies
  for (int i = 0; i < groups_each; ++i) {
    if (own + i * step >= groups_end) break;
    convert(loads[0].samples(skip)).store_aligned(to + (own + i * step));
#pragma unroll
    for (int j = 1; j < groups_each; ++j) loads[j - 1] = loads[j];
  }
}

template <class... Parameters, class... Arguments>
void launch_on_rows(ConvertProblem problem, int group, Context& context,
                    void (*kernel)(RowTeams, Parameters...), const Arguments&... arguments) {
  join_rows(problem.in, problem.out);
  RowTeams::launch_over(problem.out, {group, groups_each}, context, kernel, problem, arguments...);
}

}  // namespace pixelproof
