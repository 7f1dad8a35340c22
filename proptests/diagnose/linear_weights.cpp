// The ways in which kernels hold their weights in too few bits.
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "proptests/diagnose/linear_lineup.hpp"

namespace pixelproof::quantising {
namespace {

/// What becomes of the error in the sum of the weights.
enum class Remainder { lost, to_largest, to_last, carried_inward, carried_along, divided_out };

struct Scheme {
  Rule rule;
  Remainder remainder;
  const char* words;
};

constexpr std::array schemes{
    Scheme{Rule::nearest_away, Remainder::lost, "rounded"},
    Scheme{Rule::nearest_even, Remainder::lost, "rounded"},
    Scheme{Rule::toward_zero, Remainder::lost, "truncated"},
    Scheme{Rule::down, Remainder::lost, "rounded down"},
    Scheme{Rule::nearest_away, Remainder::to_largest, "rounded, with the remainder on the largest"},
    Scheme{Rule::toward_zero, Remainder::to_largest, "truncated, with the remainder on the largest"},
    Scheme{Rule::nearest_away, Remainder::to_last, "rounded, with the remainder on the last"},
    Scheme{Rule::toward_zero, Remainder::to_last, "truncated, with the remainder on the last"},
    Scheme{Rule::nearest_even, Remainder::carried_inward,
           "rounded, with each error carried toward the centre"},
    Scheme{Rule::nearest_away, Remainder::carried_along, "rounded, with each error carried to the next"},
    Scheme{Rule::nearest_away, Remainder::divided_out, "rounded, and divided by their new sum"},
    Scheme{Rule::toward_zero, Remainder::divided_out, "truncated, and divided by their new sum"}};

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Makes whole numbers of `weights * steps`, and returns what to divide them by.
double quantise(std::vector<double>& weights, double steps, const Scheme& scheme) {
  const double total = sum_of(weights);
  const std::size_t count = weights.size();
  const Remainder remainder = scheme.remainder;
  const auto carry = [&](auto first, const auto& last) {
    const bool carries = remainder == Remainder::carried_inward || remainder == Remainder::carried_along;
    for (double error = 0; first != last; ++first) {
      const double wanted = *first * steps + error;
      *first = to_whole(wanted, scheme.rule);
      if (carries) error = wanted - *first;
    }
  };
  const std::size_t forward = remainder == Remainder::carried_inward ? count / 2 + 1 : count;
  carry(weights.begin(), weights.begin() + forward);
  carry(weights.rbegin(), weights.rend() - forward);
  const double missing = std::round(total * steps) - sum_of(weights);
  if (remainder == Remainder::to_last) weights.back() += missing;
  if (remainder == Remainder::carried_inward) weights[count / 2] += missing;
  if (remainder == Remainder::to_largest) {
    const auto largest = std::ranges::max_element(weights);
    (weights[count / 2] == *largest ? weights[count / 2] : *largest) += missing;
  }
  const bool divides =
      remainder == Remainder::divided_out && std::fabs(total - 1) < 1e-4 && sum_of(weights) > 0;
  return divides ? sum_of(weights) : steps;
}

/// Puts the divisor into the weights: into each axis's, or into one table.
void normalise(Linear& kernel, bool by_axis) {
  if (!by_axis || !kernel.separate()) kernel.passes = {kernel.table()};
  for (Grid& pass : kernel.passes) {
    const double share = &pass == &kernel.passes.back() ? kernel.divisor : kernel.divisor_of(pass);
    for (double& weight : pass.values) weight /= share;
    kernel.divisor /= share;
  }
}

std::function<void(Linear&)> in_fixed_point(bool by_axis, double steps, Scheme scheme) {
  return [=](Linear& kernel) {
    normalise(kernel, by_axis);
    for (Grid& pass : kernel.passes) {
      const double divisor = quantise(pass.values, steps, scheme);
      // A pass can divide only by the sum of its own weights, so any other power of two stays in them.
      const bool stays = kernel.passes.size() == 2 && divisor != sum_of(pass.values);
      for (double& weight : pass.values) weight /= stays ? divisor : 1;
      kernel.divisor *= stays ? 1 : divisor;
    }
  };
}

std::function<void(Linear&)> in_short_floats(bool by_axis, int digits) {
  return [=](Linear& kernel) {
    normalise(kernel, by_axis);
    for (Grid& pass : kernel.passes) {
      for (double& weight : pass.values) {
        int exponent = 0;
        const double fraction = std::frexp(weight, &exponent);
        weight = std::ldexp(std::rint(std::ldexp(fraction, digits)), exponent - digits);
      }
    }
  };
}

/// Those of each pass in turn, with the divisor in them.
std::vector<double> weights_in(Linear kernel, bool by_axis) {
  normalise(kernel, by_axis);
  std::vector<double> all;
  for (const Grid& pass : kernel.passes) all.insert(all.end(), pass.values.begin(), pass.values.end());
  return all;
}

void add_all(const Linear& asked, bool by_axis, Suspects& all) {
  const std::vector<double> exact = weights_in(asked, by_axis);
  const double largest = std::fabs(std::ranges::max(exact, {}, [](double each) { return std::fabs(each); }));
  std::set<std::vector<double>> seen{exact};
  const auto add = [&](const std::string& how, const std::function<void(Linear&)>& edit) {
    Linear changed = asked;
    edit(changed);
    if (!seen.insert(weights_in(changed, by_axis)).second) return;
    all.push_back(
        editing({"quantised-weights", fmt::format("{} weights are {}", by_axis ? "each axis's" : "its", how)},
                stage::weights | stage::division, edit));
  };
  const auto add_steps = [&](double steps, const std::string& unit, std::span<const Scheme> tried) {
    for (const Scheme& scheme : tried)
      add(fmt::format("{}, {}", unit, scheme.words), in_fixed_point(by_axis, steps, scheme));
  };
  const std::span plain = std::span(schemes).first(3);
  if (largest >= 1) add_steps(1, "whole numbers", plain);
  for (const int bits : {8, 16, 15, 14, 7, 6, 10, 12, 11, 13, 9, 5, 4, 20, 22}) {
    // With fewer than two steps, the weights are others altogether.
    if (std::ldexp(largest, bits) >= 2)
      add_steps(std::ldexp(1, bits), fmt::format("multiples of 2^-{}", bits), schemes);
  }
  for (const double steps : {100, 255, 1000, 10000}) {
    if (largest * steps >= 16) add_steps(steps, fmt::format("multiples of 1/{}", steps), plain);
  }
  add("f16 or tf32", in_short_floats(by_axis, 11));
  add("bf16", in_short_floats(by_axis, 8));
}

}  // namespace
}  // namespace pixelproof::quantising

pixelproof::Suspects pixelproof::linear_faults::of_quantising(const Linear& asked) {
  Suspects all;
  if (Linear(asked).separate()) quantising::add_all(asked, true, all);
  if (asked.width() * asked.height() <= largest_table) quantising::add_all(asked, false, all);
  return all;
}
