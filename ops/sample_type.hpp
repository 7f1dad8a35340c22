// What each `Type` is, and the way from one that is known at run time to the C++ type of its samples.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <pixelproof/image.hpp>

#include "ops/half.hpp"

namespace pixelproof {

template <Type type, class T>
struct SampleType {
  using Sample = T;
  std::string_view name;
};

/// One row for each type, in the order of the enumeration. All else follows from its `numeric_limits`.
constexpr std::tuple sample_types{
    SampleType<Type::u8, std::uint8_t>{"u8"},     //
    SampleType<Type::u16, std::uint16_t>{"u16"},  //
    SampleType<Type::s16, std::int16_t>{"s16"},   //
    SampleType<Type::s32, std::int32_t>{"s32"},   //
    SampleType<Type::f32, float>{"f32"},          //
    SampleType<Type::u32, std::uint32_t>{"u32"},  //
    SampleType<Type::f16, Half>{"f16"},
};

template <Type type>
using SampleOf = std::tuple_element_t<static_cast<std::size_t>(type), decltype(sample_types)>::Sample;

template <class T>
constexpr bool is_float = !std::numeric_limits<T>::is_integer;

/// The unsigned type as wide as a sample.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;

/// A double holds every sample of every type exactly.
struct TypeTraits {
  Type type;
  std::string_view name;
  char kind;  ///< NumPy's: 'u', 'i' or 'f'.
  double lowest, highest;
  int digits;        ///< Binary ones, without the sign.
  int min_exponent;  ///< A float's least normal value is 2^(this - 1).
};

template <Type type, class T>
constexpr TypeTraits traits_in(SampleType<type, T> row) {
  static_assert(std::is_same_v<SampleOf<type>, T>, "the rows are out of order");
  static_assert(size_of(type) == sizeof(T));
  using Limits = std::numeric_limits<T>;
  const char kind = is_float<T> ? 'f' : (Limits::is_signed ? 'i' : 'u');
  return {type, row.name, kind, Limits::lowest(), Limits::max(), Limits::digits, Limits::min_exponent};
}

constexpr std::array type_traits =
    std::apply([](auto... rows) { return std::array{traits_in(rows)...}; }, sample_types);
static_assert(size_of(static_cast<Type>(type_traits.size())) == 0, "a type has no row");

constexpr const TypeTraits& traits_of(Type type) { return type_traits[static_cast<std::size_t>(type)]; }
constexpr bool is_floating(Type type) { return traits_of(type).kind == 'f'; }
constexpr double lowest_of(Type type) { return traits_of(type).lowest; }
constexpr double highest_of(Type type) { return traits_of(type).highest; }

template <Type... each>
struct Types {
  static constexpr std::array all{each...};
};

using IntegerTypes = Types<Type::u8, Type::u16, Type::s16, Type::s32>;
using FloatTypes = Types<Type::f32, Type::f16>;
/// Those of the operators whose samples are levels, and not labels.
using PixelTypes = Types<Type::u8, Type::u16, Type::s16, Type::s32, Type::f32, Type::f16>;
using AllTypes = decltype(std::apply(
    []<Type... each, class... T>(SampleType<each, T>...) { return Types<each...>{}; }, sample_types));

/// Calls `visit(T{})` with the type's samples. It must be among those given: none stands in for another.
template <Type first, Type... rest, class Visit>
[[gnu::always_inline]] inline auto with_type_among(Types<first, rest...> /*among*/, Type type, Visit visit) {
  if (type == first) return visit(SampleOf<first>{});
  if constexpr (sizeof...(rest) > 0) return with_type_among(Types<rest...>{}, type, visit);
  std::abort();
}

template <class Visit>
auto with_integer_type(Type type, Visit visit) {
  return with_type_among(IntegerTypes{}, type, visit);
}

template <class Visit>
auto with_type(Type type, Visit visit) {
  return with_type_among(PixelTypes{}, type, visit);
}

template <class Visit>
[[gnu::always_inline]] inline auto with_any_type(Type type, Visit visit) {
  return with_type_among(AllTypes{}, type, visit);
}

/// For work that looks only at bits.
template <class Visit>
void with_bits_of(Type type, Visit visit) {
  with_any_type(type, [&]<class T>(T) { visit(BitsOf<T>{}); });
}

}  // namespace pixelproof
