#include "proptests/judge/window_laws.hpp"

#include <fmt/format.h>

#include "ops/operator.hpp"
#include "ops/shared_parameters.hpp"

namespace pixelproof {
namespace {

Image transposed(const Image& image) {
  Image turned({image.type, image.height, image.width, image.channels});
  for (std::int64_t y = 0; y < image.height; ++y) {
    for (std::int64_t x = 0; x < image.width; ++x) {
      for (int c = 0; c < image.channels; ++c)
        turned.copy_sample(turned.index(y, x, c), image, image.index(x, y, c));
    }
  }
  return turned;
}

}  // namespace

Law::Instance padding_first(const Case& test, int reach) {
  return [=](const Law::Solve& solve) {
    Case padding{"border", {}, test.items};
    Case inside = test;
    for (const char* name : {"border", "value"}) padding.flags.insert(inside.flags.extract(name));
    for (const char* side : {"top", "bottom", "left", "right"}) padding.flags[side] = std::to_string(reach);
    inside.items = {{{solve(padding)}}};
    return solve(test) ==
           solve(inside).cropped({reach, reach, test.first_input().width, test.first_input().height});
  };
}

Law::Instance transposing_commutes(const Case& test, const Flags& window) {
  const auto [anchor_x, anchor_y] = parameter::anchor(test.flags);
  Case turned{test.op, window, {{{transposed(test.first_input())}}}};
  if (test.descriptor().has(parameter::anchor))
    turned.flags["anchor"] = fmt::format("{},{}", anchor_y, anchor_x);
  turned.flags.insert(test.flags.begin(), test.flags.end());
  return [=](const Law::Solve& solve) { return transposed(solve(test)) == solve(turned); };
}

}  // namespace pixelproof
