#include "proptests/diagnose/shortcuts.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

namespace pixelproof {

std::vector<Shortcut> shortcuts_for(double divisor) {
  const double power = divisor + 1;
  const double half = power / 2;
  const int bits = std::ilogb(power);
  std::vector<Shortcut> all;
  const auto add = [&](const std::string& formula, std::function<double(double)> quotient) {
    all.push_back({fmt::format("it takes {} for x / {}", formula, divisor), std::move(quotient)});
  };
  for (const double added : {divisor, 1.0})
    add(fmt::format("(x + {}) >> {}", added, bits),
        [=](double x) { return std::floor((x + added) / power); });
  for (const double added : {half, half + 1})
    add(fmt::format("(x + {}) / {}", added, divisor),
        [=](double x) { return std::floor((x + added) / divisor); });
  for (const double outer : {0.0, half - 1, half, half + 1, divisor, power}) {
    for (const double inner : std::set{0.0, outer, half}) {
      if (outer == half && inner == half) continue;  // That one is exact.
      add(fmt::format("(x + ((x + {0}) >> {2}) + {1}) >> {2}", inner, outer, bits),
          [=](double x) { return std::floor((x + std::floor((x + inner) / power) + outer) / power); });
    }
  }
  return all;
}

}  // namespace pixelproof
