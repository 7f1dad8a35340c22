#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/shared.hpp"
#include "io/files.hpp"
#include "proptests/operator.hpp"

namespace pixelproof::cli {
namespace {

namespace fs = std::filesystem;

ImageFile read_path(const fs::path& path, std::optional<Axes> axes) {
  if (!fs::is_directory(path)) return read_images(path, axes);
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (is_image_path(entry.path()) && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  }
  if (files.empty()) refuse("{}: it is a folder with no pictures or arrays", path.string());
  std::ranges::sort(files);
  ImageFile all{{}, axes && layout_of(*axes) == Layout::planar ? Axes::nchw : Axes::nhwc};
  for (const fs::path& file : files)
    std::ranges::move(read_images(file, axes).images, std::back_inserter(all.images));
  return all;
}

/// Loads the flags that name files. Those that name images join `files`.
Flags load_flags(const Operator& op, const Flags& typed, Names& files) {
  Flags flags;
  for (const auto& [name, text] : typed) {
    const auto spec = std::ranges::find(op.about.flags, name, &FlagSpec::name);
    if (spec == op.about.flags.end()) refuse("--{} is not a flag of {}", name, op.about.name);
    if (spec->kind == FlagSpec::Kind::image) {
      files.push_back(text);
    } else if (spec->kind == FlagSpec::Kind::output) {
      flags[name] = "";
    } else {
      flags[name] = spec->load != nullptr ? spec->load(text) : text;
    }
  }
  return flags;
}

}  // namespace

LoadedCase load_case(const Inputs& inputs) {
  if (inputs.op.empty()) refuse("name an operator; see `pixelproof list`");
  const Operator& op = find_operator(inputs.op);
  const bool stacking = !op.about.stacking_flag.empty() && inputs.flags.contains(op.about.stacking_flag);
  if (!stacking && inputs.files.size() != op.about.inputs.size()) {
    refuse("{} takes {}, but {} {} given", inputs.op, fmt::join(op.about.inputs, " and "),
           inputs.files.size(), inputs.files.size() == 1 ? "file was" : "files were");
  }
  const std::optional<Axes> axes =
      inputs.layout.empty() ? std::nullopt : std::optional(parse_enum<Axes>(inputs.layout, "--layout"));
  Names files = inputs.files;
  LoadedCase loaded{{inputs.op, load_flags(op, inputs.flags, files)}, Axes::nhwc};
  std::vector<Item>& items = loaded.test.items;

  for (const std::string& path : files) {
    ImageFile file = read_path(path, axes);
    const bool adds_items = items.empty() || stacking;
    if (items.empty() && !stacking) loaded.axes = file.axes;
    if (!adds_items && file.images.size() != items.size())
      refuse("{}: it has {} images, but {} has {}", path, file.images.size(), files.front(), items.size());
    for (std::size_t index = 0; index < file.images.size(); ++index) {
      (adds_items ? items.emplace_back() : items[index]).inputs.push_back(std::move(file.images[index]));
    }
  }

  Placement& placement = loaded.test.placement;
  placement.layout = layout_of(loaded.axes);
  const auto like_the_first = [&](const Item& item) {
    return std::ranges::equal(item.inputs, items.front().inputs, {}, &Image::shape, &Image::shape);
  };
  placement.inputs.ragged = !std::ranges::all_of(items, like_the_first);
  placement.output.ragged = placement.inputs.ragged && !stacking;
  return loaded;
}

}  // namespace pixelproof::cli
