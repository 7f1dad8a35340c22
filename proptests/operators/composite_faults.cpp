#include "proptests/operators/composite_faults.hpp"

#include <fmt/format.h>

#include "ops/operators/composite.hpp"
#include "proptests/diagnose/shortcuts.hpp"

namespace pixelproof::composite_op {
namespace {

using Division = std::function<double(double, Rule)>;

struct Sites {
  site::Set set;
  const char* words;
};

class BlendFaults {
 public:
  explicit BlendFaults(const Job& job)
      : job_(job),
        how_(parameters_of(job.flags)),
        masked_(is_masked(job)),
        straight_in_(!masked_ && how_.alpha_in == Alpha::straight),
        straight_out_(!masked_ && how_.alpha_out == Alpha::straight),
        one_(highest_of(job.inputs[0].type)) {}

  Suspects all() && {
    if (!is_floating(job_.inputs[0].type)) add_divisions();
    for (int choice = 0; choice < (is_floating(job_.inputs[0].type) ? 2 : 8); ++choice) {
      const Blend::Floats floats{choice / 4 == 1, choice / 2 % 2 == 1, choice % 2 == 1};
      add({"f32-arithmetic",
           fmt::format("it works in f32{}{}{}", floats.scales_colours ? ", from 0 to 1" : "",
                       floats.by_reciprocal ? fmt::format(", times 1/{}", one_) : "",
                       floats.fused ? ", with fused multiply-adds" : "")},
          stage::sum | stage::division, [=](Blend& blend) { blend.floats = floats; })
          .kind = Suspect::Kind::common;
    }
    add({"swapped-inputs",
         masked_ ? "it swaps top and bottom, or inverts the mask" : "it swaps top and bottom"},
        stage::operands, [](Blend& blend) { blend.swaps_layers = true; })
        .kind = Suspect::Kind::textbook;
    if (!masked_) add_alphas();
    add_factors();
    return std::move(all_);
  }

 private:
  Suspect& add(Cause cause, stage::Set stages, const std::function<void(Blend&)>& edit) {
    return all_.emplace_back(
        Suspect{std::move(cause), stages, [edit](Model& model) { edit(model.own<Blend>()); }});
  }

  Suspect& dividing(const std::string& name, const std::string& how, Sites sites, const Division& divide,
                    Blend::Channels channels = Blend::Channels::all,
                    Blend::Weights weights = Blend::Weights::exact) {
    const char* which = channels == Blend::Channels::colours ? ", for the colours alone" : "";
    return add({name, fmt::format("{}, in {}{}", how, sites.words, which)}, stage::division,
               [=](Blend& blend) {
                 std::tie(blend.sites, blend.divide, blend.channels, blend.weights) =
                     std::tie(sites.set, divide, channels, weights);
               });
  }

