#include <set>

#include <fmt/format.h>

#include "proptests/diagnose/linear_lineup.hpp"

namespace pixelproof::linear_faults {
namespace {

template <class Weight>
Grid grid_of(int width, int height, Weight weight) {
  Grid grid{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) grid.values.push_back(weight(x, y));
  }
  return grid;
}

void mirror(Linear& kernel, bool across, bool down) {
  for (Grid& pass : kernel.passes) {
    pass = grid_of(pass.width, pass.height, [&](int x, int y) {
      return pass.at(across ? pass.width - 1 - x : x, down ? pass.height - 1 - y : y);
    });
  }
}

void transpose(Linear& kernel) {
  for (Grid& pass : kernel.passes)
    pass = grid_of(pass.height, pass.width, [&](int x, int y) { return pass.at(y, x); });
  std::ranges::reverse(kernel.passes);
}

struct Placing : Lineup {
  void add_sides() {
    constexpr stage::Set across = stage::left | stage::right;
    constexpr stage::Set down = stage::top | stage::bottom;
    const auto on = [&](stage::Set sides, Outside outside, const std::string& detail) {
      add({"other-border", detail}, sides, [=](Linear& kernel) {
        for (int side = 0; side < 4; ++side) {
          if ((sides & stage::left << side) != 0) kernel.sides[side] = outside;
        }
      });
    };
    for (const auto& [sides, where] : {std::pair(stage::right | stage::bottom, "right and bottom"),
                                       {stage::left | stage::top, "left and top"},
                                       {across, "left and right"},
                                       {down, "top and bottom"},
                                       {stage::left, "left"},
                                       {stage::right, "right"},
                                       {stage::top, "top"},
                                       {stage::bottom, "bottom"}}) {
      for (int mode = 1; mode < std::ssize(names_of(BorderMode{})); ++mode)
        on(sides, static_cast<Outside>(mode),
           fmt::format("its border is {} at the {}", names_of(BorderMode{})[mode], where));
      on(sides, Outside::zero, fmt::format("its border is zero at the {}", where));
      if ((sides & down) == 0)
        on(sides, Outside::next_row, fmt::format("at the {} it runs on into the neighbouring row", where));
    }
    on(across | down, Outside::highest, "its border is the largest level");
    const bool folds =
        asked.border.mode != BorderMode::constant && asked.border.mode != BorderMode::replicate;
    for (const auto& [rest, words] : {std::pair(Outside::zero, "zero"),
                                      {Outside::replicate, "clamped"},
                                      {Outside::next_row, "read from there"}}) {
      if (folds)
        add({"other-border",
             fmt::format("it folds a coordinate only once, and what is still outside is {}", words)},
            stage::border | across | down, [rest = rest](Linear& kernel) { kernel.after_one_fold = rest; })
            .kind = Suspect::Kind::common;
    }
    if (in.channels > 1 && !asked.border.value.empty())
      on(across | down, Outside::first_channel_only, "only the first channel gets the border's value");
    if (area > 1)
      add({"other-border", "it leaves out the taps outside, and divides by the weight that remains"},
          stage::border | across | down, [](Linear& kernel) { kernel.drops_outside = true; });
  }

  /// Those that no flag can ask for too.
  void add_anchors() {
    const int x = asked.anchor_x;
    const int y = asked.anchor_y;
    std::set<std::pair<int, int>> anchors{{y, x},
                                          {0, 0},
                                          {0, y},
                                          {x, 0},
                                          {2 * x, 2 * y},
                                          {x, x},
                                          {y, y},
                                          {asked.width() - 1 - x, y},
                                          {x, asked.height() - 1 - y}};
    for (int step = 0; step < 9; ++step) anchors.emplace(x + step % 3 - 1, y + step / 3 - 1);
    anchors.erase({x, y});
    for (const std::pair<int, int>& anchor : anchors) {
      add({"shifted-anchor", fmt::format("its anchor is {},{}", anchor.first, anchor.second)}, stage::anchor,
          [=](Linear& kernel) { std::tie(kernel.anchor_x, kernel.anchor_y) = anchor; });
    }
  }

  void add_windows() {
    const auto if_changed = [&](Cause cause, const std::function<void(Linear&)>& edit) {
      Linear changed = asked;
      edit(changed);
      if (changed.passes != asked.passes)
        add(std::move(cause), stage::window, edit).kind = Suspect::Kind::textbook;
    };
    if_changed({"flipped-weights", "its weights are upside down"},
               [](Linear& kernel) { mirror(kernel, false, true); });
    if_changed({"flipped-weights", "its weights are mirrored left to right"},
               [](Linear& kernel) { mirror(kernel, true, false); });
    if_changed({"transposed-window", "it swaps the window's rows and columns"}, [](Linear& kernel) {
      transpose(kernel);
      std::swap(kernel.anchor_x, kernel.anchor_y);
    });
    if (asked.anchor_x != asked.anchor_y)
      if_changed({"transposed-window", "it swaps the window's rows and columns, but not the anchor's"},
                 transpose);
    if (asked.width() != asked.height() && asked.passes.size() == 1) {
      if_changed({"transposed-window", "it reads the weights column by column"}, [](Linear& kernel) {
        const Grid table = kernel.table();
        kernel.passes = {grid_of(table.width, table.height,
                                 [&](int x, int y) { return table.values[x * table.height + y]; })};
      });
    }
    if (in == out && area <= largest_table)
      add({"in-place", "it reads outputs that it has already written over its input"},
          stage::addressing | stage::operands | stage::passes | stage::sum,
          [](Linear& kernel) { kernel.in_place = true; });
    if (in.channels > 1)
      add({"other-layout", "its taps are a sample apart, not a pixel"}, stage::addressing,
          [](Linear& kernel) { kernel.steps_by_samples = true; });
  }

  void add_tilings() {
    std::set<std::pair<int, int>> tiles{{32, 8}, {32, 4}, {32, 16}, {64, 16}, {16, 8}};
    for (int side = 4; side <= 1024; side *= 2) tiles.insert({{side, side}, {side, 0}, {0, side}});
    std::set<std::pair<int, int>> seen{{0, 0}};
    for (const auto& [across, down] : tiles) {
      const int width = across < in.width && asked.width() > 1 ? across : 0;
      const int height = down < in.height && asked.height() > 1 ? down : 0;
      if (!seen.emplace(width, height).second) continue;
      const auto side = [](int length, const char* unit) {
        return length == 0 ? "" : fmt::format(" of {} {}", length, unit);
      };
      for (const Outside beyond :
           std::set{Outside::zero, Outside::replicate, static_cast<Outside>(asked.border.mode)}) {
        add({"missing-halo",
             fmt::format("each tile{}{}{} has its own border, which is {}", side(width, "columns"),
                         width * height == 0 ? "" : " and", side(height, "rows"),
                         beyond == Outside::zero ? "zero" : name_of(static_cast<BorderMode>(beyond)))},
            stage::operands, [=](Linear& kernel) { kernel.tiling = {width, height, beyond}; });
      }
    }
  }
};

}  // namespace

Suspects of_placing(const Lineup& empty) {
  Placing lineup{empty};
  if (empty.area > 1 || empty.in.pixels() != empty.out.pixels()) lineup.add_sides();
  lineup.add_anchors();
  if (empty.area > 1) lineup.add_windows(), lineup.add_tilings();
  return std::move(lineup.all);
}

}  // namespace pixelproof::linear_faults
