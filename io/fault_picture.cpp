#include "io/fault_picture.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace pixelproof {
namespace {

using std::int64_t;

constexpr int panel_side = 256, panel_margin = 8, letter_dot = 3,
              caption_height = 5 * letter_dot + panel_margin;

/// The levels that are drawn as black and as white: a byte's own, or else those that the images span.
std::pair<double, double> shown_range(std::initializer_list<const Image*> images) {
  if ((*images.begin())->type == Type::u8) return {0, 255};
  std::pair range(HUGE_VAL, -HUGE_VAL);
  for (const Image* image : images) {
    for (int64_t sample = 0; sample < image->samples(); ++sample) {
      if (const double level = image->get(sample); std::isfinite(level))
        range = {std::min(range.first, level), std::max(range.second, level)};
    }
  }
  return range.first < range.second ? range : std::pair(0.0, std::max(range.second, 1.0));
}

/// Alpha lets a chequer show through.
void draw_panel(Image& sheet, int index, const Image& part, std::pair<double, double> range, int64_t width,
                int64_t height) {
  const auto unit = [&](int64_t sample) {
    const double share = (part.get(sample) - range.first) / (range.second - range.first);
    return share > 0 ? std::min(share, 1.0) : 0;
  };
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      const int64_t first = part.index(x * part.width / width, y * part.height / height, 0);
      const double alpha = part.channels % 2 == 0 ? unit(first + part.channels - 1) : 1;
      const double behind = (x / 4 + y / 4) % 2 == 0 ? 0.6 : 0.8;
      for (int channel = 0; channel < 3; ++channel) {
        const double level = unit(first + (part.channels < 3 ? 0 : channel)) * alpha + behind * (1 - alpha);
        sheet.set(sheet.index(panel_margin + index * (panel_side + panel_margin) + x,
                              panel_margin + caption_height + y, channel),
                  std::round(255 * level));
      }
    }
  }
}

void draw_caption(Image& sheet, int index, std::string_view word) {
  // Five rows of three dots: an octal digit each.
  static const std::map<char, int> letters{{'E', 074647}, {'G', 074557}, {'H', 055755}, {'I', 072227},
                                           {'N', 065555}, {'O', 075557}, {'P', 075744}, {'R', 065655},
                                           {'T', 072222}, {'U', 055557}};
  for (int y = 0; y < 5 * letter_dot; ++y) {
    for (int x = 0; x < 4 * letter_dot * std::ssize(word); ++x) {
      const int column = x / letter_dot % 4;
      if (column < 3 && (letters.at(word[x / letter_dot / 4]) >> (14 - y / letter_dot * 3 - column) & 1) != 0)
        std::fill_n(sheet.address(sheet.index(panel_margin + index * (panel_side + panel_margin) + x,
                                              panel_margin + y, 0)),
                    3, 0);
    }
  }
}

}  // namespace

Image error_map(int64_t width, const std::vector<double>& errors) {
  Image picture({Type::u8, width, std::ssize(errors) / width, 3});
  double worst = 1;
  for (const double error : errors) worst = std::fmax(worst, std::fabs(error));
  for (std::size_t pixel = 0; pixel < errors.size(); ++pixel) {
    const double error = errors[pixel];
    const double level = error == 0 ? 0 : 128 + 127 * std::log1p(std::fabs(error)) / std::log1p(worst);
    const std::array colour = std::isnan(error)
                                  ? std::array{255.0, 255.0, 0.0}
                                  : std::array{error > 0 ? level : 0, level / 3, error < 0 ? level : 0};
    std::ranges::copy(colour, &picture.bytes[3 * pixel]);
  }
  return picture;
}

CloseUp close_up(const Image& input, const Image& right, const Image& got,
                 const std::vector<double>& errors) {
  constexpr int64_t most_pixels = 32;
  const int64_t first =
      (std::ranges::find_if(errors, [](double error) { return error != 0; }) - errors.begin()) % got.pixels();
  const int64_t width = std::min(got.width, most_pixels);
  const int64_t height = std::min(got.height, most_pixels);
  const Region region{std::clamp<int64_t>(first % got.width - width / 2, 0, got.width - width),
                      std::clamp<int64_t>(first / got.width - height / 2, 0, got.height - height), width,
                      height};
  // The same share of an input of another size.
  const Image source =
      input.cropped({region.x * input.width / got.width, region.y * input.height / got.height,
                     std::max<int64_t>(width * input.width / got.width, 1),
                     std::max<int64_t>(height * input.height / got.height, 1)});
  const std::array parts{source, right.cropped(region), got.cropped(region),
                         error_map(got.width, errors).cropped(region)};
  const std::pair outputs = shown_range({&parts[1], &parts[2]});
  const std::array ranges{shown_range({&source}), outputs, outputs, shown_range({&parts[3]})};

  const int64_t zoom = panel_side / std::max(width, height);
  Image sheet({Type::u8, 4 * (panel_side + panel_margin) + panel_margin,
               2 * panel_margin + caption_height + zoom * height, 3});
  std::ranges::fill(sheet.bytes, 255);
  for (int index = 0; index < 4; ++index) {
    draw_caption(sheet, index, std::array{"INPUT", "RIGHT", "GOT", "ERROR"}.at(index));
    draw_panel(sheet, index, parts[index], ranges[index], zoom * width, zoom * height);
  }
  return {region, std::move(sheet)};
}

}  // namespace pixelproof
