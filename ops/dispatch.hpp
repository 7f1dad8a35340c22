#pragma once

#include <pixelproof/call.hpp>
#include <pixelproof/variant.hpp>

namespace pixelproof {

/// The named variant, or `auto`'s choice. Throws when there is none, or it does not take the problem.
const RegisteredVariant& choose_variant(std::string_view op, const void* problem, const Options& options);

/// Runs a checked problem. `upload(context)` first completes it with device copies of the host's arrays.
template <class Problem, class Upload>
CallInfo dispatch(Problem& problem, const Options& options, Upload upload) {
  const RegisteredVariant& variant = choose_variant(Problem::op, &problem, options);
  Context context(options.stream, options.scratch);
  if (!options.dry_run) {
    upload(context);
    variant.run(&problem, context);
  }
  return {variant.info.name, context.scratch_bytes()};
}

template <class Problem>
CallInfo dispatch(Problem problem, const Options& options) {
  return dispatch(problem, options, [](Context& /*context*/) {});
}

}  // namespace pixelproof
