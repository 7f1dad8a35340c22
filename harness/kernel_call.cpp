#include "harness/kernel_call.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "harness/blame.hpp"

namespace pixelproof {
namespace {

constexpr std::size_t margin_bytes = 256;

struct Run {
  bool finished = false;
  std::vector<std::string> memories{};
  std::vector<sim::Contest> contests{};
};

class Runner {
 public:
  Runner(LoadedKernel& kernel, Backend backend, const KernelCall& call)
      : kernel_(kernel), backend_(backend), device_(device(backend)), call_(call) {
    for (const std::string& name : call.variables) {
      const std::span<std::byte> memory = kernel.variable(name);
      if (memory.empty()) continue;
      std::string& first_value = variables_.emplace_back(memory.data(), std::string(memory.size(), 0)).second;
      device_.download(first_value.data(), memory.data(), memory.size(), nullptr);
    }
  }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { device_.set_conditions(std::nullopt); }

  Run run(Conditions conditions) {
    device_.set_conditions(conditions);
    Run run;
    std::optional<Error> stopped_by;
    try {
      run = {true, launch(static_cast<char>(conditions.poison))};
      ++finished_runs;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::unavailable) throw;
      stopped_by = error;
    }
    const Trace trace = device_.trace();
    for (const sim::Finding& finding : trace.findings) {
      if (finding.kind == sim::Finding::Kind::unsupported)
        throw Error(ErrorKind::unavailable, finding.message);
      merge_into(seen, {Observation(finding)});
    }
    // The simulator has said more than its status does.
    if (stopped_by && std::ranges::none_of(trace.findings, &sim::Finding::ends_work))
      add(stopped_by->kind() == ErrorKind::memory_fault ? "memory" : "failure", stopped_by->what());
    run.contests = trace.contests;
    return run;
  }

  void add(const char* kind, std::string message) {
    Observation& added = seen.emplace_back();
    std::tie(added.kind, added.kernel, added.message) = std::tuple(kind, call_.name, std::move(message));
  }

  std::vector<Observation> seen;
  int finished_runs = 0;

 private:
  static std::size_t start_of(const KernelCall::Memory& memory) { return margin_bytes + memory.misalignment; }

  std::vector<std::string> launch(char poison) {
    for (const auto& [address, value] : variables_)
      device_.upload(address, value.data(), value.size(), nullptr);
    std::vector<Buffer> buffers;
    for (const KernelCall::Memory& memory : call_.memories) {
      const std::string guarded =
          std::string(start_of(memory), poison) + memory.bytes + std::string(margin_bytes, poison);
      Buffer& buffer = buffers.emplace_back(guarded.size(), backend_);
      buffer.upload(guarded.data(), guarded.size());
      device_.fence(buffer.data() + start_of(memory), memory.bytes.size(), memory.label);
    }
    std::deque<std::byte*> pointers;
    std::vector<std::shared_ptr<unsigned long long>> textures;
    std::vector<void*> arguments;
    for (const KernelCall::Argument& argument : call_.arguments) {
      if (const auto* pointer = std::get_if<KernelCall::Pointer>(&argument)) {
        const std::size_t offset = start_of(call_.memories.at(pointer->memory)) + pointer->offset;
        arguments.push_back(
            static_cast<void*>(&pointers.emplace_back(buffers[pointer->memory].data() + offset)));
      } else if (const auto* source = std::get_if<TextureSource>(&argument)) {
        arguments.push_back(textures.emplace_back(kernel_.texture(*source)).get());
      } else {
        arguments.push_back(const_cast<char*>(std::get<std::string>(argument).data()));
      }
    }
    kernel_.launch(call_.shape, arguments.data());
    synchronize(backend_);
    std::vector<std::string> after;
    after.reserve(buffers.size());
    for (const Buffer& buffer : buffers)
      after.push_back(unguarded(buffer, call_.memories[after.size()], poison));
    return after;
  }

  /// A GPU does not stop at a stray write, so there only the guards show one.
  [[nodiscard]] std::string unguarded(const Buffer& buffer, const KernelCall::Memory& memory,
                                      char poison) const {
    std::string bytes(buffer.size(), 0);
    buffer.download(bytes.data(), bytes.size());
    const std::size_t start = start_of(memory);
    std::size_t stray = bytes.find_first_not_of(poison);
    if (stray >= start) stray = bytes.find_first_not_of(poison, start + memory.bytes.size());
    if (stray != std::string::npos) {
      throw Error(ErrorKind::memory_fault,
                  fmt::format("{} writes at offset {} of {}, of {} bytes", call_.name,
                              static_cast<std::int64_t>(stray - start), memory.label, memory.bytes.size()));
    }
    return bytes.substr(start, memory.bytes.size());
  }

  LoadedKernel& kernel_;
  Backend backend_;
  Device& device_;
  const KernelCall& call_;
  std::vector<std::pair<std::byte*, std::string>> variables_;
};

}  // namespace

KernelResult run_and_compare(LoadedKernel& kernel, Backend backend, const KernelCall& call,
                             const std::vector<Conditions>& runs) {
  Runner runner(kernel, backend, call);
  const Run first = runner.run(runs.front());
  for (std::size_t index = 1; first.finished && index < runs.size(); ++index) {
    const Run again = runner.run(runs[index]);
    if (!again.finished) break;
    const auto [one, other] = std::ranges::mismatch(first.memories, again.memories);
    if (one == first.memories.end()) {
      merge_into(runner.seen, lucky_sums(first.contests, again.contests));
      continue;
    }
    std::erase_if(runner.seen, [](const Observation& each) { return each.kind == "unrepeatable"; });
    const Blame blame = blame_in(call.name, first.contests, again.contests, runner.seen);
    const char* otherwise =
        backend == Backend::gpu ? "the simulator can name the line" : "nothing that was seen explains it";
    for (Observation& each : runner.seen) each.changed_output = each.kind == "race";
    runner.add("unrepeatable", fmt::format("two runs of {} differ at offset {} of {}: {}", call.name,
                                           std::ranges::mismatch(*one, *other).in1 - one->begin(),
                                           call.memories[one - first.memories.begin()].label,
                                           blame.text.empty() ? otherwise : blame.text));
    runner.seen.back().places = blame.places;
    runner.seen.back().changed_output = true;
    break;
  }
  return {first.memories, runner.seen, runner.finished_runs};
}

}  // namespace pixelproof
