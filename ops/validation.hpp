// Checks that several operators share. Each throws `invalid_argument`.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

#include "ops/image_set.hpp"
#include "ops/names.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {

/// The batch, if it is one of `types` and lives on the call's back end. `role` is "the input" or the like.
const Batch& batch_of(const Images& images, std::string_view role, const Options& options,
                      std::span<const Type> types = PixelTypes::all);

// Each compares another batch with the operator's first input.
void require_same_type(const Batch& in, const Batch& other, std::string_view role);
void require_same_channels(const Batch& in, const Batch& other, std::string_view role);
void require_same_count(const Batch& in, const Batch& other, std::string_view role);
void require_same_sizes(const Batch& in, const Batch& other, std::string_view role);

/// The same channels, layout and sizes.
void require_same_shape(const Batch& in, const Batch& other, std::string_view role);

/// The output shares no memory with the input, nor one of its images with another.
void require_apart(const Images& in, const Images& out);
/// The planes of an output share no memory. Those of a batch of frames may alternate in one allocation.
void require_planes_apart(std::span<const Images> planes);
/// For operators that read each pixel before they write it.
void require_apart_or_same(const Images& in, const Images& out);

/// Each image has at most 2^31 - 1 pixels.
void require_countable(const Batch& batch, std::string_view role);
/// That, and one channel.
void require_labelable(const Batch& batch, std::string_view role);
/// The one that was given, or else the type's.
std::uint32_t largest_label_in(const Batch& labels, std::optional<std::uint32_t> given);

/// `Table` has `rows`, `capacity` and `count`.
template <class Table>
Table checked_table(const Table& table) {
  if (table.count == nullptr) refuse("the stats table's count is null");
  if (table.capacity < 0 || (table.capacity > 0 && table.rows == nullptr))
    refuse("the stats table has a capacity of {}, and no such rows", table.capacity);
  if ((reinterpret_cast<std::uintptr_t>(table.rows) | reinterpret_cast<std::uintptr_t>(table.count)) % 8 != 0)
    refuse("the stats table's rows and count must be aligned to 8 bytes");
  return table;
}

template <class Enum>
Enum known(Enum value, std::string_view what) {
  if (static_cast<std::size_t>(value) >= names_of(value).size()) {
    refuse("{} is not a valid {}", static_cast<int>(value), what);
  }
  return value;
}

/// Refuses a list whose length is not 0, 1 or the number of channels.
void require_one_or_each(std::size_t given, int channels, std::string_view what);

BorderRule border_rule(const Border& border, const Batch& in, std::string_view what = "the border value");

/// The least that holds both.
inline Window widest_of(Window one, Window other) {
  return {std::max(one.width, other.width), std::max(one.height, other.height)};
}

/// The window with its anchor filled in.
Window checked_window(Window window, int largest_side);

/// The host's values, which must be one for each image; empty when there are none.
template <class T>
std::span<const T> host_values(const PerImage<T>& values, const Batch& in, std::string_view what) {
  if (values.host && values.host->size() != static_cast<std::size_t>(in.images)) {
    refuse("there are {} {} for {} images", values.host->size(), what, in.images);
  }
  return values.host.value_or(std::span<const T>());
}

}  // namespace pixelproof
