#include "harness/contracts.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include "io/json.hpp"
#include "ops/operator.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

using Pitch = Contract::Pitch;

struct Clause {
  std::string text;
  std::function<bool(const Case&)> holds;
};

template <class Holds>
auto for_every_job(Holds holds) {
  return [holds](const Case& test) {
    for (std::size_t item = 0; item < test.items.size(); ++item) {
      if (!holds(test.job(item))) return false;
    }
    return true;
  };
}

bool is_within(double value, Contract::Range range) { return value >= range.low && value <= range.high; }

std::string side_text(const char* name, Contract::Side side) {
  if (side.least == side.most) return fmt::format("{} {}", name, side.least);
  return name + (side.least > 1 ? fmt::format(" from {}", side.least) : "") +
         (side.most < INT_MAX ? fmt::format(" up to {}", side.most) : "") +
         (side.multiple > 1 ? fmt::format(" in multiples of {}", side.multiple) : "");
}

void add_shapes(const Contract& contract, std::vector<Clause>& clauses) {
  if (!contract.types.empty()) {
    std::vector<std::string_view> names;
    names.reserve(contract.types.size());
    for (const Type type : contract.types) names.push_back(name_of(type));
    clauses.push_back({fmt::format("type {}", fmt::join(names, " or ")), for_every_job([&](const Job& job) {
                         return std::ranges::count(contract.types, job.inputs[0].type) != 0;
                       })});
  }
  if (!contract.channels.empty()) {
    clauses.push_back(
        {fmt::format("channels {}", fmt::join(contract.channels, " or ")), for_every_job([&](const Job& job) {
           return std::ranges::count(contract.channels, job.inputs[0].channels) != 0;
         })});
  }
  if (contract.one_image) {
    clauses.push_back(
        {"one interleaved image", [](const Case& test) {
           const Placement& placement = test.placement;
           return test.items.size() == 1 &&
                  (placement.layout == Layout::interleaved || test.first_input().channels == 1) &&
                  (placement.output_layout != Layout::planar || test.output_shape().channels == 1);
         }});
  }
  const auto add_side = [&](const char* name, Contract::Side side, std::int64_t Shape::* member) {
    if (side == Contract::Side{}) return;
    clauses.push_back({side_text(name, side), for_every_job([=](const Job& job) {
                         const std::int64_t length = job.inputs[0].*member;
                         return length >= side.least && length <= side.most && length % side.multiple == 0;
                       })});
  };
  add_side("width", contract.width, &Shape::width);
  add_side("height", contract.height, &Shape::height);
}

/// Where an image's rows lie, in bytes.
struct Rows {
  std::int64_t start, length, pitch;
};

/// Those of every input and output.
template <class Holds>
bool all_rows(const Case& test, Holds holds) {
  const Placement& placement = test.placement;
  const auto rows_of = [&](const Shape& shape, const Arrangement& arrangement, Layout layout) {
    const int sample_bytes = size_of(shape.type);
    const std::int64_t length = shape.width * (layout == Layout::planar ? 1 : shape.channels) * sample_bytes;
    return Rows{std::int64_t{arrangement.offset} * sample_bytes, length,
                (arrangement.bottom_up ? -1 : 1) * arrangement.padded(length, sample_bytes)};
  };
  return for_every_job([&](const Job& job) {
    std::vector<Rows> all;
    all.reserve(job.inputs.size() + 1);
    for (const Image& input : job.inputs) all.push_back(rows_of(input, placement.inputs, placement.layout));
    const Shape output = test.descriptor().output_shape(job);
    if (!placement.in_place && output.pixels() > 0)
      all.push_back(rows_of(output, placement.output, placement.layout_out()));
    return std::ranges::all_of(all, [&](const Rows& rows) { return holds(rows, all.front()); });
  })(test);
}

void add_placement(const Contract& contract, std::vector<Clause>& clauses) {
  const auto add_rows = [&](std::string text, auto holds) {
    clauses.push_back({std::move(text), [holds](const Case& test) { return all_rows(test, holds); }});
  };
  if (contract.pitch == Pitch::positive)
    add_rows("positive pitches", [](Rows rows, Rows) { return rows.pitch > 0; });
  if (contract.pitch == Pitch::shared)
    add_rows("one positive pitch", [](Rows rows, Rows first) { return rows.pitch == std::abs(first.pitch); });
  if (contract.pitch == Pitch::packed)
    add_rows("packed rows", [](Rows rows, Rows) { return rows.pitch == rows.length; });
  if (contract.alignment > 1) {
    add_rows(fmt::format("aligned to {} bytes", contract.alignment), [&](Rows rows, Rows) {
      return std::gcd(rows.start, contract.pitch == Pitch::packed ? 0 : rows.pitch) % contract.alignment == 0;
    });
  }
  if (contract.in_place != Contract::InPlace::sometimes) {
    const bool always = contract.in_place == Contract::InPlace::always;
    clauses.push_back({always ? "in place" : "not in place",
                       [=](const Case& test) { return test.placement.in_place == always; }});
  }
}

