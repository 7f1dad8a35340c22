// What the kernels that take any pitch share.
#pragma once

#include <pixelproof/convert.hpp>

#include "variants/common/row_groups.cuh"

namespace pixelproof {

constexpr int groups_each = 4;

/// `convert` takes a group of `In` and gives one of `Out`. A long one should not be `unrolled`.
template <class In, class Out, int group, bool unrolled, class Convert>
__device__ void convert_rows(const ConvertProblem& problem, const RowTeams& teams, Convert convert) {
  using Load = GroupLoad<In, group>;
  const Plane out = teams.plane(problem.out);
  const int left = RowGroups<group>::columns_left(teams, out);
  if (left == 0) return;
  const In* from = teams.plane(problem.in).row<In>(teams.y()) + teams.x();
  Out* to = out.row<Out>(teams.y()) + teams.x();
  const int head = RowGroups<group>::head_of(to);
  const int skip = Load::skip_of(from + head);
  const RowGroups<group> groups(teams, left, head, skip == 0 ? 0 : 3 / static_cast<int>(sizeof(In)));

  // 1. Start to load the groups.
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(from + head) % sizeof(Group<In, group>) == 0;
  Load loads[groups_each];
#pragma unroll
  for (int i = 0; i < groups_each; ++i) {
    if (groups.has(i)) loads[i].start(from + groups.at(i), is_aligned);
  }

  // 2. Meanwhile, convert the samples at the row's ends.
  groups.for_each_single([&](int at) {
    Group<In, group> single;
    single.set(0, from[at]);
    to[at] = convert(single)[0];
  });

  // 3. Convert the groups.
  constexpr int copies = unrolled ? groups_each : 1;
#pragma unroll copies
  for (int i = 0; i < groups_each; ++i) {
    if (!groups.has(i)) break;
    convert(loads[0].samples(skip)).store_aligned(to + groups.at(i));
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
