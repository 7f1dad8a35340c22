#include "bench/contest.hpp"
#include "harness/contracts.hpp"
#include "harness/executor.hpp"
#include "harness/selection.hpp"
#include "harness/stage.hpp"
#include "io/descriptor_json.hpp"
#include "ops/volume.hpp"
#include "python/bindings.hpp"
#include "reference/definition.hpp"

namespace pixelproof::python {
namespace {

using Text = const std::string&;
/// Type, height, width, channels and bytes.
using Packed = std::tuple<std::string, std::int64_t, std::int64_t, int, nb::bytes>;
/// An image, a table's rows, and the count of components.
using PackedAnswer = std::tuple<Packed, std::vector<std::vector<std::int64_t>>, std::int64_t>;
using PackedItems = std::vector<std::pair<Flags, std::vector<Packed>>>;

Packed pack(const Image& image) {
  return {std::string(name_of(image.type)), image.height, image.width, image.channels,
          nb::bytes(image.bytes.data(), image.bytes.size())};
}

Image unpack(const Packed& packed) {
  const auto& [type, height, width, channels, bytes] = packed;
  Image image;
  static_cast<Shape&>(image) = {parse_enum<Type>(type, "type"), width, height, channels};
  image.bytes.assign(bytes.c_str(), bytes.c_str() + bytes.size());
  return image;
}

/// Each item has the same flags.
Case case_of(Text op, const Flags& flags, const std::vector<std::vector<Packed>>& items) {
  Case test{op, flags};
  for (const std::vector<Packed>& inputs : items)
    std::ranges::transform(inputs, std::back_inserter(test.items.emplace_back().inputs), unpack);
  return test;
}

/// A volume's slices come as items, and leave as one tall image.
std::pair<Packed, nb::bytes> reference_of(Text op, const Flags& flags,
                                          const std::vector<std::vector<Packed>>& items) {
  const Case test = case_of(op, flags, items);
  Stage(test, Backend::sim, 0).run({.dry_run = true});  // Refuses what the operator would.
  const Answer answer = reference_answers(has_slices(test) ? stacked(test) : test).front();
  return {pack(answer.image),
          nb::bytes(answer.table.cells.data(), std::span(answer.table.cells).size_bytes())};
}

/// What Python raises becomes the contestant's failure; an interrupt stays one.
template <class Action>
auto in_python(Action action) {
  try {
    return action();
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    throw Error(ErrorKind::device_failure, nb::repr(error.value()).c_str());
  }
}

std::vector<Answer> answers_of(const nb::callable& fetch) {
  std::vector<Answer> answers;
  for (const auto& [image, stats, components] : nb::cast<std::vector<PackedAnswer>>(fetch())) {
    Answer& answer = answers.emplace_back(Answer{unpack(image), {}, components});
    for (const std::vector<std::int64_t>& row : stats) answer.table.add(row);
  }
  return answers;
}

/// A case as Python takes it. It is packed once, for all of a workload's visitors.
using PackedCases = std::map<const Case*, nb::object>;

nb::object packed_items(const Case& test) {
  PackedItems items(test.items.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    items[item].first = test.job(item).flags;
    std::ranges::transform(test.items[item].inputs, std::back_inserter(items[item].second), pack);
  }
  return nb::cast(items);
}

Visitor visitor_of(Text variant, bool on_host, const nb::callable& prepare, PackedCases& packed) {
  return {
      Json::parse(variant), on_host, [prepare, &packed](const Case& test) -> std::optional<Visitor::Entry> {
        nb::object& items = packed[&test];
        if (!items.is_valid()) items = packed_items(test);
        const nb::object entry = in_python(
            [&] { return prepare(items, reinterpret_cast<std::uintptr_t>(stopwatch().stream().handle)); });
        if (entry.is_none()) return std::nullopt;
        const auto calls = nb::cast<std::pair<nb::callable, nb::callable>>(entry);
        return Visitor::Entry{[calls] { in_python([&] { calls.first(); }); },
                              [calls] { return in_python([&] { return answers_of(calls.second); }); }};
      }};
}

using Visitors = std::vector<std::tuple<std::string, bool, nb::callable>>;

std::string time_workloads(const std::vector<Workload>& workloads, const Names& variants, bool warm,
                           const Visitors& visitors) {
  PackedCases packed;
  BenchSettings settings{variants, warm};
  for (const auto& [variant, on_host, prepare] : visitors)
    settings.visitors.push_back(visitor_of(variant, on_host, prepare, packed));
  Json results{{"context", timing_context()}, {"benchmarks", Json::array()}};
  for (const Workload& workload : workloads) {
    for (const Json& row : run_contest(workload, settings)) results["benchmarks"].push_back(row);
    packed.clear();
  }
  return results.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void bind_suite(nb::module_& module) {
  module.def("reference", reference_of);
  module.def("is_valid", [](Text op, const Flags& flags, const std::vector<Packed>& inputs) -> bool {
    return accepted_by(case_of(op, flags, {inputs}), {"auto"}, Backend::sim).front();
  });
  module.def("fits_contract",
             [](Text op, const Flags& flags, const std::vector<Packed>& inputs, Text contract) {
               const auto parsed = Json::parse(contract).get<Contract>();
               require_sound(parsed);
               Case test = case_of(op, flags, {inputs});
               test.placement = placement_within(test, parsed);
               return broken_clause(test, parsed).empty();
             });
  module.def("window", [](Text op, const Flags& flags) {
    const Window window = find_operator(op).footprint(flags);
    return std::tuple(window.width, window.height);
  });
  module.def("operators", [] {
    Json all;
    for (const Operator* op : operators()) all.push_back(json_of(*op));
    return all.dump();
  });
  module.def("output_shape", [](Text op, const Flags& flags, const std::vector<Packed>& inputs) {
    std::vector<Image> images;
    std::ranges::transform(inputs, std::back_inserter(images), unpack);
    const Shape shape = find_operator(op).output_shape({images, flags});
    return std::tuple(std::string(name_of(shape.type)), shape.height, shape.width, shape.channels);
  });
  module.def("bench_suite", [](Text op, Text suite, const Names& globs, const Names& variants, bool warm,
                               const Visitors& visitors) {
    std::vector<Workload> workloads = workloads_of(op, parse_enum<Suite>(suite, "suite"));
    std::erase_if(workloads, [&](const Workload& each) { return !matches(globs, each.name); });
    return time_workloads(workloads, variants, warm, visitors);
  });
  module.def("bench_input", [](Text op, const Flags& flags, const std::vector<std::vector<Packed>>& items,
                               const Names& variants, bool warm, const Visitors& visitors) {
    return time_workloads({{op + "-input", op, Suite::quick, [&] { return case_of(op, flags, items); }}},
                          variants, warm, visitors);
  });
}

}  // namespace pixelproof::python
