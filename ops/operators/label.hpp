// `label` and `label-stats`.
#pragma once

#include <pixelproof/label.hpp>

#include "ops/dispatch.hpp"
#include "ops/parameter.hpp"
#include "ops/table.hpp"

namespace pixelproof::label_op {

inline const Integer connectivity{
    {"connectivity", "How many neighbours a pixel touches; the last three are of a volume"},
    LabelParameters{}.connectivity,
    std::vector{4, 8, 6, 18, 26}};
inline const Choice<Join> join{{"join", "When neighbours belong together"}, "RULE", LabelParameters{}.join};
inline const Integer min_area{
    {.name = "min-area", .help = "A smaller component becomes background", .by_name = true},
    LabelParameters{}.min_area,
    Parameter::Range{0, INT32_MAX}};
inline const Toggle volume{
    {.name = "volume", .help = "The labels are one volume, depth by height by width", .by_name = true}};
inline const Parameter stats{
    {"stats", "Also write each component's stats"}, Parameter::Kind::table_file, "FILE.csv"};
inline const Parameter picture{
    {"picture", "Also draw the components and their boxes"}, Parameter::Kind::picture_file, "FILE.png"};
inline const Integer largest{{"largest", "The largest label, which allows a faster path"},
                             std::nullopt,
                             Parameter::Range{0, UINT32_MAX}};

template <class Row>
TableLayout stats_layout(const std::vector<TableColumn>& more) {
  TableLayout layout{sizeof(Row),
                     {{"image", &Row::image, "The index in the batch"},
                      {"label", &Row::label, "The label"},
                      {"area", &Row::area, "In pixels"},
                      {"left", &Row::left, "Of the bounding box"},
                      {"top", &Row::top, "Likewise"},
                      {"width", &Row::width, "Likewise"},
                      {"height", &Row::height, "Likewise"},
                      {"first", &Row::first, "y x the image's width + x, of the first pixel in raster order"},
                      {"sum_x", &Row::sum_x, "Of the pixels' coordinates"},
                      {"sum_y", &Row::sum_y, "Likewise"},
                      {"centroid_x", &Row::centroid_x, "That sum over the area"},
                      {"centroid_y", &Row::centroid_y, "Likewise"}}};
  layout.columns.insert(layout.columns.end(), more.begin(), more.end());
  return layout;
}

inline const TableLayout components = stats_layout<ComponentStats>({});
inline const TableLayout volume_components =
    stats_layout<VolumeStats>({{"front", &VolumeStats::front, "Only of a volume: the box's first slice"},
                               {"depth", &VolumeStats::depth, "Likewise, how many it has"},
                               {"sum_z", &VolumeStats::sum_z, "Likewise, of the voxels' slices"},
                               {"centroid_z", &VolumeStats::centroid_z, "Likewise, that sum over the area"}});

constexpr bool is_of_volumes(int neighbours) { return neighbours != 4 && neighbours != 8; }

inline LabelParameters parameters_of(const Flags& flags) {
  return {.connectivity = connectivity(flags), .join = join(flags), .min_area = min_area(flags)};
}

inline std::optional<std::uint32_t> largest_of(const Flags& flags) {
  return largest.is_in(flags) ? std::optional<std::uint32_t>(largest.wide(flags)) : std::nullopt;
}

}  // namespace pixelproof::label_op

namespace pixelproof {

Needs needs_of(const LabelProblem& problem);
Needs needs_of(const LabelStatsProblem& problem);

}  // namespace pixelproof
