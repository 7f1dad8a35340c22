#include "proptests/operators/color_planes.hpp"

#include <set>

#include <fmt/format.h>

#include "proptests/diagnose/suspects.hpp"

namespace pixelproof::color_op {

using std::int64_t;

std::vector<Source> sources_found(const Image& frame, const ColorParameters& parameters,
                                  const FrameAddressing& how, const Region& region) {
  const bool is_planar = parameters.from == ColorFormat::i420;
  const int64_t luma_size = frame.samples() / 3 * 2;
  const auto found = [&](int plane, int64_t start, int64_t x, int64_t y) -> double {
    const int64_t row = plane == 1 && is_planar ? frame.width / 2 : frame.width;
    int64_t index =
        y * (how.pitch.at(plane) != 0 ? how.pitch.at(plane) : row) + x + (plane == 1 ? how.chroma_start : 0);
    if (const int64_t pitch = how.true_pitch.at(plane); pitch != 0) {
      if (index % pitch >= row) return 0;
      index = index / pitch * row + index % pitch;
    }
    return (index < 0 && how.has_gap) || start + index < 0 || start + index >= frame.samples()
               ? 0
               : frame.bytes[start + index];
  };
  std::vector<Source> sources;
  for (int64_t y = region.y; y < region.y + region.height; ++y) {
    for (int64_t x = region.x; x < region.x + region.width; ++x) {
      const int64_t row = how.keeps_rows ? y : y / 2;
      const int64_t column = how.keeps_columns ? x : (is_planar ? x / 2 : x / 2 * 2);
      std::array components{
          found(0, 0, x, y), found(1, luma_size, column, row),
          is_planar ? found(1, luma_size / 4 * 5, column, row) : found(1, luma_size, column + 1, row)};
      if (parameters.from == ColorFormat::nv21) std::swap(components[1], components[2]);
      for (int channel = 0; channel < 3; ++channel)
        sources.push_back({components, parameters.into == ColorFormat::bgr ? 2 - channel : channel});
    }
  }
  return sources;
}

std::vector<std::pair<Cause, FrameAddressing>> addressing_faults(const Image& frame, ColorFormat format) {
  const int64_t height = frame.height / 3 * 2;
  const int64_t share = format == ColorFormat::i420 ? 2 : 1;
  std::vector<std::pair<Cause, FrameAddressing>> all{
      {{"other-layout", "it does not halve the row for chroma"}, {.keeps_rows = true}},
      {{"other-layout", "it takes chroma at luma's own column"}, {.keeps_columns = true}}};
  for (const auto& [pitch, why] : likely_pitches({Type::u8, frame.width, height, 1})) {
    for (const bool has_luma : {false, true}) {
      const std::array pitches{has_luma ? pitch : 0, std::max<int64_t>(pitch / share, 1)};
      const char* planes = has_luma ? "all the planes" : "chroma";
      const int64_t shown = pitches.at(has_luma ? 0 : 1);
      all.push_back(
          {{"wrong-pitch", fmt::format("it reads the rows of {} {} bytes apart: {}", planes, shown, why)},
           {.pitch = pitches}});
      if (pitch > frame.width)
        all.push_back(
            {{"wrong-pitch", fmt::format("it reads the rows of {} as if packed, but they are {} bytes apart",
                                         planes, shown)},
             {.true_pitch = pitches}});
    }
  }
  std::set<int64_t> spare_rows;
  for (int64_t unit = 4; unit <= 256; unit *= 2) spare_rows.insert((unit - height % unit) % unit);
  spare_rows.erase(0);
  for (const int64_t rows : spare_rows) {
    all.push_back(
        {{"other-layout", fmt::format("it looks for chroma after {} rows, not {}", height + rows, height)},
         {.chroma_start = rows * frame.width}});
    all.push_back({{"other-layout", fmt::format("it looks for chroma after {} rows, but luma is padded to {}",
                                                height, height + rows)},
                   {.chroma_start = -rows * frame.width, .has_gap = true}});
  }
  for (const int bytes : {-2, -1, 1, 2})
    all.push_back({{"other-layout", fmt::format("it finds chroma {:+} bytes from its place", bytes)},
                   {.chroma_start = bytes}});
  return all;
}

}  // namespace pixelproof::color_op
