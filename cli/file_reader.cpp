#include "cli/file_reader.hpp"

#include <algorithm>

#include "io/files.hpp"
#include "io/notes.hpp"

namespace pixelproof::cli {
namespace {

namespace fs = std::filesystem;

bool is_named_as_dump(const fs::path& path) {
  return std::ranges::count(words(".raw", ".bin", ".dump"), extension_of(path)) != 0;
}

}  // namespace

FileReader::FileReader(const Names& raw_formats) {
  std::ranges::transform(raw_formats, std::back_inserter(formats_), parse_raw_format);
}

bool FileReader::is_dump(const fs::path& path) const {
  if (formats_.empty()) return is_named_as_dump(path);
  return !is_image_path(path) && std::ranges::count(words(".csv", ".tsv", ".txt"), extension_of(path)) == 0;
}

std::vector<fs::path> FileReader::files_in(const fs::path& folder) const {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const bool wanted = is_image_path(file) || (!formats_.empty() && is_named_as_dump(file));
    if (wanted && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  if (files.empty()) refuse("{}: it is a folder with no pictures or arrays", folder.string());
  std::ranges::sort(files);
  return files;
}

StoredFile FileReader::read_one(const fs::path& path, std::optional<Axes> axes, Use use) const {
  if (is_dump(path)) {
    if (formats_.empty()) refuse("{}: a raw dump needs its format, as in --raw 640x480x3:u8", path.string());
    return read_raw(path, formats_[std::min(dumps_, formats_.size() - 1)], axes);
  }
  StoredFile file = read_images(path, axes, use);
  for (const std::string& note : file.notes) print_note(path.string(), note);
  return file;
}

StoredFile FileReader::read(const fs::path& path, std::optional<Axes> axes, Use use) {
  const bool folder = fs::is_directory(path);
  const std::vector<fs::path> files = folder ? files_in(path) : std::vector{path};
  StoredFile all = read_one(files.front(), axes, use);
  if (folder && (axes != Axes::nhw || all.images.front().channels > 1))
    all.axes = axes && layout_of(*axes) == Layout::planar ? Axes::nchw : Axes::nhwc;
  if (folder && all.axes == Axes::hw) all.axes = Axes::nhw;
  for (auto file = files.begin() + 1; file != files.end(); ++file) {
    StoredFile next = read_one(*file, axes, use);
    if (next.meaning.white_is_zero != all.meaning.white_is_zero ||
        next.meaning.premultiplied != all.meaning.premultiplied) {
      refuse("{}: only one of it and {} is white-is-zero or premultiplied; save them alike", file->string(),
             files.front().string());
    }
    std::ranges::move(next.images, std::back_inserter(all.images));
  }
  if (std::ranges::any_of(files, [&](const fs::path& file) { return is_dump(file); })) ++dumps_;
  return all;
}

void FileReader::require_formats_used() const {
  if (dumps_ < formats_.size())
    refuse("--raw {}: no raw dump is left for it; pictures, arrays and tables need none",
           formats_[dumps_].text);
}

}  // namespace pixelproof::cli
