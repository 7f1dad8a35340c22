#include "io/tiff_stack.hpp"

#include <cstdlib>

#include "io/json.hpp"

namespace pixelproof::tiff_stack {
namespace {

using Lengths = std::vector<std::int64_t>;

std::int64_t number_after(const std::string& description, const std::string& key) {
  const std::size_t at = description.find(key);
  return at == std::string::npos ? 1 : std::strtoll(&description[at + key.size()], nullptr, 10);
}

Lengths of_imagej(const std::string& description) {
  const Lengths axes{number_after(description, "\nchannels="), number_after(description, "\nslices="),
                     number_after(description, "\nframes=")};
  return axes == Lengths{1, 1, 1} ? Lengths{number_after(description, "\nimages=")} : axes;
}

Lengths of_ome(const std::string& description, const StoredImage& page) {
  return {number_after(description, " SizeC=\"") / page.channels, number_after(description, " SizeZ=\""),
          number_after(description, " SizeT=\"")};
}

/// The whole array's shape, whose last axes are a page's.
Lengths of_tifffile(const std::string& description, const StoredImage& page) {
  const Json stated = Json::parse(description, nullptr, false);
  if (!stated.contains("shape")) return {};
  Lengths axes;
  for (const Json& length : stated["shape"]) {
    if (!length.is_number_unsigned() || length == 0) return {};
    axes.push_back(length);
  }
  for (std::int64_t rest = page.samples(); rest > 1 && !axes.empty(); axes.pop_back()) rest /= axes.back();
  return axes;
}

}  // namespace
}  // namespace pixelproof::tiff_stack

std::vector<std::int64_t> pixelproof::stack_axes(const std::string& description, const StoredImage& page) {
  using namespace tiff_stack;
  Lengths axes = description.starts_with("ImageJ=")              ? of_imagej(description)
                 : description.find("<OME") != std::string::npos ? of_ome(description, page)
                                                                 : of_tifffile(description, page);
  std::erase_if(axes, [](std::int64_t length) { return length <= 1; });
  return axes;
}
