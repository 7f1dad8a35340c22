#include "cli/wide_convert.hpp"

#include <cmath>

#include <fmt/format.h>

#include "harness/compare/pixels.hpp"
#include "ops/operators/convert.hpp"
#include "reference/exact.hpp"
#include "runtime/parallel.hpp"

namespace pixelproof::cli {
namespace {

class WideConverter {
 public:
  explicit WideConverter(const Flags& flags)
      : scale_(convert_op::scale(flags)),
        offset_(convert_op::offset(flags)),
        divisor_(parameter::divisor(flags)),
        type_(parameter::to(flags, Type::f32)),
        rounding_(parameter::rounding(flags)) {}

  [[nodiscard]] Image convert(const StoredImage& in) const {
    Image out(in.shape_as(type_));
    for_each_in_parallel(out.height, out.byte_count(), [&](std::int64_t y) {
      for (std::int64_t at = out.index(0, y, 0); at < out.index(0, y + 1, 0); ++at)
        out.set(at, convert(in.get(at)));
    });
    return out;
  }

 private:
  [[nodiscard]] double convert(Number sample) const {
    const Number term = sample * scale_ / divisor_;
    if (!std::isfinite(term)) return rounded(term);
    // Each of four operations errs by at most 2^-64 of these magnitudes, and rounding is monotonic.
    const Number margin = (std::fabs(term) + std::fabs(offset_)) * 0x1p-60L;
    const double low = rounded(term + offset_ - margin);
    const double high = rounded(term + offset_ + margin);
    if (low == high && std::signbit(low) == std::signbit(high)) return low;
    const auto head = static_cast<double>(sample);
    const reference::Rational exact = reference::Rational(head) + static_cast<double>(sample - head);
    return reference::round_once(reference::Rational(exact * scale_ / divisor_ + offset_), type_, rounding_);
  }

  [[nodiscard]] double rounded(Number value) const {
    if (std::isnan(value)) return is_floating(type_) ? std::numeric_limits<double>::quiet_NaN() : 0;
    if (is_floating(type_)) return nearest_float(type_, value);
    const Number whole = rounding_ == Rounding::nearest_even   ? std::rint(value)
                         : rounding_ == Rounding::nearest_away ? std::round(value)
                                                               : std::trunc(value);
    return static_cast<double>(std::clamp<Number>(whole, lowest_of(type_), highest_of(type_)));
  }

  double scale_, offset_;
  int divisor_;
  Type type_;
  Rounding rounding_;
};

}  // namespace

std::vector<Answer> right_answers(const LoadedCase& loaded) {
  if (loaded.wide.empty()) return reference_answers(loaded.test);
  const WideConverter converter(loaded.test.flags);
  std::vector<Answer> answers;
  answers.reserve(loaded.wide.size());
  for (const StoredImage& image : loaded.wide) answers.push_back({converter.convert(image)});
  return answers;
}

std::optional<Mismatch> judge_wide(const LoadedCase& loaded, const std::vector<Answer>& right,
                                   const std::vector<Answer>& got) {
  const auto [one, other] = std::ranges::mismatch(right, got);
  if (one == right.end()) return std::nullopt;
  const auto item = one - right.begin();
  const std::int64_t sample =
      (std::ranges::mismatch(one->image.bytes, other->image.bytes).in1 - one->image.bytes.begin()) /
      size_of(one->image.type);
  return Mismatch{.first = fmt::format("{}where the input's {}, the output is {} but should be {}",
                                       right.size() > 1 ? fmt::format("image {}, ", item) : "",
                                       loaded.wide[item].describe(sample), sample_text(other->image, sample),
                                       sample_text(one->image, sample))};
}

}  // namespace pixelproof::cli