void add_values(const Contract& contract, std::vector<Clause>& clauses) {
  const auto add_weights = [&](std::string text, auto holds) {
    clauses.push_back({std::move(text), for_every_job([holds](const Job& job) {
                         return std::ranges::all_of(job.flags, [&](const auto& flag) {
                           return !flag.first.starts_with("weights") ||
                                  holds(parse_weights(flag.second).values);
                         });
                       })});
  };
  if (const auto range = contract.samples) {
    const auto holds = [range = *range](const Image& image) {
      for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
        if (!is_within(image.get(sample), range)) return false;
      }
      return true;
    };
    clauses.push_back(
        {fmt::format("samples from {} to {}", range->low, range->high),
         for_every_job([=](const Job& job) { return std::ranges::all_of(job.inputs, holds); })});
  }
  if (!contract.windows.empty()) {
    clauses.push_back(
        {fmt::format("square windows of {}", fmt::join(contract.windows, " or ")), [&](const Case& test) {
           return for_every_job([&](const Job& job) {
             const Window window = test.descriptor().footprint(job.flags);
             return window.width == window.height && std::ranges::count(contract.windows, window.width) != 0;
           })(test);
         }});
  }
  if (const auto range = contract.weights) {
    add_weights(fmt::format("weights from {} to {}", range->low, range->high),
                [range = *range](const std::vector<float>& weights) {
                  return std::ranges::all_of(weights, [&](float weight) { return is_within(weight, range); });
                });
  }
  if (contract.normalised) {
    // Weights that were divided by their sum in f32 miss 1 by a few roundings.
    add_weights("weights that add up to 1", [](const std::vector<float>& weights) {
      return std::fabs(std::accumulate(weights.begin(), weights.end(), -1.0)) <= 0x1p-18;
    });
  }
}

std::vector<Clause> clauses_of(const Contract& contract) {
  std::vector<Clause> clauses;
  for (const auto add : {add_shapes, add_values, add_placement}) add(contract, clauses);
  return clauses;
}

}  // namespace

void require_sound(const Contract& contract) {
  for (const auto& [name, side] : {std::pair("width", contract.width), {"height", contract.height}}) {
    if (side.least < 1 || side.multiple < 1 || side.most / side.multiple * side.multiple < side.least)
      refuse("its contract allows no {}", name);
  }
  if (!std::has_single_bit<unsigned>(contract.alignment) || contract.alignment > most_alignment)
    refuse("its contract's alignment is {}, and must be a power of two up to {}", contract.alignment,
           most_alignment);
  for (const auto& [name, range] : {std::pair("samples", contract.samples), {"weights", contract.weights}}) {
    if (range && (range->low > range->high || !std::isfinite(range->high - range->low)))
      refuse("its contract's {} must lie between two finite numbers, the lower first", name);
  }
  if (std::ranges::any_of(contract.windows, [](int side) { return side < 1 || side > 255; }))
    refuse("its contract's windows must have sides of 1 to 255");
}

std::string broken_clause(const Case& test, const Contract& contract) {
  for (const Clause& clause : clauses_of(contract)) {
    if (!clause.holds(test)) return clause.text;
  }
  return "";
}

Placement placement_within(const Case& test, const Contract& contract) {
  Placement placement = test.placement;
  if (contract.in_place != Contract::InPlace::sometimes)
    placement.in_place = contract.in_place == Contract::InPlace::always;
  if (contract.pitch == Pitch::shared) placement.output = placement.inputs;
  if (contract.one_image) {
    placement.layout = Layout::interleaved;
    placement.output_layout.reset();
    placement.inputs.ragged = placement.output.ragged = placement.parameters_on_device = false;
  }
  const Type output_type = test.output_shape().type;
  for (const auto& [side, type] :
       {std::pair(&placement.inputs, test.first_input().type), {&placement.output, output_type}}) {
    // One step of the alignment for each sample of the offset, so that starts are no better aligned than
    // stated.
    const int step = contract.alignment / size_of(type);
    if (step > 1 && side->offset % step != 0) side->offset *= step;
    if (contract.alignment > 1) side->alignment = contract.alignment;
    if (contract.pitch != Pitch::any) side->bottom_up = false;
    if (contract.pitch == Pitch::packed) *side = {side->ragged, side->offset};
  }
  return placement;
}

std::string describe(const Contract& contract) {
  std::vector<std::string> texts;
  for (const Clause& clause : clauses_of(contract)) texts.push_back(clause.text);
  return fmt::format("{}", fmt::join(texts, ", "));
}

void from_json(const Json& json, Contract& contract) {
  const auto side = [&](const char* key) {
    return Contract::Side{json.at(key).at(0), json.at(key).at(1), json.at(key).at(2)};
  };
  const auto range = [&](const char* key) {
    return json.at(key).is_null() ? std::nullopt
                                  : std::optional(Contract::Range{json.at(key).at(0), json.at(key).at(1)});
  };
  contract = {.one_image = json.at("one_image"),
              .width = side("width"),
              .height = side("height"),
              .pitch = enum_at<Pitch>(json, "pitch"),
              .alignment = json.at("alignment"),
              .in_place = enum_at<Contract::InPlace>(json, "in_place"),
              .samples = range("samples"),
              .windows = json.at("windows"),
              .weights = range("weights"),
              .normalised = json.at("normalised")};
}

}  // namespace pixelproof
