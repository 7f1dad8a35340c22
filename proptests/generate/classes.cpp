#include "proptests/generate/classes.hpp"

#include <algorithm>
#include <cmath>

#include "ops/operator.hpp"
#include "ops/operators/border.hpp"

namespace pixelproof {
namespace {

struct Classes {
  void add_if(bool holds, const char* name) {
    if (holds) names.insert(name);
  }

  std::set<std::string> names;
};

Window window_of(const Case& test, std::size_t item) {
  return test.descriptor().footprint(test.job(item).flags);
}

bool is_at_an_edge(std::int64_t side) {
  return std::ranges::any_of(std::array{16, 32, 64, 128, 160, 256, 480, 512, 1024},
                             [&](int edge) { return std::abs(side - edge) <= 2; });
}

/// A product of two `f32` is exact in a double.
bool has_rank_one(const WeightTable& table) {
  const auto at = [&](int x, int y) -> double { return table.values[y * table.width + x]; };
  const auto pivot = std::ranges::find_if(table.values, [](float weight) { return weight != 0; });
  if (table.width == 1 || table.height == 1 || pivot == table.values.end()) return false;
  const auto [row, column] = std::div(static_cast<int>(pivot - table.values.begin()), table.width);
  for (int y = 0; y < table.height; ++y) {
    for (int x = 0; x < table.width; ++x) {
      if (at(x, y) * at(column, row) != at(x, row) * at(column, y)) return false;
    }
  }
  return true;
}

void add_weights(const WeightTable& table, Classes& classes) {
  const auto some = [&](auto holds) { return std::ranges::any_of(table.values, holds); };
  const auto multiples_of = [&](double step) {
    return !some([&](double weight) { return std::remainder(weight, step) != 0; });
  };
  const auto just_off_a_half = [](double weight) {
    const double distance = std::fabs(std::remainder(weight, 0.5));
    return distance > 0 && distance < 0x1p-20;
  };
  const double largest = std::fabs(std::ranges::max(table.values, {}, [](float w) { return std::fabs(w); }));
  classes.add_if(multiples_of(1), "whole weights");
  classes.add_if(!multiples_of(1) && multiples_of(0x1p-8), "dyadic weights");
  classes.add_if(some([](float weight) { return weight == -128 || weight == 127; }),
                 "weights at a byte's limits");
  classes.add_if(has_rank_one(table), "weights of rank one");
  classes.add_if(some([&](double weight) { return weight != 0 && std::fabs(weight) < largest * 0x1p-24; }),
                 "weights of every size");
  classes.add_if(some([](float weight) { return std::fabs(weight) == 0.5F; }) && some(just_off_a_half),
                 "weights that nearly tie");
}

void add_item(const Case& test, std::size_t item, Classes& classes) {
  const Job job = test.job(item);
  const Image& image = job.inputs.front();
  const Window window = window_of(test, item);
  const auto pad = [&](const Integer& one, const Integer& other) {
    return std::max(one(job.flags), other(job.flags));
  };
  classes.add_if(is_at_an_edge(image.width) || is_at_an_edge(image.height), "size at a warp or tile edge");
  classes.add_if(image.height > 65535, "more than 65,535 rows");
  classes.add_if(std::max(window.width, window.height) >= 18, "large window");
  classes.add_if(window.width > image.width || window.height > image.height, "window wider than the image");
  classes.add_if(pad(border_op::left, border_op::right) > image.width ||
                     pad(border_op::top, border_op::bottom) > image.height,
                 "pad wider than the image");
  classes.add_if(job.flags.contains("stack"), "stacked");
  classes.add_if(!test.items[item].flags.empty(), "parameters for each image");
  classes.add_if(job.flags.contains("weights-x"), "separable weights");
  if (job.flags.contains("weights")) add_weights(parse_weights(job.flags.at("weights")), classes);
}

void add_placement(const Case& test, Classes& classes) {
  const Placement& placement = test.placement;
  const int sample_bytes = size_of(test.first_input().type);
  const auto whole_vectors = [&](std::int64_t samples) { return samples * sample_bytes % 16 == 0; };
  const auto is_odd = [&](const Arrangement& side) {
    return !whole_vectors(side.offset) || (!side.round_pitch && !whole_vectors(side.padding));
  };
  const auto has_whole_rows = [&](const Item& item) {
    const Image& image = item.inputs.front();
    return whole_vectors(image.width * (placement.layout == Layout::planar ? 1 : image.channels));
  };
  const bool odd = is_odd(placement.inputs) || (!placement.in_place && is_odd(placement.output));
  classes.add_if(odd, "odd pitch or start");
  classes.add_if(!odd && std::ranges::all_of(test.items, has_whole_rows), "rows of whole vectors");
  classes.add_if(placement.inputs.ragged, "ragged batch");
  classes.add_if(test.descriptor().is_volume(test.flags), "volume");
  classes.add_if(placement.in_place, "in place");
}

}  // namespace

std::set<std::string> classes_of(const Case& test) {
  Classes classes;
  for (std::size_t item = 0; item < test.items.size(); ++item) add_item(test, item, classes);
  add_placement(test, classes);
  classes.add_if(spans_tiles(test), "several tiles each way");
  return classes.names;
}

bool spans_tiles(const Case& test) {
  // The other generated images reach 70 on their shorter side, or 80 when rows are rounded up to vectors.
  return std::ranges::any_of(test.items, [](const Item& item) {
    return std::min(item.inputs.front().width, item.inputs.front().height) > 80;
  });
}

std::int64_t largest_window_area(const Case& test) {
  std::int64_t largest = 1;
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    const Window window = window_of(test, item);
    largest = std::max(largest, std::int64_t{window.width} * window.height);
  }
  return largest;
}

}  // namespace pixelproof
