#pragma once

#include <initializer_list>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>
#include <pixelproof/variant.hpp>

namespace pixelproof {

/// What a variant's `takes` must name. An operator that has such cases overloads `needs_of` for its problem.
using Needs = std::vector<std::string_view>;

/// The named variant, or `auto`'s choice. Throws when there is none, or it does not take the problem.
const RegisteredVariant& choose_variant(std::string_view op, const void* problem,
                                        std::initializer_list<Batch*> batches, const Needs& needs,
                                        const Options& options);

/// Gives the ragged ones among `batches` their records in device memory, with one copy into scratch.
void upload_records(std::initializer_list<Batch*> batches, Context& context);

/// Runs a checked problem, of which `batches` are members. `upload(context)` first completes it with device
/// copies of the host's parameters.
template <class Problem, class Upload>
CallInfo dispatch(Problem& problem, std::initializer_list<Batch*> batches, const Options& options,
                  Upload upload) {
  Needs needs;
  if constexpr (requires { needs_of(problem); }) needs = needs_of(problem);
  const RegisteredVariant& variant = choose_variant(Problem::op, &problem, batches, needs, options);
  Context context(options.stream, options.scratch);
  if (!options.dry_run) {
    upload_records(batches, context);
    upload(context);
    variant.run(&problem, context);
  }
  return {variant.info.name, context.scratch_bytes()};
}

template <class Problem>
CallInfo dispatch(Problem& problem, std::initializer_list<Batch*> batches, const Options& options) {
  return dispatch(problem, batches, options, [](Context& /*context*/) {});
}

}  // namespace pixelproof
