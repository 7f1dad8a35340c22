// Branches, calls and ends.
#include <driver_types.h>

#include "simulator/decode/linker.hpp"
#include "simulator/instructions/system_calls.hpp"
#include "simulator/machine.hpp"
#include "simulator/schedule/block.hpp"

namespace pixelproof::sim::control_instructions {
namespace {

const Variable& label_of(Decoder& decoder, const Operand& name) {
  const Variable* label = decoder.symbol(name);
  if (label == nullptr || label->space != Space::label) decoder.refuse();
  return *label;
}

/// As when the compiler has moved a load that is not volatile out of the loop that waits on it.
void loop_for_ever(const Step& step) {
  step.fault(Finding::Kind::barrier, cudaErrorLaunchFailure, first_lane(step.lanes),
             "is in an endless loop that reads no memory");
}

void decode_branch(Decoder& decoder) {
  decoder.take("uni");
  const std::size_t target = label_of(decoder, decoder.operand(0)).size;
  std::optional<Operand> guard = decoder.guard();
  if (target == decoder.index()) {
    if (guard) decoder.continue_only_if(decoder.in(*guard, pred));
    decoder.emit_effect(loop_for_ever, {}, {});
  } else if (guard) {
    const bool unless = std::exchange(guard->negated, false);
    decoder.emit_jump(Flow::branch, target, decoder.in(*guard, pred), unless);
  } else {
    decoder.emit_jump(Flow::jump, target);
  }
}

void decode_table(Decoder& decoder) {
  decoder.take_one({"idx"});
  decoder.take("uni");
  const std::vector<Operand>& targets = label_of(decoder, decoder.operand(1)).branch_targets;
  decoder.emit_effect(nullptr, {}, decoder.in(0, b32), Flow::table).target = targets.size();
  for (const Operand& target : targets) decoder.emit_jump(Flow::jump, label_of(decoder, target).size);
}

void decode_call(Decoder& decoder) {
  decoder.take("uni");
  const std::size_t place = decoder.operand(0).kind == Operand::list ? 1 : 0;
  const Operand& callee = decoder.operand(place);
  const bool has_arguments = decoder.count() > place + 1 && decoder.operand(place + 1).kind == Operand::list;
  const auto addresses_in = [&](std::size_t list) {
    std::vector<Address> addresses;
    for (const Operand& part : decoder.operand(list).parts) addresses.push_back(decoder.address_of(part));
    return addresses;
  };
  const std::vector<Address> results = place == 1 ? addresses_in(0) : std::vector<Address>();
  const std::vector<Address> arguments = has_arguments ? addresses_in(place + 1) : std::vector<Address>();
  decoder.ignore_rest();  // The prototype of a call through a pointer.

  Linker& linker = decoder.draft().linker;
  const auto& functions = linker.module.syntax().functions;
  if (const auto named = functions.find(callee.text); callee.symbol < 0 && named != functions.end()) {
    if (named->second.body.empty()) return emit_system_call(decoder, callee.text, results, arguments);
    linker.need(named->second);
  } else {
    for (const Function* function : linker.module.device_functions()) linker.need(*function);
  }
  decoder.emit_effect(nullptr, {}, decoder.in(callee, b64), Flow::call).target = decoder.draft().routine;
}

void decode_end(Decoder& decoder) {
  decoder.take("uni");
  const bool returns = decoder.opcode() == "ret" && decoder.draft().routine != 0;
  decoder.emit_effect(nullptr, {}, {}, returns ? Flow::leave : Flow::exit);
}

void decode_trap(Decoder& decoder) {
  decoder.emit_effect(
      [](const Step& step) {
        step.fault(Finding::Kind::failure, cudaErrorLaunchFailure, first_lane(step.lanes), "traps");
      },
      {}, {});
}

void decode_sleep(Decoder& decoder) {
  decoder.take_one({"u32"});
  decoder.emit_effect([](const Step& step) { machine().nanoseconds += step.in(0)[first_lane(step.lanes)]; },
                      {}, decoder.in(0, b32));
}

/// A dependent kernel runs only after the one before it has ended, but is ordered after it only from its wait
/// on.
void decode_dependency(Decoder& decoder) {
  if (decoder.take_one({"wait", "launch_dependents"}) == 0)
    decoder.emit_effect([](const Step& step) { step.warp->order.follow(step.warp->block.grid.precedence); },
                        {}, {});
}

void refuse_clusters(Decoder& decoder) { decoder.refuse("thread block clusters"); }

const bool registered = register_opcodes({
    {"bra", decode_branch},
    {"brx", decode_table},
    {"call", decode_call},
    {"ret", decode_end},
    {"exit", decode_end},
    {"trap", decode_trap},
    {"brkpt", decode_trap},
    {"nanosleep", decode_sleep},
    {"griddepcontrol", decode_dependency},
    {"mapa", refuse_clusters},
    {"getctarank", refuse_clusters},
});

}  // namespace
}  // namespace pixelproof::sim::control_instructions
