// An operator's descriptor: all that the commands, Python, saved cases and the manual know of it.
#pragma once

#include "ops/case.hpp"
#include "ops/operands.hpp"
#include "ops/parameter.hpp"

namespace pixelproof {

/// What an image's samples stand for. It decides what a file may hold, and how an output is judged.
enum class Holds {
  levels,
  numbers,  ///< Any at all: from a file, those that no type holds go to the reference.
  layer,    ///< Colours, and perhaps alpha. One that lacks what another has is widened.
  shares,   ///< Of the type's maximum.
  regions,  ///< It matters only which are zero, and which are equal.
  labels,
};

constexpr auto names_of(Holds /*tag*/) {
  return words("levels", "numbers", "layer", "shares", "regions", "labels");
}

/// Inputs may differ in size and in channels, as the planes of a video frame do.
struct Input {
  std::string name;
  std::vector<Type> types{PixelTypes::all.begin(), PixelTypes::all.end()};
  Holds holds = Holds::levels;
};

/// An input after the others, which makes it another public call, or another form of the same one. The
/// command line names its file by a flag.
struct ExtraInput {
  Input input;
  std::string help;
  std::string call, summary;
  std::vector<const Parameter*> excludes;
};

struct OutputTable {
  [[nodiscard]] const TableLayout& layout_for(const Flags& flags) const {
    return wider != nullptr && is_wider(flags) ? *wider : *layout;
  }

  const TableLayout* layout;
  /// The flag that asks for it. Without one, the table is the output, and there is no image.
  const Parameter* wanted = nullptr;
  /// At least as many as the right table has.
  std::int64_t (*most_rows)(const Case&);
  const TableLayout* wider = nullptr;  ///< With more columns, under some flags.
  bool (*is_wider)(const Flags&) = nullptr;
  /// For a table with a row for every image, channel and bin, how many bins there are. Device memory and
  /// arrays then hold only its last column.
  int (*bins)(const Flags&) = nullptr;
};

struct PIXELPROOF_API Operator {
  std::string name, summary;
  std::vector<Input> inputs;
  std::optional<ExtraInput> extra{};
  std::vector<const Parameter*> parameters{};
  Holds output = Holds::levels;
  /// Any size, type and channels. Null keeps the first input's, in the type that `to` names if it has that.
  /// Unless the operator is Python's, it reads only the inputs' shapes.
  std::function<Shape(const Job&)> shape{};
  std::optional<OutputTable> table{};
  /// With this parameter, images of any sizes give one tensor, and any number of files make one batch.
  /// If it is required, a lone file or array keeps its own axes.
  const Parameter* stacking = nullptr;
  bool changes_layout = false;  ///< The output may be planar when the input is not, or the other way round.
  bool takes_planes = false;    ///< Its input, and its output, may each come as several images.
  /// The inputs that one output depends on, if they are more than one.
  Window (*window)(const Flags&) = nullptr;
  bool (*volume)(const Flags&) = nullptr;  ///< Whether the images are the slices of one volume.
  Call (*bind)(Operands&) = nullptr;

  [[nodiscard]] bool is_volume(const Flags& flags) const { return volume != nullptr && volume(flags); }
  [[nodiscard]] bool has_image() const { return !table || table->wanted != nullptr; }
  [[nodiscard]] bool has_table(const Flags& flags) const {
    return table && (table->wanted == nullptr || table->wanted->is_in(flags));
  }
  /// It has no pixels when there is no image.
  [[nodiscard]] Shape output_shape(const Job& job) const;
  /// The window with its anchor filled in.
  [[nodiscard]] Window footprint(const Flags& flags) const;
  [[nodiscard]] const Input& input(std::size_t index) const {
    if (takes_planes) return inputs.front();
    return index < inputs.size() ? inputs[index] : extra.value().input;
  }
  /// Null when it has none of that name.
  [[nodiscard]] const Parameter* find(std::string_view parameter) const;
  [[nodiscard]] bool has(const Parameter& parameter) const { return find(parameter.name) != nullptr; }
  /// Refuses a missing input or parameter, and flags that cannot go together.
  [[nodiscard]] Call call_on(Operands& operands) const;
};

/// By name.
PIXELPROOF_API const std::vector<const Operator*>& operators();
/// Refuses an unknown name.
PIXELPROOF_API const Operator& find_operator(std::string_view name);
/// Call it from the initialiser of a variable at namespace scope. The descriptor lives as long as the
/// process.
PIXELPROOF_API const Operator& declare(Operator op);

}  // namespace pixelproof
