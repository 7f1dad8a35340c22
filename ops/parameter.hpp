// A parameter is declared once, as one of these. The command line, Python, shrinking and the manual read the
// declaration; the operator's own code calls it, to get a typed and checked value from a case's flags.
#pragma once

#include <optional>

#include "ops/flags.hpp"
#include "ops/weights.hpp"

namespace pixelproof {

struct PIXELPROOF_API Parameter {
  enum class Kind {
    toggle,
    integer,
    real,
    reals,
    choice,
    size,
    point,
    samples,
    type,
    weights,
    table_file,
    picture_file
  };
  /// In Python, the last two follow the images with no keyword.
  enum class Form { keyword, positional, required };

  struct About {
    std::string name;
    std::string help;
    Form form = Form::keyword;
    bool per_image = false;  ///< Each image of a batch may have its own.
    bool by_name = false;    ///< A user's function meets it only if it names it: `**keywords` is not enough.
    std::string implied{};   ///< A default that only some inputs have.
  };

  /// Both ends are included.
  struct Range {
    std::int64_t least, most;
  };

  Parameter(About about, Kind kind, std::string value_name, std::string fallback = "");

  [[nodiscard]] bool is_in(const Flags& flags) const { return flags.contains(name); }
  [[nodiscard]] bool is_file() const { return kind == Kind::table_file || kind == Kind::picture_file; }
  /// The values that it takes, such as "1 to 255". Empty when its kind says it all.
  [[nodiscard]] std::string allowed() const;
  /// Refuses a number that is not allowed.
  void require(std::int64_t value) const;
  /// Likewise, and one that is not finite.
  void require_real(float value) const;

  std::string name, help;
  Form form;
  bool per_image, by_name;
  std::string implied;
  Kind kind;
  std::string value_name;  ///< For `--help`, such as "WxH".
  std::string fallback;    ///< The default's text. Empty when there is none.
  Names choices;           ///< The simplest first.
  std::optional<Range> range;

 protected:
  /// What the flags give, or else the default. Refuses when there is neither.
  [[nodiscard]] const std::string& text(const Flags& flags) const;
  [[nodiscard]] std::size_t choice(const Flags& flags) const;
};

constexpr auto names_of(Parameter::Kind /*tag*/) {
  return words("toggle", "integer", "real", "reals", "choice", "size", "point", "samples", "type", "weights",
               "table-file", "picture-file");
}
constexpr auto names_of(Parameter::Form /*tag*/) { return words("keyword", "positional", "required"); }

struct Toggle : Parameter {
  explicit Toggle(About about) : Parameter(std::move(about), Kind::toggle, "") {}
  bool operator()(const Flags& flags) const { return is_in(flags); }
};

struct PIXELPROOF_API Integer : Parameter {
  Integer(About about, std::optional<int> usual, Range allowed);
  Integer(About about, int usual, const std::vector<int>& allowed);
  /// For a range that passes an `int`'s.
  [[nodiscard]] std::int64_t wide(const Flags& flags) const;
  int operator()(const Flags& flags) const { return static_cast<int>(wide(flags)); }
};

/// A finite `f32`.
struct PIXELPROOF_API Real : Parameter {
  Real(About about, float usual, std::optional<Range> allowed = {});
  float operator()(const Flags& flags) const;
};

/// One finite `f32`, or one for each channel.
struct PIXELPROOF_API Reals : Parameter {
  Reals(About about, float usual);
  /// With no default, and as many as its operator wants.
  template <std::size_t length>
  Reals(About about, const char (&value_name)[length])
      : Parameter(std::move(about), Kind::reals, value_name) {}
  std::vector<float> operator()(const Flags& flags) const;
};

template <class Enum>
struct Choice : Parameter {
  Choice(About about, const char* value_name, std::optional<Enum> usual = {})
      : Parameter(std::move(about), Kind::choice, value_name, usual ? std::string(name_of(*usual)) : "") {
    for (const std::string_view each : names_of(Enum{})) choices.emplace_back(each);
  }
  Enum operator()(const Flags& flags) const { return static_cast<Enum>(choice(flags)); }
  [[nodiscard]] std::optional<Enum> if_given(const Flags& flags) const {
    return is_in(flags) ? std::optional((*this)(flags)) : std::nullopt;
  }
};

/// Two integers, or one that stands for both.
struct PIXELPROOF_API Pair : Parameter {
  /// WxH.
  static Pair size(About about, Range sides);
  /// X,Y.
  static Pair point(About about, int usual);
  std::array<int, 2> operator()(const Flags& flags) const;

 private:
  using Parameter::Parameter;
};

/// One sample, or one for each channel. None stands for 0.
struct PIXELPROOF_API SampleValues : Parameter {
  explicit SampleValues(About about) : Parameter(std::move(about), Kind::samples, "V[,V...]", "0") {}
  std::vector<double> operator()(const Flags& flags, Type type) const;
};

/// The output's, which by default is the input's.
struct PIXELPROOF_API OutputType : Parameter {
  explicit OutputType(About about);
  Type operator()(const Flags& flags, Type input) const;
};

/// The command line takes a file, and the flag holds its numbers.
struct WeightsParameter : Parameter {
  explicit WeightsParameter(About about) : Parameter(std::move(about), Kind::weights, "FILE") {}
  WeightTable operator()(const Flags& flags) const { return parse_weights(text(flags)); }
};

}  // namespace pixelproof
