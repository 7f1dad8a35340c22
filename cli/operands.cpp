#include "cli/operands.hpp"

#include <span>

#include "io/files.hpp"
#include "io/notes.hpp"
#include "ops/operators/composite.hpp"

namespace pixelproof::cli {
namespace {

double opaque_level(Type type) { return is_floating(type) ? 1 : highest_of(type); }

bool is_native(const StoredImage& image) { return image.type.native().has_value(); }

bool all_fit(const Operand& operand, Type type) {
  return std::ranges::none_of(
      operand.file.images, [&](const StoredImage& image) { return image.first_outside(type).has_value(); });
}

template <class Fit>
void fit_each(Operand& operand, Fit fit) {
  about_file(operand.path, [&] {
    for (StoredImage& image : operand.file.images) operand.images.push_back(fit(std::move(image)));
  });
}

Image as_stored(StoredImage image) {
  if (!is_native(image)) {
    refuse("this operator does not take {}; use `run convert` first, or np.save(path, array.astype(np.{}))",
           image.type.name(), image.type.kind == 'f' ? "float32" : "int32");
  }
  const Type type = *image.type.native();
  return as_image(std::move(image), type);
}

Image as_regions(StoredImage image) {
  const bool is_taken = is_native(image) && image.type.native() != Type::f16;
  return is_taken ? as_stored(std::move(image)) : as_labels(image);
}

/// Labels are reported, so they must keep their values.
void fit_labels(Operand& operand) {
  const Type type = operand.file.images.front().type.native() != Type::u32 && all_fit(operand, Type::s32)
                        ? Type::s32
                        : Type::u32;
  fit_each(operand, [&](StoredImage image) {
    const bool as_it_is = image.type.native() == Type::f32;  // For the operator to refuse.
    return as_image(std::move(image), as_it_is ? Type::f32 : type);
  });
}

void fit_numbers(Operand& operand, LoadedCase& loaded) {
  const std::vector<StoredImage>& images = operand.file.images;
  const auto foreign = std::ranges::find_if_not(images, is_native);
  if (foreign == images.end()) return fit_each(operand, as_stored);
  const Type nearest = foreign->type.kind == 'f' ? Type::f32 : Type::s32;
  const bool fits = all_fit(operand, nearest);
  if (!fits) {
    const StoredImage& culprit = *std::ranges::find_if(
        images, [&](const StoredImage& image) { return image.first_outside(nearest).has_value(); });
    loaded.why_wide = fmt::format("{}: {}, which {} cannot hold", operand.path,
                                  culprit.describe(*culprit.first_outside(nearest)), name_of(nearest));
    loaded.wide = images;
  }
  if (loaded.test.flags.emplace("to", name_of(nearest)).second) {
    if (!fits && nearest == Type::s32) refuse("{}; name the output's type with --to", loaded.why_wide);
    print_note(operand.path, fmt::format("no output can be {}, so it is {}; see --to", foreign->type.name(),
                                         name_of(nearest)));
  }
  fit_each(operand,
           [&](StoredImage image) { return as_image(std::move(image), fits ? nearest : Type::f32); });
}

/// A mask's samples are shares of its type's maximum, so an integer cannot stand for a float.
Image as_shares(StoredImage mask, Type type) {
  if (mask.type.kind == 'b') {
    Image levels(mask.shape_as(type));
    for (std::int64_t sample = 0; sample < levels.samples(); ++sample)
      levels.set(sample, mask.bytes[sample] != 0 ? opaque_level(type) : 0);
    return levels;
  }
  if (is_native(mask)) return as_stored(std::move(mask));
  if ((mask.type.kind == 'f') != is_floating(type)) {
    refuse("it is {}, but the mask of {} images holds {} from 0 to {}", mask.type.name(), name_of(type),
           is_floating(type) ? "floats" : "integers", opaque_level(type));
  }
  if (const auto sample = mask.first_outside(type)) {
    refuse("{}, which {} cannot hold; convert the mask with astype(np.{})", mask.describe(*sample),
           name_of(type), NumberType::of(type).name());
  }
  return as_image(std::move(mask), type);
}

/// Only then do straight and premultiplied colours differ.
bool is_translucent(const Image& image) {
  if (image.channels % 2 != 0) return false;
  for (std::int64_t alpha = image.channels - 1; alpha < image.samples(); alpha += image.channels) {
    if (image.get(alpha) != opaque_level(image.type)) return true;
  }
  return false;
}

/// What the pictures' samples mean, on which they must agree.
Meaning common_meaning(std::span<const Operand> pictures, bool alpha_is_given) {
  const Operand& first = pictures.front();
  const auto premultiplied =
      std::ranges::find_if(pictures, [](const Operand& each) { return each.file.meaning.premultiplied; });
  const bool any_premultiplied = premultiplied != pictures.end();
  for (const Operand& other : pictures) {
    if (other.file.meaning.white_is_zero != first.file.meaning.white_is_zero)
      refuse("{}: only one of it and {} is white-is-zero; save them alike", other.path, first.path);
    if (any_premultiplied && !alpha_is_given && !other.file.meaning.premultiplied &&
        std::ranges::any_of(other.images, is_translucent))
      refuse("{}: its alpha is straight, but that of {} is premultiplied; save them alike", other.path,
             premultiplied->path);
  }
  return {first.file.meaning.white_is_zero, any_premultiplied};
}

/// Two layers that both lack alpha stay as they are.
void match_channels(Operand& top, Operand& bottom, LoadedCase& loaded) {
  for (std::size_t item = 0; item < std::min(top.images.size(), bottom.images.size()); ++item) {
    const auto [fewer, more] = std::minmax({top.images[item].channels, bottom.images[item].channels});
    if (fewer % 2 != 0 && more % 2 != 0) continue;
    for (Image* layer : {&top.images[item], &bottom.images[item]}) {
      loaded.alpha_added = loaded.alpha_added || layer->channels % 2 != 0;
      if (const int channels = more > 2 ? 4 : 2; layer->channels != channels)
        *layer = with_alpha(*layer, channels);
    }
  }
}

void fit_layers(std::vector<Operand>& operands, LoadedCase& loaded) {
  Flags& flags = loaded.test.flags;
  const std::span layers(operands.data(), 2);
  for (Operand& layer : layers) fit_each(layer, as_stored);
  loaded.meaning = common_meaning(layers, flags.contains("alpha-in"));
  match_channels(layers[0], layers[1], loaded);
  if (operands.size() > 2) {
    const Type type = layers[0].images.front().type;
    return fit_each(operands[2], [&](StoredImage mask) { return as_shares(std::move(mask), type); });
  }
  for (const Operand& layer : layers) {
    if (layer.file.meaning.alpha_unnamed)
      print_note(layer.path, "it does not say that its last channel is alpha, but that is taken as alpha");
  }
  if (loaded.meaning.premultiplied) flags.emplace("alpha-in", "premultiplied");
  loaded.meaning.premultiplied = composite_op::alpha_out(flags) == Alpha::premultiplied;
}

}  // namespace

Use use_of(Holds holds) {
  if (holds == Holds::shares) return Use::mask;
  return holds == Holds::regions || holds == Holds::labels ? Use::labels : Use::picture;
}

void fit_operands(std::vector<Operand>& operands, LoadedCase& loaded) {
  const Holds holds = loaded.test.descriptor().inputs.front().holds;
  if (holds == Holds::regions) return fit_each(operands.front(), as_regions);
  if (holds == Holds::labels) return fit_labels(operands.front());
  if (holds == Holds::layer) return fit_layers(operands, loaded);
  const auto& extra = loaded.test.descriptor().extra;
  if (operands.size() > 1 && extra && extra->input.holds == Holds::labels) {
    fit_each(operands.front(), as_stored);
    return fit_labels(operands.back());
  }
  for (Operand& operand : operands)
    holds == Holds::numbers ? fit_numbers(operand, loaded) : fit_each(operand, as_stored);
  loaded.meaning = common_meaning(operands, false);
}

Image with_alpha(const Image& image, int channels) {
  Image wider({image.type, image.width, image.height, channels});
  for (std::int64_t pixel = 0; pixel < image.pixels(); ++pixel) {
    const std::int64_t from = pixel * image.channels;
    const std::int64_t alpha = pixel * channels + channels - 1;
    for (int colour = 0; colour < channels - 1; ++colour)
      wider.copy_sample(pixel * channels + colour, image, from + (image.channels > 2 ? colour : 0));
    if (image.channels % 2 == 0) {
      wider.copy_sample(alpha, image, from + image.channels - 1);
    } else {
      wider.set(alpha, opaque_level(image.type));
    }
  }
  return wider;
}

}  // namespace pixelproof::cli
