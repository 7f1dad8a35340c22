// "Which resize is this?": a search among an operator's flags for those that give a foreign output.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

struct Settings {
  struct Searched {
    const Parameter* parameter;
    std::string cause;
    std::string when_dropped{};  ///< The cause, for a toggle that was asked for.
    std::string unstated{};      ///< What it means when it is left out, if it has no default.
  };
  struct Known {
    std::string library;
    Flags flags;  ///< Those of `searched` that are not named have their defaults.
  };

  std::vector<Searched> searched;
  /// Each is a job's flags, with other values for `searched`. It is asked again around each new best.
  std::vector<Flags> (*around)(const Job&);
  std::vector<Known> (*known)(const Job&);
  /// The levels by which a library's fixed-point arithmetic may miss its own definition.
  double slack;
};

struct Setting {
  Flags flags;  ///< All of them.
  Image output;
  Closest closest;
};

/// A few candidates, by their error and then by their changes. `right` is the job's own output.
std::vector<Setting> closest_settings(const Settings& settings, const PixelDefinition& definition,
                                      const Job& job, const Image& right, const Image& got);

}  // namespace pixelproof
