#include "simulator/api/call.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "simulator/journal/host_calls.hpp"

namespace pixelproof::sim {
namespace {

constexpr int status_unsupported = 3;
const char* outermost_call = nullptr;

[[noreturn]] void stop_as_unsupported() {
  std::fflush(nullptr);
  std::_Exit(status_unsupported);
}

cudaError_t status_of(const std::function<void()>& body) try {
  if (machine().is_standalone && machine().fault != cudaSuccess)
    return static_cast<cudaError_t>(machine().fault);
  body();
  return cudaSuccess;
} catch (const Refusal& refusal) {
  if (refusal.status != cudaErrorNotReady) machine().last_failure = {refusal.status, refusal.reason};
  if (!refusal.reason.empty()) {
    machine().report({Finding::Kind::failure,
                      fmt::format("{} fails with {}: {}", outermost_call, cudaGetErrorName(refusal.status),
                                  refusal.reason),
                      {site_of_call(Site::read).actor()},
                      false,
                      outermost_call == std::data(a_launch)});
  }
  return refusal.status;
} catch (const Fault& fault) {
  machine().report(fault.finding);
  if (machine().is_standalone && fault.finding.kind == Finding::Kind::unsupported) stop_as_unsupported();
  machine().last_failure = {machine().fault = fault.status, fault.finding.message};
  return static_cast<cudaError_t>(fault.status);
} catch (const std::bad_alloc&) {
  if (!machine().is_standalone) return cudaErrorMemoryAllocation;
  // A GPU would have gone on. A program that ignores the error must not pass with its work undone.
  machine().report({Finding::Kind::unsupported,
                    fmt::format("the simulator ran out of this machine's memory in {}; give a smaller input",
                                outermost_call)});
  stop_as_unsupported();
}

}  // namespace

std::recursive_mutex& runtime_lock() {
  static auto* lock = new std::recursive_mutex;
  return *lock;
}

cudaError_t call(const char* name, const std::function<void()>& body) {
  const std::scoped_lock lock(runtime_lock());
  const char* outer = outermost_call;
  if (outer == nullptr) outermost_call = name;
  const cudaError_t status = status_of(body);
  outermost_call = outer;
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error() = status;
  return status;
}

int missing_call(const char* name) {  // NOLINT(misc-use-internal-linkage): generated code calls it.
  return call(name, [&] {
    Actor caller = site_of_call(Site::read).actor();
    caller.kernel = "the host";
    unsupported(name, {caller});
  });
}

const char* current_call() { return outermost_call; }

const Site& site_of_call(Site::Action action) {
  static auto* sites = new std::map<std::tuple<const char*, Site::Action, const HostCall*>, const Site*>;
  const HostCall* caller = HostCall::current();
  const Site*& site = (*sites)[{outermost_call, action, caller}];
  if (site == nullptr) site = &keep({.kernel = outermost_call, .caller = caller, .action = action});
  return *site;
}

cudaError_t& last_error() {
  thread_local cudaError_t status = cudaSuccess;
  return status;
}

}  // namespace pixelproof::sim
