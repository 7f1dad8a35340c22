#include "cli/story_pictures.hpp"

#include <cmath>

#include <fmt/format.h>

#include "io/files.hpp"
#include "io/image_file.hpp"
#include "reference/definition.hpp"

namespace pixelproof::cli {
namespace {

/// Enlarged, with white between them.
Image side_by_side(const std::vector<Image>& images) {
  constexpr int zoom = 3;
  constexpr int gap = 4;
  const Shape& each = images.front();
  Image sheet(
      {Type::u8, zoom * ((each.width + gap) * std::ssize(images) - gap), zoom * each.height, each.channels});
  for (std::int64_t sample = 0; sample < sheet.samples(); ++sample) {
    const SamplePlace place(sheet, sample);
    const auto [index, x] = std::div(place.x / zoom, each.width + gap);
    sheet.bytes[sample] =
        x < each.width ? images[index].bytes[each.index(x, place.y / zoom, place.channel)] : 255;
  }
  return sheet;
}

std::string distance_text(const Image& first, const Image& other) {
  double sum = 0;
  double largest = 0;
  for (std::int64_t sample = 0; sample < first.samples(); ++sample) {
    const double distance = std::fabs(first.get(sample) - other.get(sample));
    sum += distance;
    largest = std::max(largest, distance);
  }
  return fmt::format("up to {} levels from the first, and {:.1f} on average", largest,
                     sum / static_cast<double>(first.samples()));
}

}  // namespace

Case rings_reduced() {
  constexpr int side = 300;
  Image rings({Type::u8, side, side, 1});
  for (std::int64_t sample = 0; sample < rings.samples(); ++sample) {
    const SamplePlace place(rings, sample);
    const double radius = std::hypot(place.x - side / 2, place.y - side / 2);
    rings.set(sample, std::round(127.5 + 127.5 * std::cos(radius * radius / side * 1.5)));
  }
  return {"resize", {{"size", "70"}}, {{{rings}}}};
}

Case bars_decoded() {
  Image bars({Type::u8, 96, 64, 3});
  for (std::int64_t sample = 0; sample < bars.samples(); ++sample) {
    const SamplePlace place(bars, sample);
    const bool is_lit = (place.x / 12 >> std::array{1, 2, 0}.at(place.channel) & 1) == 0;
    bars.bytes[sample] = place.y < 44 ? (is_lit ? 191 : 0) : place.x * 255 / (bars.width - 1);
  }
  const auto between = [](const char* from, const char* into) {
    return Flags{{"from", from}, {"into", into}, {"matrix", "bt709"}, {"range", "limited"}};
  };
  return {"color",
          between("nv12", "rgb"),
          {{{reference_answers({"color", between("rgb", "nv12"), {{{bars}}}}).front().image}}}};
}

void show_panels(Worker& worker, Backend backend, const Case& test, const std::vector<Panel>& panels,
                 const std::string& story) {
  std::vector<Image> images;
  for (const auto& [caption, flags] : panels) {
    Case changed = test;
    for (const auto& [name, value] : flags) changed.flags[name] = value;
    const Outcome outcome = worker.execute(changed, {"auto", backend});
    if (outcome.status != Status::done) throw Error(ErrorKind::device_failure, outcome.message);
    images.push_back(outcome.answers.front().image);
    fmt::print("  {}. {} ({}){}\n", images.size(), caption, flags_text(flags),
               images.size() > 1 ? ": " + distance_text(images.front(), images.back()) : "");
  }
  const std::filesystem::path folder = "pixelproof-findings";
  about_file(folder, [&] { return std::filesystem::create_directories(folder); });
  const std::filesystem::path path = folder / (story + ".png");
  write_file(path, encode_images(path, {{side_by_side(images)}, Axes::hwc}));
  fmt::print("  {} has them from left to right\n\n", path.string());
}

}  // namespace pixelproof::cli