  void add_divisions() {
    const double one = one_;
    constexpr Sites whole{site::sum, "the sum"};
    constexpr Sites each_term{site::top_term | site::bottom_term, "each term"};
    std::vector<Sites> usual{whole, each_term, {site::bottom_term, "the bottom's term"}};
    std::vector<Sites> rare{{site::top_term, "the top's term"},
                            {site::every_factor | each_term.set, "each term, even where the factor is 1"},
                            {site::complement | site::top_term, "what it takes from the bottom"},
                            {site::difference, "the step from bottom to top"}};
    if (straight_in_) {
      usual.push_back({site::premultiplying | each_term.set, "every product"});
      rare.insert(rare.end(), {{site::premultiplying, "premultiplying"},
                               {site::premultiplying | site::sum, "premultiplying, and the sum"},
                               {site::bottom_weight, "the bottom's weight"},
                               {site::bottom_weight | site::sum, "the bottom's weight, and the sum"},
                               {site::bottom_weight | each_term.set, "the bottom's weight, and each term"}});
    }
    rare.insert(rare.begin(), usual.begin(), usual.end());
    std::vector channels{Blend::Channels::all};
    if (!masked_) channels.push_back(Blend::Channels::colours);
    if (straight_out_) channels.push_back(Blend::Channels::all_but_the_divisor);

    const std::string by_shift = fmt::format("it divides by {}, not {}", one + 1, one);
    const Division shifted = [one](double product, Rule rule) { return to_whole(product / (one + 1), rule); };
    dividing("unscaled", fmt::format("it does not divide by {}", one), whole,
             [](double product, Rule) { return product; });
    const Division exact = [one](double product, Rule rule) { return to_whole(product / one, rule); };
    dividing("divide-by-256", by_shift, {site::result, "the result"}, shifted).kind = Suspect::Kind::textbook;
    for (const Blend::Channels which : channels) {
      if (which == Blend::Channels::colours)
        dividing("divide-by-256", by_shift, {site::result, "the result"}, shifted, which);
      for (const Sites& sites : rare) {
        dividing("divide-by-256", by_shift, sites, shifted, which).rounds_early = true;
        if (sites.set != site::sum) {
          dividing("rounding-per-term", "it rounds", sites, exact, which).rounds_early = true;
        } else if (straight_out_ && which != Blend::Channels::all_but_the_divisor) {
          dividing("rounding-per-pass", "it rounds before it divides by alpha", sites, exact, which)
              .rounds_early = true;
        }
      }
      for (const auto& [weights, words] : {std::pair(Blend::Weights::a_and_256_less, "a and {1} - a"),
                                           {Blend::Weights::one_more_and_256_less, "a + 1 and {1} - a"},
                                           {Blend::Weights::one_more_and_255_less, "a + 1 and {0} - a"},
                                           {Blend::Weights::stretched, "a stretched to {1}, and the rest"}}) {
        for (const Sites& sites : std::span(usual).first(3)) {
          dividing("divide-by-256",
                   by_shift + ", with weights of " + fmt::format(fmt::runtime(words), one, one + 1), sites,
                   shifted, which, weights)
              .rounds_early = true;
        }
      }
    }
    if (straight_out_) usual.push_back(whole);
    for (const Sites& sites : usual) {
      const auto which = straight_out_ && &sites == &usual.back() ? Blend::Channels::all_but_the_divisor
                                                                  : Blend::Channels::all;
      for (const Shortcut& shortcut : shortcuts_for(one))
        dividing(
            "approximate-255", shortcut.words, sites,
            [by = shortcut.quotient](double product, Rule) { return by(product); }, which);
    }
    for (const int bits : straight_out_ ? std::vector{8, 16, 24} : std::vector<int>()) {
      for (const Rule rule : {Rule::down, Rule::half_up}) {
        add({"reciprocal", fmt::format("it multiplies by {} / alpha, {} to {} bits", one,
                                       rule == Rule::down ? "truncated" : "rounded", bits)},
            stage::passes, [=](Blend& blend) { blend.alpha_reciprocal = {bits, rule}; });
      }
    }
    for (const Sites& sites :
         {each_term, Sites{site::top_term, "the top's term"}, Sites{site::bottom_term, "the bottom's term"}})
      dividing("unscaled", fmt::format("it does not divide by {}", one), sites,
               [](double product, Rule) { return product; });
    if (straight_in_ && straight_out_) add_mixtures();
  }

  void add_mixtures() {
    for (int bits = 0; bits <= 8; ++bits) {
      for (const bool shifts : {false, true}) {
        add({"quantised-weights",
             fmt::format("it mixes the colours by a truncated multiple of 1/{}{}", std::ldexp(one_, bits),
                         shifts ? ", and divides by shifts" : "")},
            stage::weights | stage::division, [=](Blend& blend) {
              std::tie(blend.share_bits, blend.shifts_mixture) = std::pair(bits, shifts);
            });
      }
    }
  }

