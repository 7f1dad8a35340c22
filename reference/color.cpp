#include "reference/color.hpp"

#include "ops/operators/color.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::color_op {
namespace {

using reference::Ball;
using reference::Balls;
using reference::Exact;
using reference::Rational;
using std::int64_t;
using Triple = std::array<Rational, 3>;

/// Between stored R, G, B and stored Y, U, V.
class Standard {
 public:
  explicit Standard(const ColorParameters& parameters)
      : limited_(parameters.into != ColorFormat::gray && parameters.range == ColorRange::limited) {
    const auto index = static_cast<std::size_t>(parameters.matrix.value_or(ColorMatrix::bt601));
    kr_ = Rational(std::array{2990, 2126, 2627}.at(index)) / 10000;
    kb_ = Rational(std::array{1140, 722, 593}.at(index)) / 10000;
  }

  [[nodiscard]] Triple yuv(const Triple& stored) const {
    const Rational r = stored[0] / 255;
    const Rational b = stored[2] / 255;
    const Rational y = kr_ * r + (1 - kr_ - kb_) * stored[1] / 255 + kb_ * b;
    return {black() + luma_span() * y, 128 + chroma_span() * (b - y) / (2 - 2 * kb_),
            128 + chroma_span() * (r - y) / (2 - 2 * kr_)};
  }

  [[nodiscard]] Triple rgb(const Triple& stored) const {
    const Rational y = (stored[0] - black()) / luma_span();
    const Rational b = y + (stored[1] - 128) / chroma_span() * (2 - 2 * kb_);
    const Rational r = y + (stored[2] - 128) / chroma_span() * (2 - 2 * kr_);
    return {255 * r, 255 * (y - kr_ * r - kb_ * b) / (1 - kr_ - kb_), 255 * b};
  }

 private:
  [[nodiscard]] int black() const { return limited_ ? 16 : 0; }
  [[nodiscard]] int luma_span() const { return limited_ ? 219 : 255; }
  [[nodiscard]] int chroma_span() const { return limited_ ? 224 : 255; }

  bool limited_;
  Rational kr_, kb_;
};

class Conversion {
 public:
  explicit Conversion(const Job& job) : Conversion(job.inputs, parameters_of(job.flags)) {}
  Conversion(const std::vector<Image>& planes, const ColorParameters& how)
      : planes_(planes),
        in_(planes[0]),
        how_(how),
        standard_(how_),
        height_(is_yuv(how_.from) && planes_.size() == 1 ? in_.height / 3 * 2 : in_.height) {}

  [[nodiscard]] int channels() const { return is_yuv(how_.from) ? 3 : 1; }
  [[nodiscard]] Triple mapped(const Triple& stored) const {
    return is_yuv(how_.from) ? standard_.rgb(stored) : standard_.yuv(stored);
  }

  [[nodiscard]] Source source(int64_t x, int64_t y, int channel) const {
    if (is_yuv(how_.from))
      return {{in_.get(in_.index(x, y, 0)), chroma_at(x, y, 1), chroma_at(x, y, 2)},
              how_.into == ColorFormat::bgr ? 2 - channel : channel};
    if (y < height_) return {{colour(x, y, 0), colour(x, y, 1), colour(x, y, 2)}, 0};
    const int64_t place = (y - height_) * in_.width + x;
    const int64_t count = in_.width * height_ / 4;
    const bool is_i420 = how_.into == ColorFormat::i420;
    const auto [row, column] = std::div(is_i420 ? place % count : place / 2, in_.width / 2);
    const bool is_second = is_i420 ? place >= count : place % 2 == 1;
    return {{block_mean(column, row, 0), block_mean(column, row, 1), block_mean(column, row, 2)},
            is_second == (how_.into == ColorFormat::nv21) ? 1 : 2};
  }

 private:
  [[nodiscard]] double colour(int64_t x, int64_t y, int component) const {
    return in_.get(
        in_.index(std::max<int64_t>(x, 0), y, how_.from == ColorFormat::bgr ? 2 - component : component));
  }

  [[nodiscard]] double block_mean(int64_t column, int64_t row, int component) const {
    const auto both_rows = [&](int64_t x) {
      return (colour(x, 2 * row, component) + colour(x, 2 * row + 1, component)) / 2;
    };
    const int64_t x = 2 * column;
    return how_.chroma == Chroma::left ? (both_rows(x - 1) + 2 * both_rows(x) + both_rows(x + 1)) / 4
                                       : (both_rows(x) + both_rows(x + 1)) / 2;
  }

  [[nodiscard]] double stored_chroma(int64_t column, int64_t row, int component) const {
    const int64_t across = in_.width / 2;
    const int64_t place =
        std::clamp<int64_t>(row, 0, height_ / 2 - 1) * across + std::clamp<int64_t>(column, 0, across - 1);
    const int64_t second = (component == 1) == (how_.from == ColorFormat::nv21) ? 1 : 0;
    if (planes_.size() > 1)
      return planes_.size() == 3 ? planes_[component].get(place) : planes_[1].get(2 * place + second);
    return in_.get(in_.width * height_ + (how_.from == ColorFormat::i420
                                              ? second * across * height_ / 2 + place
                                              : 2 * place + second));
  }

