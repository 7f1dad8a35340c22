// `label` and `label-stats`.
#pragma once

#include <pixelproof/label.hpp>

#include "ops/parameter.hpp"
#include "ops/table.hpp"

namespace pixelproof::label_op {

inline const Integer connectivity{{"connectivity", "How many neighbours a pixel touches"},
                                  LabelParameters{}.connectivity,
                                  std::vector{4, 8}};
inline const Choice<Join> join{{"join", "When neighbours belong together"}, "RULE", LabelParameters{}.join};
inline const Parameter stats{
    {"stats", "Also write each component's stats"}, Parameter::Kind::table_file, "FILE.csv"};
inline const Parameter picture{
    {"picture", "Also draw the components and their boxes"}, Parameter::Kind::picture_file, "FILE.png"};
inline const Integer largest{{"largest", "The largest label, which allows a faster path"},
                             std::nullopt,
                             Parameter::Range{0, UINT32_MAX}};

inline const TableLayout components{
    sizeof(ComponentStats),
    {{"image", &ComponentStats::image, "The index in the batch"},
     {"label", &ComponentStats::label, "The label"},
     {"area", &ComponentStats::area, "In pixels"},
     {"left", &ComponentStats::left, "Of the bounding box"},
     {"top", &ComponentStats::top, "Likewise"},
     {"width", &ComponentStats::width, "Likewise"},
     {"height", &ComponentStats::height, "Likewise"},
     {"first", &ComponentStats::first, "y x the image's width + x, of the first pixel in raster order"},
     {"sum_x", &ComponentStats::sum_x, "Of the pixels' coordinates"},
     {"sum_y", &ComponentStats::sum_y, "Likewise"},
     {"centroid_x", &ComponentStats::centroid_x, "That sum over the area"},
     {"centroid_y", &ComponentStats::centroid_y, "Likewise"}}};

inline LabelParameters parameters_of(const Flags& flags) { return {connectivity(flags), join(flags)}; }

inline std::optional<std::uint32_t> largest_of(const Flags& flags) {
  return largest.is_in(flags) ? std::optional<std::uint32_t>(largest.wide(flags)) : std::nullopt;
}

}  // namespace pixelproof::label_op
