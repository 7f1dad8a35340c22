#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/file_reader.hpp"
#include "cli/operands.hpp"
#include "io/files.hpp"
#include "io/notes.hpp"
#include "io/weights.hpp"
#include "ops/volume.hpp"

namespace pixelproof::cli {
namespace {

/// Loads the flags that name files. One that names an image joins `files`.
Flags load_flags(const Operator& op, const Flags& typed, Names& files) {
  Flags flags;
  for (const auto& [name, text] : typed) {
    const Parameter* parameter = op.find(name);
    if (op.extra && name == op.extra->input.name) {
      files.push_back(text);
    } else if (parameter == nullptr) {
      refuse("--{} is not a flag of {}", name, op.name);
    } else if (parameter->kind == Parameter::Kind::weights) {
      flags[name] = weights_text(read_weights(text));
    } else {
      flags[name] = parameter->is_file() ? "" : text;
    }
  }
  return flags;
}

/// Text that is no number is left for the operator to refuse.
void note_rounded_flags(const Case& test) {
  for (const auto& [name, text] : test.flags) {
    const Parameter::Kind kind = test.descriptor().find(name)->kind;
    const bool holds_f32 = kind == Parameter::Kind::samples && test.first_input().type == Type::f32;
    if (kind != Parameter::Kind::real && kind != Parameter::Kind::reals && !holds_f32) continue;
    for (const std::string_view number : split(text, ',')) {
      const std::string change = whole_number_change(std::strtold(std::string(number).c_str(), nullptr));
      if (!change.empty()) print_note("--" + name, change);
    }
  }
}

/// As one image, so that a value that no type holds stands for the same label in every slice.
void fit_volume(std::vector<Operand>& operands, LoadedCase& loaded) {
  Operand& volume = operands.front();
  const std::int64_t depth = std::ssize(volume.file.images);
  volume.file.images = {about_file(volume.path, [&] { return stacked(volume.file.images); })};
  fit_operands(operands, loaded);
  volume.images = slices_of(volume.images.front(), depth);
}

/// One channel that comes from several has no axis, unless the file is a batch.
Axes output_axes(const Inputs& inputs, const Case& test, Axes of_input) {
  const int channels = test.output_shape().channels;
  if (inputs.layout_out.empty()) {
    if (channels == test.first_input().channels || of_input == Axes::nhwc || of_input == Axes::nchw)
      return of_input;
    if (of_input == Axes::nhw) return Axes::nhwc;
    return channels == 1 ? Axes::hw : (of_input == Axes::hw ? Axes::hwc : of_input);
  }
  const auto axes = parse_enum<Axes>(inputs.layout_out, "--layout-out");
  if (test.items.size() > 1 && axes != Axes::nhwc && axes != Axes::nchw)
    refuse("--layout-out: there are {} images, so it must be nhwc or nchw", test.items.size());
  if ((axes == Axes::hw || axes == Axes::nhw) && channels > 1)
    refuse("--layout-out: {} cannot hold {} channels", name_of(axes), channels);
  return axes;
}

}  // namespace

std::string input_names(const Operator& op, const char* separator) {
  std::string text;
  for (const Input& input : op.inputs)
    text += (text.empty() ? "" : separator) + boost::to_upper_copy(input.name);
  return text;
}

LoadedCase load_case(const Inputs& inputs) {
  FileReader reader(inputs.raw);
  LoadedCase loaded = load_case(inputs, reader);
  reader.require_formats_used();
  if (!loaded.wide.empty()) refuse("{}, so no kernel can take it", loaded.why_wide);
  return loaded;
}

LoadedCase load_case(const Inputs& inputs, FileReader& reader) {
  if (inputs.op.empty()) refuse("name an operator; see `pixelproof list`");
  const Operator& op = find_operator(inputs.op);
  const bool stacking = op.stacking != nullptr && op.stacking->is_in(inputs.flags);
  if (op.stacking != nullptr && op.stacking->form == Parameter::Form::required && !stacking)
    refuse("{} needs --{} {}", op.name, op.stacking->name, op.stacking->value_name);
  if (!op.changes_layout && !inputs.layout_out.empty()) refuse("--layout-out is not a flag of {}", op.name);
  if (!stacking && inputs.files.size() != op.inputs.size()) {
    refuse("{} takes {}, but {} {} given", inputs.op, input_names(op, " and "), inputs.files.size(),
           inputs.files.size() == 1 ? "file was" : "files were");
  }
  const std::optional<Axes> axes =
      inputs.layout.empty() ? std::nullopt : std::optional(parse_enum<Axes>(inputs.layout, "--layout"));
  Names files = inputs.files;
  LoadedCase loaded{{inputs.op, load_flags(op, inputs.flags, files)}, Axes::nhwc};
  std::vector<Item>& items = loaded.test.items;

  const bool is_volume = op.is_volume(loaded.test.flags);
  std::vector<Operand> operands;
  for (const std::string& path : files) {
    const Holds holds = op.input(stacking ? 0 : operands.size()).holds;
    // Labels beside a batch need no axis for their one channel.
    const bool is_batch_of_labels = holds == Holds::labels && !operands.empty() &&
                                    operands[0].file.images.size() > 1 &&
                                    !std::filesystem::is_directory(path);
    operands.push_back({path, reader.read(path, is_batch_of_labels || (is_volume && !axes) ? Axes::nhw : axes,
                                          use_of(holds))});
  }
  is_volume ? fit_volume(operands, loaded) : fit_operands(operands, loaded);
  if (const Axes first = operands.front().file.axes;
      !stacking || op.stacking->form == Parameter::Form::required) {
    const bool adds_axis = stacking && operands.size() > 1;
    loaded.axes = adds_axis ? (layout_of(first) == Layout::planar ? Axes::nchw : Axes::nhwc) : first;
  }
  for (auto& [path, file, images] : operands) {
    const bool adds_items = items.empty() || stacking;
    if (!adds_items && images.size() != items.size())
      refuse("{}: it has {} images, but {} has {}", path, images.size(), files.front(), items.size());
    for (std::size_t index = 0; index < images.size(); ++index)
      (adds_items ? items.emplace_back() : items[index]).inputs.push_back(std::move(images[index]));
  }
  note_rounded_flags(loaded.test);

  Placement& placement = loaded.test.placement;
  placement.layout = layout_of(loaded.axes);
  if (op.changes_layout) {
    loaded.axes = output_axes(inputs, loaded.test, loaded.axes);
    if (layout_of(loaded.axes) != placement.layout) placement.output_layout = layout_of(loaded.axes);
  }
  const auto like_the_first = [&](const Item& item) {
    return std::ranges::equal(item.inputs, items.front().inputs, {}, &Image::shape, &Image::shape);
  };
  placement.inputs.ragged = !std::ranges::all_of(items, like_the_first);
  placement.output.ragged = placement.inputs.ragged && !stacking;
  return loaded;
}

}  // namespace pixelproof::cli
