// Runs a blend, faults and all. Products stay whole numbers until one last division, so ties stay ties.
#include "ops/operators/composite.hpp"
#include "proptests/operators/composite_faults.hpp"

namespace pixelproof::composite_op {
namespace {

class Blender {
 public:
  Blender(const Job& job, const Model& model)
      : inputs_(job.inputs),
        how_(parameters_of(model.flags)),
        blend_(model.stages.has_value() ? std::any_cast<Blend>(model.stages) : Blend{}),
        addressing_(model.addressing),
        rule_(model.store.rule),
        masked_(is_masked(job)),
        is_float_(is_floating(inputs_[0].type)),
        straight_in_(!masked_ && how_.alpha_in == Alpha::straight),
        straight_out_(!masked_ && how_.alpha_out == Alpha::straight),
        channels_(inputs_[0].channels),
        one_(is_float_ ? 1 : highest_of(inputs_[0].type)) {}

  reference::Proxies operator()(const Region& region) const {
    const auto read = [&](int input) {
      std::vector<double> samples =
          samples_found(inputs_[input], input < 2 ? addressing_ : Addressing{}, region);
      for (std::size_t index = 0; is_float_ && index < samples.size(); ++index)
        samples[index] = samples[index] > 0 ? std::min(samples[index], 1.0) : 0;
      return samples;
    };
    const std::vector<double> top = read(blend_.swaps_layers ? 1 : 0);
    const std::vector<double> bottom = read(blend_.swaps_layers ? 0 : 1);
    const std::vector<double> mask = masked_ ? read(2) : std::vector<double>();
    reference::Proxies out(top.size());
    for (std::size_t first = 0, pixel = 0; first < out.size(); first += channels_, ++pixel) {
      const std::size_t last = first + channels_ - 1;
      const Pixel in{&top[first], &bottom[first], masked_ ? mask[pixel] : top[last], bottom[last]};
      blend_.floats ? in_floats(in, &out[first]) : in_whole_numbers(in, &out[first]);
      if (!masked_) change_alpha(in, &out[first]);
    }
    return out;
  }

 private:
  struct Pixel {
    const double *top, *bottom;
    double top_alpha, bottom_alpha;
  };
  /// A factor that is always 0 or 1 costs a kernel no product, and so no division.
  template <class Real>
  struct Factor {
    Real value;
    bool varies = true;
  };

  /// Fa and Fb, given the top's alpha and what it lets through.
  template <class Real>
  [[nodiscard]] std::pair<Factor<Real>, Factor<Real>> factors(Real one, Real top, Real through,
                                                              Real bottom) const {
    if (masked_) return {{top}, {through}};
    switch (how_.mode) {
      case CompositeMode::over:
        return {{one, false}, {through}};
      case CompositeMode::in:
        return {{bottom}, {0, false}};
      case CompositeMode::out:
        return {{one - bottom}, {0, false}};
      case CompositeMode::atop:
        return {{bottom}, {through}};
      case CompositeMode::exclusive:
        return {{one - bottom}, {through}};
      default:
        return {{one, false}, {one, false}};
    }
  }

  [[nodiscard]] std::pair<double, double> weights_for(double alpha) const {
    const double stretched = alpha + (2 * alpha > one_ ? 1 : 0);
    switch (blend_.weights) {
      case Blend::Weights::a_and_256_less:
        return {alpha, one_ + 1 - alpha};
      case Blend::Weights::one_more_and_256_less:
        return {alpha + 1, one_ + 1 - alpha};
      case Blend::Weights::one_more_and_255_less:
        return {alpha + 1, one_ - alpha};
      case Blend::Weights::stretched:
        return {stretched, one_ + 1 - stretched};
      default:
        return {alpha, one_ - alpha};
    }
  }

  /// A channel's premultiplied result, times the square of the largest sample.
  [[nodiscard]] double sum_for(const Pixel& in, int channel, site::Set sites, bool as_colour = false) const {
    const bool is_chosen = blend_.factors && (blend_.factors->with_alpha || channel < channels_ - 1);
    const bool is_straight = !is_chosen && (as_colour || (straight_in_ && channel < channels_ - 1));
    const auto at = [&](site::Set site) { return (sites & site) != 0; };
    const auto divided = [&](double term) { return blend_.divide(term / one_, rule_) * one_ * one_; };
    const auto [weight, through] =
        sites != 0 ? weights_for(in.top_alpha) : std::pair(in.top_alpha, one_ - in.top_alpha);
    const double bottom_alpha =
        blend_.ignores_bottom_alpha && channel < channels_ - 1 ? one_ : in.bottom_alpha;
    const auto chosen = [all = std::array{0.0, one_, weight, through, bottom_alpha, one_ - bottom_alpha}](
                            int index) { return Factor<double>{all.at(index), index > 1}; };
    const auto [fa, fb] = is_chosen ? std::pair(chosen(blend_.factors->top), chosen(blend_.factors->bottom))
                                    : factors(one_, weight, through, bottom_alpha);
    const auto premultiplied = [&](double sample, double alpha) {
      if (!is_straight) return sample * one_;
      return at(site::premultiplying) ? blend_.divide(sample * alpha, rule_) * one_ : sample * alpha;
    };
    const bool owes_division = (is_straight && !at(site::premultiplying)) || at(site::every_factor);
    const double below = premultiplied(in.bottom[channel], bottom_alpha);
    double upper = premultiplied(in.top[channel], weight) * fa.value;
    double lower = below * fb.value;
    if (at(site::bottom_weight))
      lower =
          blend_.divide(bottom_alpha * fb.value, rule_) * one_ * (is_straight ? in.bottom[channel] : one_);
    if (at(site::top_term) && (fa.varies || owes_division)) upper = divided(upper);
    if (at(site::bottom_term) && (fb.varies || owes_division)) lower = divided(lower);
    if (at(site::complement)) lower = below * one_ - divided(below * one_ - lower);
    if (at(site::difference)) return below * one_ + divided(upper + lower - below * one_);
    return at(site::sum) ? divided(upper + lower) : upper + lower;
  }

