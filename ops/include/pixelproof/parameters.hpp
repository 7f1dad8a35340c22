// Parameters that several operators share.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace pixelproof {

/// How an exact result becomes an integer. Floats are always rounded to nearest-even.
enum class Rounding { nearest_even, nearest_away, toward_zero };

/// What lies to the left of `abcd`.
enum class BorderMode {
  constant,    ///< kkk
  replicate,   ///< aaa
  reflect,     ///< cba
  wrap,        ///< bcd
  reflect101,  ///< dcb
};

struct Border {
  BorderMode mode = BorderMode::constant;
  /// For `constant`, in the input's type: none for 0, one for all channels, or one for each.
  std::vector<double> value{};
};

/// The output at x takes the inputs from x - anchor_x to x - anchor_x + width - 1. An anchor of -1 means side
/// / 2.
struct Window {
  int width = 0;
  int height = 0;
  int anchor_x = -1;
  int anchor_y = -1;
};

/// A parameter with one value for the whole batch, or one for each image.
template <class T>
struct PerImage {
  PerImage(T for_all = {}) : value(for_all) {}

  /// The values are read, and checked, before the call returns.
  static PerImage from_host(std::span<const T> values) {
    PerImage result;
    result.host = values;
    return result;
  }

  /// The values are read when the kernels run. An image whose value is bad, or exceeds `largest`, is left
  /// unwritten and sets `flag_bad_parameter`. Only windows need a `largest`.
  static PerImage from_device(const T* values, T largest = {}) {
    PerImage result(largest);
    result.device = values;
    return result;
  }

  T value;
  std::optional<std::span<const T>> host;
  const T* device = nullptr;
};

}  // namespace pixelproof
