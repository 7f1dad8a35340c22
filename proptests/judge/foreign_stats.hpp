#pragma once

#include "harness/compare/compare.hpp"
#include "io/stats_table.hpp"
#include "proptests/judge/conventions.hpp"

namespace pixelproof {

/// Holds a table made elsewhere to the right answers, in the columns that it has. A centroid may be rounded
/// to the digits that it shows. Where the library labels the background, rows of `background` may be there
/// too.
std::optional<Mismatch> judge_table(const std::vector<Answer>& right, const PartialStats& got,
                                    const Conventions& conventions,
                                    const std::vector<Answer>& background = {});

/// NaNs go last.
void sort_rows(std::vector<std::vector<double>>& rows);

/// The right answers, with the cells in which a table differs. Nothing, if it has another number of rows.
std::vector<Answer> with_cells_of(std::vector<Answer> right, const PartialStats& got);

}  // namespace pixelproof
