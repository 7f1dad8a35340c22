#include "ops/operator.hpp"

#include <algorithm>
#include <list>

#include "ops/refuse.hpp"
#include "ops/shared_parameters.hpp"

namespace pixelproof {
namespace {

std::vector<const Operator*>& declared() {
  static std::vector<const Operator*> all;
  return all;
}

}  // namespace

Shape Operator::output_shape(const Job& job) const {
  if (!has_image()) return {};
  if (shape) return shape(job);
  Shape kept = job.inputs.front();
  if (has(parameter::to)) kept.type = parameter::to(job.flags, kept.type);
  return kept;
}

Window Operator::footprint(const Flags& flags) const {
  const auto [width, height, x, y] = window != nullptr ? window(flags) : Window{1, 1};
  return {width, height, x == -1 ? width / 2 : x, y == -1 ? height / 2 : y};
}

const Parameter* Operator::find(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? nullptr : *found;
}

Call Operator::call_on(Operands& operands) const {
  if (bind == nullptr) refuse("{} has no variants here", name);
  const std::size_t count = operands.inputs.size();
  if (count < inputs.size()) refuse("the case lacks some of {}'s inputs", name);
  if (!takes_planes && count > inputs.size() + (extra ? 1 : 0))
    refuse("{} does not take {} inputs", name, count);
  for (const Parameter* each : parameters) {
    if (each->form == Parameter::Form::required &&
        !each->is_in(operands.each.empty() ? operands.flags : operands.each.front()))
      refuse("{} needs --{} {}", name, each->name, each->value_name);
    if (extra && count > inputs.size() && each->is_in(operands.flags) &&
        std::ranges::count(extra->excludes, each) != 0)
      refuse("--{} cannot go with --{}", each->name, extra->input.name);
  }
  return bind(operands);
}

const std::vector<const Operator*>& operators() { return declared(); }

const Operator& find_operator(std::string_view name) {
  if (const auto found = std::ranges::find(declared(), name, &Operator::name); found != declared().end())
    return **found;
  std::vector<std::string_view> names;
  for (const Operator* op : declared()) names.emplace_back(op->name);
  return *declared()[parse_choice(name, names, "operator")];
}

const Operator& declare(Operator op) {
  static std::list<Operator> kept;
  const auto place = std::ranges::lower_bound(declared(), op.name, {}, &Operator::name);
  if (place != declared().end() && (*place)->name == op.name)
    refuse("{} has a reference already: give yours another name", op.name);
  return **declared().insert(place, &kept.emplace_back(std::move(op)));
}

const Operator& Case::descriptor() const { return find_operator(op); }

Shape Case::output_shape(std::size_t item) const { return descriptor().output_shape(job(item)); }

}  // namespace pixelproof
