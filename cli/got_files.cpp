#include "cli/got_files.hpp"

#include <cmath>
#include <unordered_set>

#include <fmt/ranges.h>

#include "cli/operands.hpp"
#include "io/files.hpp"
#include "io/notes.hpp"
#include "ops/volume.hpp"

namespace pixelproof::cli {
namespace {

bool same_values(const StoredImage& one, const StoredImage& other) {
  if (one.type == other.type || one.samples() != other.samples()) return one == other;
  for (std::int64_t sample = 0; sample < one.samples(); ++sample) {
    const Number value = one.get(sample);
    if (std::isnan(value) ? !std::isnan(other.get(sample)) : value != other.get(sample)) return false;
  }
  return true;
}

/// In the columns that both have.
bool same_rows(const PartialStats& one, const PartialStats& other) {
  if (one.rows.size() != other.rows.size()) return false;
  for (std::size_t place = 0; place < one.columns.size(); ++place) {
    const auto twin = std::ranges::find(other.columns, one.columns[place]) - other.columns.begin();
    if (twin == std::ssize(other.columns)) continue;
    for (std::size_t row = 0; row < one.rows.size(); ++row) {
      const auto [a, b] = std::pair(one.rows[row][place], other.rows[row][twin]);
      if (a != b && !(std::isnan(a) && std::isnan(b))) return false;
    }
  }
  return true;
}

/// Clears the background's labels, but not one that a component has too: that is a fault, for the judge to
/// see.
void clear_background(Image& labels, const Image& mask) {
  std::unordered_set<double> in_foreground;
  for (std::int64_t pixel = 0; pixel < labels.pixels(); ++pixel) {
    if (mask.get(pixel) != 0) in_foreground.insert(labels.get(pixel));
  }
  for (std::int64_t pixel = 0; pixel < labels.pixels(); ++pixel) {
    if (!in_foreground.contains(labels.get(pixel))) labels.set(pixel, 0);
  }
}

class GotReader {
 public:
  GotReader(const LoadedCase& loaded, const Conventions& conventions, FileReader& reader)
      : loaded_(loaded), op_(loaded.test.descriptor()), conventions_(conventions), reader_(reader) {}

  GotFiles read(const Names& paths) {
    for (const std::string& path : paths) {
      const bool is_image = !holds_bins(path) && (is_image_path(path) || reader_.is_dump(path) ||
                                                  std::filesystem::is_directory(path));
      if (is_image && !op_.has_image()) refuse("{}: {} gives a table, not an image", path, op_.name);
      const bool is_table = !is_image && op_.table.has_value();
      all_.files.push_back(is_table ? read_table(path) : read_output(path, paths.size() > 1));
    }
    return std::move(all_);
  }

 private:
  [[nodiscard]] Shape output(std::size_t item) const { return op_.output_shape(loaded_.test.job(item)); }
  [[nodiscard]] bool holds_bins(const std::string& path) const {
    return op_.table && op_.table->bins != nullptr && is_array(path);
  }
  [[nodiscard]] bool labeling() const { return op_.output == Holds::labels; }

  GotFile read_table(const std::string& path) {
    const Case& test = loaded_.test;
    const TableLayout& layout = op_.table->layout_for(test.flags);
    PartialStats table =
        holds_bins(path)
            ? read_bins(path, layout,
                        {test.items.size(), static_cast<std::size_t>(test.first_input().channels),
                         static_cast<std::size_t>(op_.table->bins(test.flags))})
            : read_stats(path, layout);
    if (!table.ignored.empty())
      print_note(path, fmt::format("these columns are not judged: {}", fmt::join(table.ignored, ", ")));
    for (const GotFile& earlier : all_.files) {
      if (earlier.table && !same_rows(*earlier.table, table)) all_.runs_agree = false;
    }
    return {.path = path, .table = std::move(table)};
  }

  GotFile read_output(const std::string& path, bool with_other_runs) {
    const auto axes = layout_of(loaded_.axes) == Layout::planar || loaded_.axes == Axes::nhw
                          ? std::optional(loaded_.axes)
                          : std::nullopt;
    std::vector<StoredImage> images = reader_.read(path, axes, use_of(op_.output)).images;
    if (with_other_runs && first_run_.empty()) first_run_ = images;
    if (with_other_runs && !std::ranges::equal(first_run_, images, same_values)) all_.runs_agree = false;
    GotFile file{path};
    about_file(path, [&] {
      if (const int depth = depth_of(op_, loaded_.test.flags); depth > 0) {
        if (std::ssize(images) != depth)
          refuse("it has {} slices, but the volume has {}", images.size(), depth);
        images = {stacked(images)};
      }
      require_shapes(images);
      for (std::size_t item = 0; item < images.size(); ++item)
        file.images.push_back(labeling() ? fit_labels(images[item], item, path)
                                         : fit_samples(std::move(images[item]), item, file));
    });
    return file;
  }

  /// Labels may be of any type. So may samples whose type, like float64, cannot be the output's own.
  void require_shapes(const std::vector<StoredImage>& images) const {
    const std::size_t count = loaded_.test.items.size();
    for (std::size_t item = 0; item < images.size(); ++item) {
      const StoredImage& image = images[item];
      const Shape right = output(std::min(item, count - 1));
      const std::optional<Type> type = image.type.native();
      Shape shape = image.shape_as(labeling() ? right.type : type.value_or(right.type));
      if (loaded_.alpha_added && shape.channels % 2 != 0) ++shape.channels;
      if (images.size() == count && shape == right) continue;
      refuse("it holds {} of {} x {} {}x{}, but the output is {} of {} x {} {}x{}", images.size(),
             image.width, image.height, type ? std::string(name_of(*type)) : image.type.name(),
             image.channels, count, right.width, right.height, name_of(right.type), right.channels);
    }
  }

  Image fit_samples(StoredImage stored, std::size_t item, GotFile& file) const {
    const Shape right = output(item);
    if (const auto sample = stored.first_outside(right.type)) {
      // Rounding or clamping it here would mend the very faults that are looked for.
      if (!is_floating(right.type))
        refuse("{}, but the output is {}, which cannot hold that", stored.describe(*sample),
               name_of(right.type));
      if (!std::exchange(file.rounded, true))
        print_note(file.path,
                   fmt::format("{0}, which {1} cannot hold, so the samples are rounded to {1} first",
                               stored.describe(*sample), name_of(right.type)));
    }
    Image image = as_image(std::move(stored), right.type);
    return image.channels == right.channels ? std::move(image) : with_alpha(image, right.channels);
  }

  [[nodiscard]] Image fit_labels(const StoredImage& stored, std::size_t item, const std::string& path) const {
    Image labels = as_labels(stored, conventions_.labels_background);
    if (conventions_.labels_background) {
      clear_background(labels, loaded_.test.items[item].inputs[0]);
    } else if (const auto sample = stored.first_outside(Type::s32)) {
      print_note(path, stored.describe(*sample) +
                           ", which s32 cannot hold, so such labels are shown as negative numbers");
    }
    return labels;
  }

  const LoadedCase& loaded_;
  const Operator& op_;
  const Conventions& conventions_;
  FileReader& reader_;
  GotFiles all_;
  std::vector<StoredImage> first_run_;
};

}  // namespace

GotFiles read_got_files(const Names& paths, const LoadedCase& loaded, const Conventions& conventions,
                        FileReader& reader) {
  return GotReader(loaded, conventions, reader).read(paths);
}

}  // namespace pixelproof::cli
