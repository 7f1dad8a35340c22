// From a `Type` known at run time to the C++ type of its samples.
#pragma once

#include <cstdint>
#include <limits>

#include <pixelproof/image.hpp>

namespace pixelproof {

/// Calls `visit(T{})` for the four integer types of the pixel operators.
template <class Visit>
auto with_integer_type(Type type, Visit visit) {
  switch (type) {
    case Type::u8:
      return visit(std::uint8_t{});
    case Type::u16:
      return visit(std::uint16_t{});
    case Type::s16:
      return visit(std::int16_t{});
    default:
      return visit(std::int32_t{});
  }
}

/// Likewise for all five types of the pixel operators.
template <class Visit>
auto with_type(Type type, Visit visit) {
  return type == Type::f32 ? visit(float{}) : with_integer_type(type, visit);
}

/// Likewise, with `u32` too.
template <class Visit>
auto with_any_type(Type type, Visit visit) {
  return type == Type::u32 ? visit(std::uint32_t{}) : with_type(type, visit);
}

/// Calls `visit` with the unsigned type as wide as a sample, for work that looks only at bits.
template <class Visit>
void with_bits_of(Type type, Visit visit) {
  switch (size_of(type)) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    default:
      return visit(std::uint32_t{});
  }
}

// A double holds every sample of every type exactly.
inline double lowest_of(Type type) {
  return with_any_type(type, []<class T>(T) -> double { return std::numeric_limits<T>::lowest(); });
}
inline double highest_of(Type type) {
  return with_any_type(type, []<class T>(T) -> double { return std::numeric_limits<T>::max(); });
}

}  // namespace pixelproof
