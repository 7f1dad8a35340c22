// Which flags `check` searches for a resize, and what each library means by one.
#include <cmath>

#include <fmt/format.h>

#include "ops/operators/resize.hpp"
#include "proptests/operators/resize_faults.hpp"

namespace pixelproof::resize_op {
namespace {

Flags with_resampling(Flags flags, const Resampling& how) {
  flags["filter"] = name_of(how.filter);
  flags["mapping"] = name_of(how.mapping);
  flags["edge"] = name_of(how.edge);
  flags["cubic"] = fmt::to_string(how.cubic);
  flags.erase("antialias");
  if (how.antialias) flags["antialias"] = "";
  return flags;
}

std::vector<Flags> settings_around(const Job& job) {
  const Resampling now = resampling_of(job.flags);
  std::vector<Flags> all;
  const auto add = [&](const Resampling& how) {
    if (conflict_in(how).empty() && how.cubic >= -1 && how.cubic <= 0)
      all.push_back(with_resampling(job.flags, how));
  };
  for (const Mapping centres : {Mapping::half_pixel, Mapping::corner, Mapping::ends}) {
    for (const ResizeFilter plain : {ResizeFilter::nearest, ResizeFilter::area})
      add({plain, centres, false, now.edge, now.cubic});
    for (const bool widens : {false, true}) {
      for (const Edge rule : {Edge::clamp, Edge::drop}) {
        add({ResizeFilter::linear, centres, widens, rule, now.cubic});
        for (const float a : {now.cubic, -0.5F, -0.75F, -1.0F})
          add({ResizeFilter::cubic, centres, widens, rule, a});
      }
    }
  }
  if (now.filter != ResizeFilter::cubic) return all;
  for (const float step : {-10.0F, -3.0F, -1.0F, 1.0F, 3.0F, 10.0F})
    add({now.filter, now.mapping, now.antialias, now.edge, (std::round(now.cubic * 100) + step) / 100});
  return all;
}

/// tests/test_resize.py holds the libraries that it finds to these.
std::vector<Settings::Known> known_resizes(const Job& job) {
  const Flags smooth{{"antialias", ""}, {"edge", "drop"}};
  const auto with = [](Flags flags, Flags more) { return flags.merge(more), flags; };
  const Flags sharp{{"filter", "cubic"}, {"cubic", "-0.75"}};
  std::vector<Settings::Known> all{
      {"OpenCV INTER_NEAREST, PyTorch nearest", {{"filter", "nearest"}, {"mapping", "corner"}}},
      {"OpenCV INTER_NEAREST_EXACT, Pillow NEAREST, PyTorch nearest-exact", {{"filter", "nearest"}}},
      {"OpenCV INTER_LINEAR, PyTorch bilinear", {}},
      {"PyTorch bilinear with align_corners, SciPy zoom of order 1", {{"mapping", "ends"}}},
      {"Pillow BILINEAR, PyTorch bilinear with antialias", smooth},
      {"OpenCV INTER_CUBIC, PyTorch bicubic", sharp},
      {"PyTorch bicubic with align_corners", with(sharp, {{"mapping", "ends"}})},
      {"Pillow BICUBIC, PyTorch bicubic with antialias", with(smooth, {{"filter", "cubic"}})}};
  if (const auto [width, height] = size(job.flags);
      width <= job.inputs[0].width && height <= job.inputs[0].height)
    all.push_back({"OpenCV INTER_AREA", {{"filter", "area"}}});
  return all;
}

}  // namespace

const Settings& settings() {
  static const Settings all{{{&filter, "other-filter"},
                             {&mapping, "other-mapping"},
                             {&antialias, "antialiased", "no-antialias"},
                             {&edge, "other-edge"},
                             {&cubic, "other-cubic"}},
                            settings_around,
                            known_resizes,
                            1};
  return all;
}

void conventions(Library library, Case& test, Conventions& theirs) {
  if (library == Library::pixelproof || library == Library::npp) return;
  Flags& flags = test.flags;
  const ResizeFilter kind = filter(flags);
  const bool is_pillow = library == Library::pillow;
  theirs = {};
  if (!is_pillow || is_floating(test.first_input().type)) theirs.claim = Accuracy::bounded;
  if (is_pillow) theirs.excused = {"rounding-per-pass", "other-tie-rule"};
  if (is_pillow && (kind == ResizeFilter::linear || kind == ResizeFilter::cubic))
    flags.emplace("antialias", "");
  if (library == Library::scipy) flags.emplace("mapping", "ends");
  if (antialias(flags)) {
    flags.emplace("edge", "drop");
  } else if (kind == ResizeFilter::cubic) {
    flags.emplace("cubic", "-0.75");
  } else if (kind == ResizeFilter::nearest && (library == Library::opencv || library == Library::torch)) {
    flags.emplace("mapping", "corner");
  }
}

}  // namespace pixelproof::resize_op
