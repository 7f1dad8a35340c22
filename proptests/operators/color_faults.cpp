#include "proptests/operators/color_faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ops/operators/color.hpp"
#include "proptests/diagnose/least_squares.hpp"
#include "proptests/operators/color_planes.hpp"

namespace pixelproof::color_op {
namespace {

using std::int64_t;
using Row = std::array<double, 3>;

/// Component k is `bases[k]` plus the sum of `factors[k][i] * (input[i] - origins[i])`.
struct Matrixing {
  std::array<Row, 3> factors{};
  Row origins{}, bases{};
  double divisor = 1;  ///< Of the factors.
  bool raises_luma = false, in_floats = false, takes_corners = false;
  std::optional<Rule> each_term{};
  std::optional<FrameAddressing> addressing{};
};

using MatrixEdits = std::vector<std::function<void(Matrixing&)>>;

Matrixing exact_matrixing(const Job& job) {
  const auto terms = terms_of(job);
  Matrixing exact;
  const bool reads_yuv = is_yuv(from(job.flags));
  if (reads_yuv) exact.origins = {range(job.flags) == ColorRange::limited ? 16.0 : 0.0, 128, 128};
  for (int component = 0; component < 3; ++component) {
    std::copy_n(terms[component].begin(), 3, exact.factors[component].begin());
    exact.bases[component] = reads_yuv ? 0 : terms[component][3];
  }
  return exact;
}

double component_by(const Matrixing& how, Source source) {
  if (how.raises_luma) source.components[0] = std::max(source.components[0], how.origins[0]);
  double sum = 0;
  for (int input = 0; input < 3; ++input) {
    const double factor = how.factors[source.wanted][input];
    const double level = source.components[input] - how.origins[input];
    if (how.in_floats) {
      sum = static_cast<float>(sum) + static_cast<float>(factor) * static_cast<float>(level);
    } else {
      sum += how.each_term ? to_whole(factor * level, *how.each_term) : factor * level;
    }
  }
  sum = sum / how.divisor + how.bases[source.wanted];
  return how.in_floats ? static_cast<float>(sum) : sum;
}

/// To multiples of 1 / `steps`. The factor at `balancing` takes what keeps each row's sum.
void quantise_factors(Matrixing& how, double steps, Rule rule, std::optional<int> balancing = {}) {
  for (Row& row : how.factors) {
    const double total = std::round((row[0] + row[1] + row[2]) * steps);
    for (double& factor : row) factor = to_whole(factor * steps, rule);
    if (balancing) row[*balancing] += total - (row[0] + row[1] + row[2]);
    for (double& factor : row) factor /= steps;
  }
}

/// Each block of 2 x 2 is its first pixel.
Image with_corners(Image image) {
  for (std::int64_t y = 0; y < image.height; ++y) {
    for (std::int64_t x = 0; x < image.width; ++x)
      std::copy_n(image.address(image.index(x & ~1, y & ~1, 0)), 3, image.address(image.index(x, y, 0)));
  }
  return image;
}

/// The factors that a sample of the output implies, as they are and as simpler numbers.
Suspects fitted_suspects(const Job& job, const Image& got, const Matrixing& exact) {
  constexpr int64_t most_pixels = 3000;
  constexpr double one_rounding = 0.42;
  constexpr double twelfths = 12;
  std::array<std::vector<double>, 3> rows;
  std::array<std::vector<double>, 3> targets;
  const ColorParameters parameters = parameters_of(job.flags);
  // A prime step falls in no one column.
  for (int64_t index = 0; index < std::min(got.pixels(), most_pixels); ++index) {
    const int64_t pixel = index * 1'000'003 % got.pixels();
    const std::vector<Source> sources =
        sources_of(job.inputs, parameters, {pixel % got.width, pixel / got.width, 1, 1});
    for (int channel = 0; channel < got.channels; ++channel) {
      const auto& [components, wanted] = sources[channel];
      const double target = got.get(pixel * got.channels + channel);
      if (target == 0 || target == 255) continue;
      for (int input = 0; input < 3; ++input)
        rows[wanted].push_back(components[input] - exact.origins[input]);
      targets[wanted].push_back(target);
    }
  }
  Matrixing fitted = exact;
  std::vector<Row> shown;
  double largest_change = 0;
  for (int component = 0; component < 3; ++component) {
    if (targets[component].empty() && got.channels == 1) continue;
    const auto fit =
        targets[component].size() < 24 ? std::nullopt : regress(rows[component], targets[component]);
    if (!fit || fit->residual > one_rounding || fit->uncertainty > 0.01) return {};
    for (int input = 0; input < 3; ++input)
      largest_change =
          std::max(largest_change, std::fabs(fit->weights[input] - exact.factors[component][input]) /
                                       (fit->uncertainty + 1e-4));
    std::ranges::copy(fit->weights, fitted.factors[component].begin());
    // Less than a level is the rounding's.
    if (std::fabs(fit->intercept - exact.bases[component]) > 0.8)
      fitted.bases[component] = std::round(fit->intercept + 0.25), largest_change = HUGE_VAL;
    shown.push_back(fitted.factors[component]);
  }
  if (largest_change < 5) return {};
  Names texts;
  for (std::size_t row = 0; row < shown.size(); ++row)
    texts.push_back(
        fmt::format("{:.3f} and {:+}", fmt::join(shown[row], ", "), std::round(fitted.bases[row])));
  Suspects all;
  for (const double steps : {twelfths, 1e2, 256.0, 1e3, 0x1p30}) {
    all.push_back({{"other-weights", fmt::format("its rows of factors are about {}", fmt::join(texts, "; "))},
                   stage::weights,
                   [=](Model& model) {
                     model.own<MatrixEdits>().emplace_back([=](Matrixing& how) {
                       std::tie(how.factors, how.bases) = std::tie(fitted.factors, fitted.bases);
                       quantise_factors(how, steps, Rule::nearest_away);
                       if (steps != twelfths) return;
                       // No double is a third, so a mean is a sum and a division.
                       how.divisor = twelfths;
                       for (Row& row : how.factors) {
                         for (double& factor : row) factor = std::round(factor * twelfths);
                       }
                     });
                   },
                   Suspect::Kind::fitted});
  }
  return all;
}

Suspect editing_matrix(Cause cause, stage::Set stages, const std::function<void(Matrixing&)>& edit) {
  return {std::move(cause), stages, [edit](Model& model) { model.own<MatrixEdits>().push_back(edit); }};
}

/// Half of a range: luma's levels and chroma's are separate constants in most code.
Suspects level_suspects(const Job& job) {
  const bool reads_yuv = is_yuv(from(job.flags));
  if (!reads_yuv && !is_yuv(into(job.flags))) return {};
  const bool is_limited = range(job.flags) == ColorRange::limited;
  const auto respan = [=](Matrixing& how, int component, double ratio) {
    for (int other = 0; other < 3; ++other) {
      if (reads_yuv) how.factors[other][component] /= ratio;
      if (!reads_yuv) how.factors[component][other] *= ratio;
    }
  };
  const auto zeros = reads_yuv ? &Matrixing::origins : &Matrixing::bases;
  Suspects all;
  const double luma_span = is_limited ? 219 : 255;
  const double chroma_span = is_limited ? 224 : 255;
  for (const double span : {219, 224, 255, 256}) {
    if (span == chroma_span) continue;
    all.push_back(
        editing_matrix({"other-range", fmt::format("its chroma spans {} levels, not {}", span, chroma_span)},
                       stage::coefficients, [=](Matrixing& how) {
                         for (const int component : {1, 2}) respan(how, component, span / chroma_span);
                       }));
  }
  for (const double black : {0, 16}) {
    for (const double span : {219, 255}) {
      if (black == (is_limited ? 16 : 0) && span == luma_span) continue;
      all.push_back(editing_matrix(
          {"other-range", fmt::format("its luma starts at {} and spans {} levels", black, span)},
          stage::coefficients, [=](Matrixing& how) {
            respan(how, 0, span / luma_span);
            (how.*zeros)[0] = black;
          }));
    }
  }
  for (const double centre : {127.5, 127.0})
    all.push_back(
        editing_matrix({"other-offset", fmt::format("its chroma is centred on {}, not 128", centre)},
                       stage::offset, [=](Matrixing& how) { (how.*zeros)[1] = (how.*zeros)[2] = centre; }));
  return all;
}

Suspects matrix_suspects(const Job& job) {
  Suspects all = level_suspects(job);
  const auto add = [&](Cause cause, stage::Set stages, const std::function<void(Matrixing&)>& edit) {
    all.push_back(editing_matrix(std::move(cause), stages, edit));
  };
  const auto factors = [&](const std::string& detail, const std::function<void(Matrixing&)>& edit) {
    add({"quantised-weights", "its factors are " + detail}, stage::weights, edit);
  };
  const bool reads_yuv = is_yuv(from(job.flags));
  for (const int bits : {8, 16, 15, 14, 10, 7, 6, 12, 13, 20}) {
    const double steps = std::ldexp(1, bits);
    const std::string unit = fmt::format("multiples of 2^-{}", bits);
    factors(unit, [=](Matrixing& how) { quantise_factors(how, steps, Rule::nearest_away); });
    factors(unit + ", truncated", [=](Matrixing& how) { quantise_factors(how, steps, Rule::toward_zero); });
    for (int input = 0; !reads_yuv && input < 3; ++input)
      factors(unit + ", that keep their sum",
              [=](Matrixing& how) { quantise_factors(how, steps, Rule::nearest_away, input); });
  }
  std::vector<std::pair<std::string, std::function<void(Matrixing&)>>> printed;
  for (const int decimals : {2, 3, 4}) {
    printed.emplace_back(fmt::format("rounded to {} decimals", decimals), [=](Matrixing& how) {
      quantise_factors(how, std::pow(10, decimals), Rule::nearest_away);
    });
  }
  // A much copied table, whose last digits are not the nearest.
  if (reads_yuv && matrix(job.flags) == ColorMatrix::bt601 && range(job.flags) == ColorRange::limited)
    printed.emplace_back("1.164, 1.596, 0.391, 0.813 and 2.018", [](Matrixing& how) {
      how.factors = {{{1.164, 0, 1.596}, {1.164, -0.391, -0.813}, {1.164, 2.018, 0}}};
    });
  for (const auto& [words, edit] : printed) {
    factors(words, edit);
    factors(words + ", truncated to 20 bits", [edit = edit](Matrixing& how) {
      edit(how);
      quantise_factors(how, 0x1p20, Rule::toward_zero);
    });
  }
  for (const Rule rule : {Rule::half_up, Rule::toward_zero, Rule::down})
    add({"rounding-per-term", rule == Rule::half_up ? "it rounds each product" : "it truncates each product"},
        stage::sum, [=](Matrixing& how) { how.each_term = rule; });
  add({"f32-arithmetic", "it works in f32"}, stage::sum, [](Matrixing& how) { how.in_floats = true; });
  if (reads_yuv && job.inputs.size() == 1 && chroma(job.flags) == Chroma::repeat) {
    for (const auto& [cause, addressing] : addressing_faults(job.inputs[0], from(job.flags)))
      add(cause, stage::addressing,
          [addressing = addressing](Matrixing& how) { how.addressing = addressing; });
  }
  if (is_yuv(into(job.flags)))
    add({"other-chroma", "it takes each block's chroma from its first pixel"}, stage::operands,
        [](Matrixing& how) { how.takes_corners = true; });
  if (reads_yuv && range(job.flags) == ColorRange::limited)
    add({"other-clamp", "it raises luma to 16 first"}, stage::decoding,
        [](Matrixing& how) { how.raises_luma = true; });
  return all;
}

}  // namespace

Staged stages(const PixelDefinition& definition, const Job& job, const Image& got) {
  const auto corners = std::make_shared<std::vector<Image>>();
  if (is_yuv(into(job.flags))) corners->push_back(with_corners(job.inputs[0]));
  const auto compute = [&, corners, exact = exact_matrixing(job)](const Model& model) -> Values {
    if (model.is_defined()) return defined_values(definition, job, model);
    Matrixing how = exact;
    for (const auto& edit : std::any_cast<const MatrixEdits&>(model.stages)) edit(how);
    return [&job, corners, how, parameters = parameters_of(job.flags)](const Region& region) {
      std::vector<Source> sources = how.addressing
                                        ? sources_found(job.inputs[0], parameters, *how.addressing, region)
                                        : sources_of(job.inputs, parameters, region);
      if (how.takes_corners) {
        std::ranges::transform(
            sources, sources_of(*corners, parameters, region), sources.begin(),
            [](const Source& own, const Source& corner) { return own.wanted == 0 ? own : corner; });
      }
      reference::Proxies values(sources.size());
      std::ranges::transform(sources, values.begin(),
                             [&](const Source& source) { return component_by(how, source); });
      return values;
    };
  };
  Suspects all = matrix_suspects(job);
  std::ranges::move(fitted_suspects(job, got, exact_matrixing(job)), std::back_inserter(all));
  return {std::move(all), compute};
}

}  // namespace pixelproof::color_op
