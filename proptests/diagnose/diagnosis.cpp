#include "proptests/diagnose/diagnosis.hpp"

#include <fmt/format.h>

#include "harness/compare/compare.hpp"
#include "ops/volume.hpp"
#include "proptests/diagnose/pixels.hpp"
#include "proptests/properties.hpp"

namespace pixelproof {

Names names_in(const std::vector<Fit>& fits) {
  Names names;
  for (const Fit& fit : fits) {
    for (const Cause& cause : fit) {
      if (std::ranges::count(names, cause.name) == 0) names.push_back(cause.name);
    }
  }
  return names;
}

std::string box_text(const Region& box) {
  const auto span = [](std::int64_t first, std::int64_t count) {
    return count == 1 ? fmt::to_string(first) : fmt::format("{} to {}", first, first + count - 1);
  };
  return fmt::format("in x {}, y {}", span(box.x, box.width), span(box.y, box.height));
}

Diagnosis diagnose_item(const Operator& op, const Job& job, const Answer& right, const Answer& got) {
  if (const auto own = properties_of(op.name).diagnose) return own(job, right, got);
  if (!op.has_image()) return wrong_stats();
  return diagnose_pixels(pixel_definition_of(op.name), job, right.image, got.image);
}

Diagnosis diagnose_case(const Case& test, const std::vector<Answer>& got, std::vector<Answer> right) {
  if (got.size() != test.items.size()) return {};
  if (right.empty()) right = reference_answers(test);
  if (judge_shapes(right, got)) return {};
  if (has_slices(test)) return diagnose_case(stacked(test), stacked(got), stacked(right));
  const auto [one, other] = std::ranges::mismatch(right, got);
  return one == right.end() ? Diagnosis{}
                            : diagnose_item(test.descriptor(), test.job(one - right.begin()), *one, *other);
}

}  // namespace pixelproof
