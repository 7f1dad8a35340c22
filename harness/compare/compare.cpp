#include "harness/compare/compare.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "harness/compare/labels.hpp"
#include "harness/compare/pixels.hpp"
#include "ops/volume.hpp"
#include "runtime/hash.hpp"
#include "runtime/parallel.hpp"

namespace pixelproof {
namespace {

/// For a table whose operator allows it an error, which is counted in ULP of `f32`.
std::optional<Mismatch> judge_measures(const Operator& op, const Job& job, const Table& right, Table got,
                                       Accuracy claim) {
  const TableLayout& layout = op.table->layout_for(job.flags);
  if (right.width != got.width || right.rows() != got.rows()) return judge_rows(layout, right, got);
  const std::vector<double> tolerances = definition_of(op.name).tolerances(job);
  Mismatch errors;
  for (std::size_t cell = 0; cell < tolerances.size(); ++cell) {
    if (tolerances[cell] == 0) continue;
    const TableColumn& column = layout.columns[cell % right.width];
    const double exact = column.number(right.cells[cell]);
    const double error = column.number(got.cells[cell]) - exact;
    if (claim == Accuracy::bounded && (std::isinf(tolerances[cell]) || std::fabs(error) <= tolerances[cell]))
      got.cells[cell] = right.cells[cell];
    ++errors.total;
    if (got.cells[cell] == right.cells[cell]) continue;
    ++errors.wrong;
    if (!std::isfinite(error)) continue;
    const double ulps = std::ldexp(error, 23 - std::max(std::ilogb(exact), -126));
    errors.worst = std::max(errors.worst, std::fabs(ulps)), errors.bias += ulps;
  }
  std::optional<Mismatch> mismatch = judge_rows(layout, right, got);
  if (!mismatch || errors.wrong == 0) return mismatch;
  return Mismatch{
      mismatch->kind, mismatch->first + (claim == Accuracy::bounded ? ", beyond its error bound" : ""),
      errors.wrong,   errors.total,
      errors.worst,   errors.bias / static_cast<double>(errors.total),
      "ULP of f32"};
}

}  // namespace

std::optional<Mismatch> judge_shapes(const std::vector<Answer>& right, const std::vector<Answer>& got) {
  if (right.size() != got.size())
    return Mismatch{.first = fmt::format("it gives {} images, for {}", got.size(), right.size())};
  for (std::size_t item = 0; item < right.size(); ++item) {
    const Image& one = right[item].image;
    const Image& other = got[item].image;
    if (one.bytes.size() == other.bytes.size() && (one.bytes.empty() || one.shape() == other.shape()))
      continue;
    const auto text = [](const Shape& shape) {
      return fmt::format("{} x {} {}x{}", shape.width, shape.height, name_of(shape.type), shape.channels);
    };
    return Mismatch{.first = fmt::format("its output is {}, and should be {}", text(other), text(one))};
  }
  return std::nullopt;
}

std::optional<Mismatch> judge_rows(const TableLayout& layout, const Table& right, const Table& got) {
  if (right.rows() != got.rows())
    return Mismatch{"wrong-stats",
                    fmt::format("the table has {} rows but should have {}", got.rows(), right.rows())};
  if (right == got) return std::nullopt;
  if (right.width != got.width)
    return Mismatch{"wrong-stats",
                    fmt::format("the table has {} columns but should have {}", got.width, right.width)};
  const std::size_t row =
      (std::ranges::mismatch(right.cells, got.cells).in1 - right.cells.begin()) / right.width;
  Names faults;
  for (std::size_t place = 0; place < right.width; ++place) {
    const TableColumn& column = layout.columns.at(place);
    const auto [one, other] = std::pair(right.row(row)[place], got.row(row)[place]);
    if (one != other)
      faults.push_back(
          fmt::format("{} is {} but should be {}", column.name, column.text(other), column.text(one)));
  }
  Names keys;
  for (std::size_t place = 1; place < layout.keys; ++place)
    keys.push_back(fmt::format("{} {}", layout.columns.at(place).name, right.row(row)[place]));
  return Mismatch{"wrong-stats", fmt::format("{}: {}", fmt::join(keys, ", "), fmt::join(faults, ", "))};
}

std::optional<Mismatch> judge_item(const Operator& op, const Job& job, const Answer& right, const Answer& got,
                                   Accuracy claim) {
  if (!op.has_image())
    return right.table == got.table ? std::nullopt : judge_measures(op, job, right.table, got.table, claim);
  if (op.output == Holds::labels)
    return judge_labels(right, got, op.has_table(job.flags), depth_of(op, job.flags), claim);
  return judge_pixels(pixel_definition_of(op.name), job, right.image, got.image, claim);
}

std::optional<Mismatch> judge_case(const Case& test, const std::vector<Answer>& right,
                                   const std::vector<Answer>& got, Accuracy claim) {
  const Operator& op = test.descriptor();
  if (const auto misshapen = judge_shapes(right, got)) return misshapen;
  if (has_slices(test))
    return right == got ? std::nullopt : judge_case(stacked(test), stacked(right), stacked(got), claim);
  std::vector<std::optional<Mismatch>> judged(test.items.size());
  for_each_in_parallel(judged.size(), test.first_input().byte_count(), [&](std::size_t item) {
    if (right[item] != got[item])
      judged[item] = judge_item(op, test.job(item), right[item], got[item], claim);
  });
  std::optional<Mismatch> first;
  std::int64_t total = 0;
  double error_sum = 0;
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    std::optional<Mismatch>& found = judged[item];
    total += found ? found->total : right[item].image.samples();
    if (!found) continue;
    error_sum += found->bias * static_cast<double>(found->total);
    if (first) {
      first->wrong += found->wrong;
      first->worst = std::max(first->worst, found->worst);
    } else {
      first = std::move(found);
      if (test.items.size() > 1) first->first = fmt::format("image {}, {}", item, first->first);
    }
  }
  if (first && total > 0) {
    first->total = total;
    first->bias = error_sum / static_cast<double>(total);
  }
  return first;
}

std::uint64_t hash_of(const std::vector<Answer>& answers) {
  std::uint64_t hash = 0;
  for (const Answer& answer : answers)
    hash = fold_bytes(fold_bytes(hash, answer.image.bytes), std::as_bytes(std::span(answer.table.cells)));
  return hash;
}

std::string describe(const Mismatch& mismatch) {
  if (mismatch.unit.empty()) return mismatch.first;
  return fmt::format("{}; {} of {} samples differ ({:.3g}%), by at most {:.10g} {}, with a bias of {:+.3g}",
                     mismatch.first, mismatch.wrong, mismatch.total,
                     100.0 * static_cast<double>(mismatch.wrong) / static_cast<double>(mismatch.total),
                     mismatch.worst, mismatch.unit, mismatch.bias);
}

}  // namespace pixelproof