  /// Every pair that a graphics API lets one choose.
  void add_factors() {
    constexpr std::array words{
        "0", "1", "the top's alpha", "1 - the top's alpha", "the bottom's alpha", "1 - the bottom's alpha"};
    const int count = masked_ ? 4 : 6;
    for (int pair = 1; pair < count * count; ++pair) {
      for (const bool with_alpha : masked_ ? std::vector{true} : std::vector{false, true}) {
        const Blend::Factors factors{pair / count, pair % count, with_alpha};
        add({"other-mode", fmt::format("it takes the top's {} times {}, plus the bottom's times {}",
                                       with_alpha ? "samples" : "colours", words.at(factors.top),
                                       words.at(factors.bottom))},
            stage::window | stage::coefficients, [=](Blend& blend) { blend.factors = factors; });
      }
    }
  }

  void add_alphas() {
    const auto other_kind = [&](const Choice<Alpha>& kind) {
      return std::pair(kind.name, kind(job_.flags) == Alpha::straight ? "premultiplied" : "straight");
    };
    for (const Flags& change : {Flags{other_kind(alpha_in)}, Flags{other_kind(alpha_out)},
                                Flags{other_kind(alpha_in), other_kind(alpha_out)}}) {
      all_.push_back(
          textbook(by_flags({"straight-for-premultiplied", "it works as if given " + flags_text(change)},
                            stage::decoding, change)));
    }
    for (const std::string& other : mode.choices) {
      if (other != name_of(how_.mode))
        all_.push_back(by_flags({"other-mode", "its mode is " + other}, stage::window, {{mode.name, other}}));
    }
    using AlphaOut = Blend::AlphaOut;
    const auto with_alpha = [&](Cause cause, AlphaOut alpha, bool ignores_bottom) {
      const bool is_common = alpha == AlphaOut::as_colour;
      add(std::move(cause), stage::coefficients, [=](Blend& blend) {
        std::tie(blend.alpha, blend.ignores_bottom_alpha) = std::tie(alpha, ignores_bottom);
      }).kind = is_common ? Suspect::Kind::common : Suspect::Kind::variation;
    };
    const std::string as_colour = "alpha-blended-as-colour";
    with_alpha({as_colour, "it mixes all the channels by the top's alpha"}, AlphaOut::as_colour, true);
    with_alpha({as_colour, "it multiplies the top's alpha by itself"}, AlphaOut::as_colour, false);
    with_alpha({as_colour, "it multiplies each alpha by itself"}, AlphaOut::squared, false);
    for (const auto& [alpha, words] : {std::pair(AlphaOut::top, "the top's"),
                                       {AlphaOut::bottom, "the bottom's"},
                                       {AlphaOut::larger, "the larger of the two"},
                                       {AlphaOut::sum, "the sum of the two"},
                                       {AlphaOut::opaque, "opaque"}}) {
      with_alpha({"other-alpha", fmt::format("its alpha is {}", words)}, alpha, false);
      with_alpha({"bottom-alpha-ignored",
                  fmt::format("it takes the bottom to be opaque, and its alpha is {}", words)},
                 alpha, true);
    }
    with_alpha({"bottom-alpha-ignored", "for the colours, it takes the bottom to be opaque"}, AlphaOut::exact,
               true);
    for (int input = 0; straight_out_ && input < 2; ++input) {
      add({"hidden-colour",
           fmt::format("where the alpha is 0, it keeps the {}'s colours", input == 0 ? "top" : "bottom")},
          stage::offset, [=](Blend& blend) { blend.shown_when_clear = input; })
          .kind = Suspect::Kind::textbook;
    }
  }

  const Job& job_;
  CompositeParameters how_;
  bool masked_, straight_in_, straight_out_;
  double one_;
  Suspects all_;
};

}  // namespace

Staged stages(const PixelDefinition& definition, const Job& job, const Image& /*got*/) {
  Suspects suspects = BlendFaults(job).all();
  std::ranges::move(addressing_suspects(job.inputs[0], job.inputs[0]), std::back_inserter(suspects));
  return {std::move(suspects), [&](const Model& model) {
            const bool needs_definition = model.is_defined() && is_floating(job.inputs[0].type);
            return needs_definition ? defined_values(definition, job, model) : blended(job, model);
          }};
}

}  // namespace pixelproof::composite_op