  [[nodiscard]] double chroma_at(int64_t x, int64_t y, int component) const {
    if (how_.chroma == Chroma::repeat) return stored_chroma(x / 2, y / 2, component);
    const auto between = [](double at, auto sample) {
      const double before = std::floor(at);
      return (1 - (at - before)) * sample(static_cast<int64_t>(before)) +
             (at - before) * sample(static_cast<int64_t>(before) + 1);
    };
    const double across = (static_cast<double>(x) - (how_.chroma == Chroma::center ? 0.5 : 0)) / 2;
    return between((static_cast<double>(y) - 0.5) / 2, [&](int64_t row) {
      return between(across, [&](int64_t column) { return stored_chroma(column, row, component); });
    });
  }

  const std::vector<Image>& planes_;
  const Image& in_;
  ColorParameters how_;
  Standard standard_;
  int64_t height_;
};

/// One component of the map, which is affine, in whole numbers over a divisor so that ties stay exact.
struct WholeForm {
  WholeForm(const Conversion& conversion, int wanted) {
    const Rational constant = conversion.mapped({0, 0, 0})[wanted];
    const std::array<Rational, 4> parts{conversion.mapped({1, 0, 0})[wanted] - constant,
                                        conversion.mapped({0, 1, 0})[wanted] - constant,
                                        conversion.mapped({0, 0, 1})[wanted] - constant, constant};
    mpz_class common = 1;
    for (const Rational& part : parts) common = lcm(common, part.get_den());
    // None passes 2^53: the divisor is at most 255^2 x 10^8.
    std::ranges::transform(parts, terms.begin(),
                           [&](const Rational& part) { return Rational(part * common).get_d(); });
    divisor = common.get_d();
  }

  [[nodiscard]] Ball of(const std::array<double, 3>& components) const {
    return (Ball(terms[0]) * components[0] + Ball(terms[1]) * components[1] + Ball(terms[2]) * components[2] +
            terms[3]) /
           divisor;
  }

  std::array<double, 4> terms{};
  double divisor;
};

/// A dozen roundings in `f32`, of terms that stay below 1024.
constexpr double f32_error = 12 * 1024 * 0x1p-24;

class ColorDefinition final : public PixelDefinition {
 public:
  ColorDefinition() : PixelDefinition(ColorProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    const Conversion conversion(job);
    std::vector<Exact> channels(conversion.channels(), Exact(region.height, region.width));
    for (int channel = 0; channel < conversion.channels(); ++channel) {
      for (int64_t y = 0; y < region.height; ++y) {
        for (int64_t x = 0; x < region.width; ++x) {
          const auto [parts, wanted] = conversion.source(region.x + x, region.y + y, channel);
          channels[channel].finite(y, x) = conversion.mapped({parts[0], parts[1], parts[2]})[wanted];
        }
      }
    }
    return channels;
  }

  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    const Conversion conversion(job);
    const std::array<WholeForm, 3> forms{{{conversion, 0}, {conversion, 1}, {conversion, 2}}};
    const std::vector<Source> sources = sources_of(job.inputs, parameters_of(job.flags), region);
    Balls values(sources.size());
    std::ranges::transform(sources, values.begin(),
                           [&](const Source& each) { return forms[each.wanted].of(each.components); });
    return values;
  }

  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    std::vector<Exact> bounds = PixelDefinition::error_bound(job, region);
    for (Exact& bound : bounds) bound.finite.setConstant(f32_error);
    return bounds;
  }

  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    Balls bounds(region.width * region.height * op.output_shape(job).channels, f32_error);
    return bounds;
  }
};

const bool defined = define(std::make_unique<ColorDefinition>());

}  // namespace

std::vector<Source> sources_of(const std::vector<Image>& planes, const ColorParameters& parameters,
                               const Region& region) {
  const Conversion conversion(planes, parameters);
  std::vector<Source> sources;
  sources.reserve(region.width * region.height * conversion.channels());
  for (int64_t y = region.y; y < region.y + region.height; ++y) {
    for (int64_t x = region.x; x < region.x + region.width; ++x) {
      for (int channel = 0; channel < conversion.channels(); ++channel)
        sources.push_back(conversion.source(x, y, channel));
    }
  }
  return sources;
}

std::array<std::array<double, 4>, 3> terms_of(const Job& job) {
  std::array<std::array<double, 4>, 3> all{};
  for (int wanted = 0; wanted < 3; ++wanted) {
    const WholeForm form(Conversion(job), wanted);
    std::ranges::transform(form.terms, all[wanted].begin(), [&](double term) { return term / form.divisor; });
  }
  return all;
}

}  // namespace pixelproof::color_op
