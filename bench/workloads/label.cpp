#include "reference/label.hpp"

#include <fmt/format.h>

#include "bench/draw.hpp"
#include "harness/patterns.hpp"

namespace pixelproof::label_op {
namespace {

constexpr std::int64_t side = 4096;

Workload labeling(std::string name, Suite suite, int connectivity, const std::function<Image()>& mask,
                  Flags flags = {}) {
  flags["connectivity"] = std::to_string(connectivity);
  // On a mask of two values, joining equal pixels is the same thing.
  return {.name = std::move(name),
          .op = "label",
          .suite = suite,
          .make = [=] { return Case{"label", flags, {{{mask()}}}}; },
          .for_peers = {{"join", "equal"}}};
}

Workload cells(int connectivity, int granularity, int density, Suite suite, bool stats = false) {
  const std::string curve = fmt::format("label{}-c{}-g{}", stats ? "+stats" : "", connectivity, granularity);
  Workload workload = labeling(
      fmt::format("{}-d{}", curve, density), suite, connectivity,
      [=] { return random_mask(side, side, granularity, density, 1); },
      stats ? Flags{{"stats", ""}} : Flags{});
  if (!stats) workload.sweep = {curve, "density (%)", static_cast<double>(density)};
  return workload;
}

Workload stats(int granularity, int density, Suite suite, bool give_largest) {
  return {fmt::format("stats-g{}-d{}{}", granularity, density, give_largest ? "" : "-any-labels"),
          "label-stats", suite, [=] {
            Case test{
                "label-stats",
                {},
                {{{reference::label(random_mask(side, side, granularity, density, 1), 4, Join::nonzero)}}}};
            if (give_largest)
              test.flags["largest"] = std::to_string(reference::label_stats(test.first_input()).size());
            return test;
          }};
}

Workload volume_of_cells(int connectivity, Suite suite, const std::string& suffix = "", Flags flags = {}) {
  constexpr int edge = 256;
  flags["connectivity"] = std::to_string(connectivity);
  return {fmt::format("volume-c{}{}", connectivity, suffix), "label", suite, [=] {
            Case test{"label", flags};
            for (int z = 0; z < edge; ++z) test.items.push_back({{random_mask(edge, edge, 4, 30, z / 4)}});
            return test;
          }};
}

Image class_map() { return random_classes({Type::u8, side, side, 1}, 4, 8, 1); }

std::vector<Workload> label_workloads() {
  std::vector<Workload> all{cells(4, 1, 60, Suite::headline),       cells(4, 4, 50, Suite::quick),
                            cells(4, 16, 50, Suite::headline),      cells(8, 4, 50, Suite::headline),
                            cells(4, 4, 60, Suite::headline, true), cells(4, 1, 90, Suite::headline, true),
                            stats(4, 90, Suite::headline, true),    stats(1, 60, Suite::full, true),
                            stats(4, 90, Suite::full, false)};
  all.insert(all.end(),
             {volume_of_cells(26, Suite::headline),
              volume_of_cells(6, Suite::headline),
              volume_of_cells(18, Suite::full),
              volume_of_cells(6, Suite::full, "-stats", {{"stats", ""}}),
              volume_of_cells(6, Suite::full, "-equal", {{"join", "equal"}}),
              labeling("classes-label", Suite::headline, 8, class_map, {{"join", "equal"}}),
              {"classes-stats", "label-stats", Suite::headline,
               [] { return Case{"label-stats", {}, {{{reference::label(class_map(), 8, Join::equal)}}}}; }},
              labeling("label-c4-g4-d50-min-area", Suite::full, 4,
                       [] { return random_mask(side, side, 4, 50, 1); }, {{"min-area", "40"}})});
  for (const auto& [connectivity, granularity] : {std::pair(4, 1), {4, 4}, {4, 16}, {8, 1}}) {
    for (const int density : {0, 20, 40, 60, 80, 100}) {
      Workload workload = cells(connectivity, granularity, density, Suite::full);
      if (std::ranges::count(all, workload.name, &Workload::name) == 0) all.push_back(std::move(workload));
    }
  }
  const auto add_hard = [&](const std::string& name, int connectivity, const std::function<Image()>& mask) {
    all.push_back(labeling(fmt::format("label-c{}-{}", connectivity, name), Suite::full, connectivity, mask));
    all.back().too_slow = {"propagation"};
  };
  for (const std::string_view name : names_of(Pattern{})) {
    for (const int connectivity : {4, 8})
      add_hard(std::string(name), connectivity,
               [=] { return pattern_mask(parse_enum<Pattern>(name, ""), side, side); });
  }
  add_hard("one-row", 4, [] { return random_mask(side * side, 1, 1, 90, 1); });
  add_hard("one-column", 4, [] { return random_mask(1, side * side, 1, 90, 1); });
  add_hard("16-columns", 4, [] { return random_mask(16, side * side / 16, 1, 60, 1); });
  add_hard("33-columns", 4, [] { return random_mask(33, side * side / 33, 1, 60, 1); });
  all.push_back(labeling("label-c4-g4-d50-w4095", Suite::full, 4,
                         [] { return random_mask(side - 1, side, 4, 50, 1); }));
  all.push_back(
      labeling("label-c4-g4-d50-1080p", Suite::full, 4, [] { return random_mask(1920, 1080, 4, 50, 1); }));
  return all;
}

const bool registered = register_workloads(label_workloads());

/// Makes its images the slices of one volume.
void make_volume(Draw& draw) { draw.placement.inputs.ragged = draw.placement.output.ragged = false; }

Draw draw_label(Dice& dice) {
  const auto type =
      dice.pick<Type>({{80, Type::u8}, {6, Type::u16}, {2, Type::s16}, {10, Type::s32}, {2, Type::u32}});
  const int classes = dice.pick<int>({{12, 1}, {1, 3}, {2, 8}, {1, 21}});
  Draw draw = draw_regions(dice, type, classes, {size_of(type) + 4.0});
  const bool is_volume = draw.images >= 8 && dice.chance(30);
  if (is_volume) make_volume(draw);
  const int connectivity = is_volume ? dice.pick<int>({{4, 6}, {1, 18}, {4, 26}}) : (dice.chance(60) ? 8 : 4);
  draw.flags["connectivity"] = std::to_string(connectivity);
  draw.detail = fmt::format("c{}", connectivity);
  // On a mask it is the same thing, and the only rule that some peers have.
  if (classes > 1 || dice.chance(20)) draw.flags["join"] = "equal", draw.detail += "-equal";
  if (classes > 1) draw.detail += fmt::format("-classes{}", classes);
  if (dice.chance(30)) draw.flags["stats"] = "", draw.detail += "-stats";
  if (dice.chance(10))
    draw.detail += "-min" + (draw.flags["min-area"] = std::to_string(dice.between(2, 100)));
  return draw;
}

Draw draw_stats(Dice& dice) {
  Draw draw = draw_labels(dice);
  if (draw.images >= 8 && dice.chance(15)) {
    make_volume(draw);
    draw.flags["volume"] = "";
    draw.detail += "-volume";
  }
  return draw;
}

const bool drawn = register_draw("label", draw_label) && register_draw("label-stats", draw_stats);

}  // namespace
}  // namespace pixelproof::label_op