  void in_whole_numbers(const Pixel& in, double* out) const {
    const int last = channels_ - 1;
    const double square = one_ * one_;
    const bool spares_alpha = !masked_ && blend_.channels == Blend::Channels::colours;
    double divisor = square;
    if (straight_out_ && !blend_.ignores_bottom_alpha && !blend_.factors)
      divisor = std::min(sum_for(in, last, blend_.channels == Blend::Channels::all ? blend_.sites : 0) / one_,
                         square);
    for (int channel = 0; channel <= last; ++channel) {
      const site::Set sites = channel == last && spares_alpha ? 0 : blend_.sites;
      const double by = channel == last ? square : divisor;
      double level = by > 0 ? sum_for(in, channel, sites) / by : 0;
      if (const auto& table = blend_.alpha_reciprocal; table && channel < last && by > 0) {
        const double steps = std::ldexp(1, table->first);
        level = sum_for(in, channel, sites) / square * to_whole(square * steps / by, table->second) / steps;
      }
      if (blend_.share_bits && channel < last && by > 0) level = mixed(in, channel, by);
      // An integer's store clamps, or fails to.
      if (is_float_ || (sites & site::result) != 0) level = std::min(level, one_);
      out[channel] = (sites & site::result) != 0 ? level * one_ / (one_ + 1) : level;
    }
  }

  [[nodiscard]] double mixed(const Pixel& in, int channel, double alpha) const {
    const double steps = std::ldexp(1, *blend_.share_bits);
    const double fa = factors(one_, in.top_alpha, one_ - in.top_alpha, in.bottom_alpha).first.value;
    const double share = std::floor(in.top_alpha * fa * one_ * steps / alpha);
    const double sum = in.top[channel] * share + in.bottom[channel] * (one_ * steps - share);
    if (!blend_.shifts_mixture) return sum / (one_ * steps);
    const double raised = sum + (one_ + 1) / 2 * steps;
    return std::floor((raised + std::floor(raised / (one_ + 1))) / ((one_ + 1) * steps));
  }

  void in_floats(const Pixel& in, double* out) const {
    const Blend::Floats floats = *blend_.floats;
    const auto one = static_cast<float>(one_);
    const auto unit = [&](float sample) { return floats.by_reciprocal ? sample * (1 / one) : sample / one; };
    const float top_alpha = unit(in.top_alpha);
    const float bottom_alpha = unit(in.bottom_alpha);
    const auto both = factors(1.0F, top_alpha, 1 - top_alpha, bottom_alpha);
    const auto sum_of = [&](float upper, float lower) {
      lower *= both.second.value;
      return floats.fused ? std::fma(upper, both.first.value, lower) : upper * both.first.value + lower;
    };
    const float alpha = std::min(sum_of(top_alpha, bottom_alpha), 1.0F);
    for (int channel = 0; channel < channels_; ++channel) {
      const auto colour = [&](float sample, float own_alpha) {
        return (floats.scales_colours ? unit(sample) : sample) * (straight_in_ ? own_alpha : 1);
      };
      float level = sum_of(colour(in.top[channel], top_alpha), colour(in.bottom[channel], bottom_alpha));
      if (straight_out_) level = alpha > 0 ? level / alpha : 0;
      out[channel] = std::min(floats.scales_colours ? level * one : level, one);
    }
    if (!masked_) out[channels_ - 1] = alpha * one;
  }

  void change_alpha(const Pixel& in, double* out) const {
    double& alpha = out[channels_ - 1];
    if (blend_.shown_when_clear && alpha == 0)
      std::copy_n(*blend_.shown_when_clear == 0 ? in.top : in.bottom, channels_ - 1, out);
    if (blend_.alpha == Blend::AlphaOut::exact) return;
    const double top = in.top_alpha;
    const double bottom = in.bottom_alpha;
    if (blend_.alpha == Blend::AlphaOut::as_colour || blend_.alpha == Blend::AlphaOut::squared) {
      // As one more colour, so by the same arithmetic.
      const Pixel alphas{in.top, in.bottom, top, blend_.alpha == Blend::AlphaOut::squared ? bottom : one_};
      alpha = sum_for(alphas, channels_ - 1, blend_.sites, true) / (one_ * one_);
      return;
    }
    const std::array others{top, bottom, std::max(top, bottom), std::min(top + bottom, one_), one_};
    alpha = others.at(static_cast<int>(blend_.alpha) - static_cast<int>(Blend::AlphaOut::top));
  }

  const std::vector<Image>& inputs_;
  CompositeParameters how_;
  Blend blend_;
  Addressing addressing_;
  Rule rule_;
  bool masked_, is_float_, straight_in_, straight_out_;
  int channels_;
  double one_;
};

}  // namespace

Values blended(const Job& job, const Model& model) { return Blender(job, model); }

}  // namespace pixelproof::composite_op
