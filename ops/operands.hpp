// A call's arguments, as whoever put them in device memory hands them to an operator.
#pragma once

#include <any>
#include <deque>
#include <functional>

#include <pixelproof/call.hpp>
#include <pixelproof/image.hpp>

#include "ops/flags.hpp"
#include "ops/image_set.hpp"

namespace pixelproof {

/// The public call, with all its arguments but the options. The operands must outlive it, and it reads their
/// images each time, since those may have moved.
using Call = std::function<CallInfo(const Options&)>;

struct Operands {
  /// Device memory for a table's rows, and for their number.
  struct Rows {
    void* first = nullptr;
    std::int64_t capacity = 0;
    std::int64_t* count = nullptr;
  };

  [[nodiscard]] Type input_type() const { return inputs.front().set().batch.type; }

  [[nodiscard]] const Images& output() const { return outputs.at(0); }

  /// `Table` has `rows`, `capacity` and `count`.
  template <class Table>
  [[nodiscard]] Table table_as() const {
    return {static_cast<decltype(Table::rows)>(table.first), table.capacity, table.count};
  }

  /// A parameter that `read(flags)` gives for the batch, or for each image. `widen` joins two values into the
  /// largest.
  template <class T, class Read, class Widen>
  PerImage<T> per_image(Read read, Widen widen) {
    if (each.empty()) return read(flags);
    std::vector<T>& values = keep(std::vector<T>());
    T largest{};
    for (const Flags& own : each) largest = widen(largest, values.emplace_back(read(own)));
    if (!to_device) return PerImage<T>::from_host(values);
    return PerImage<T>::from_device(where_read(std::span<const T>(values)), largest);
  }

  /// The values where the call will read them. They must last as long as the operands.
  template <class T>
  const T* where_read(std::span<const T> values) {
    const bool on_device = to_device && !each.empty();
    return on_device ? static_cast<const T*>(to_device(values.data(), values.size_bytes())) : values.data();
  }

  template <class T>
  T& keep(T value) {
    return kept.emplace_back().emplace<T>(std::move(value));
  }

  std::vector<Images> inputs;
  std::vector<Images> outputs{};  ///< None for a table, and several for planes.
  Flags flags{};
  std::vector<Flags> each{};  ///< All the flags of each image, when some have their own.
  Rows table{};
  std::int32_t* counts = nullptr;  ///< For each image's number of labels.
  /// If set, it copies the images' own parameters to device memory.
  std::function<const void*(const void*, std::size_t)> to_device{};
  std::deque<std::any> kept{};
};

}  // namespace pixelproof
