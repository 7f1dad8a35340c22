#include "io/label_picture.hpp"

#include "reference/label.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {

Image label_picture(const std::vector<Answer>& answers) {
  const Shape& each = answers.front().image;
  Image picture({Type::u8, each.width, each.height * std::ssize(answers), 3});
  std::int64_t top = 0;
  const auto paint = [&](std::int64_t x, std::int64_t y, std::uint64_t colour) {
    std::memcpy(picture.address(picture.index(x, top + y, 0)), &colour, 3);
  };
  for (const Answer& answer : answers) {
    // Components are painted over the boxes, so that small ones are not hidden by their own.
    for (const ComponentStats& box : reference::label_stats(answer.image)) {
      const Region outline{box.left - 1, box.top - 1, box.width + 2, box.height + 2};
      for (std::int64_t y = std::max<std::int64_t>(outline.y, 0);
           y < std::min(outline.y + outline.height, each.height); ++y) {
        const bool across = y == outline.y || y == outline.y + outline.height - 1;
        for (std::int64_t x = outline.x; x < std::min(outline.x + outline.width, each.width);
             x += across ? 1 : outline.width - 1) {
          if (x >= 0) paint(x, y, 0xffffff);
        }
      }
    }
    for (std::int64_t pixel = 0; pixel < each.pixels(); ++pixel) {
      const auto label = static_cast<std::int64_t>(answer.image.get(pixel));
      // Neither too dark for the background nor too light for the boxes.
      if (label != 0) paint(pixel % each.width, pixel / each.width, (mix(label) & 0x9f9f9f) + 0x404040);
    }
    top += each.height;
  }
  return picture;
}

}  // namespace pixelproof
