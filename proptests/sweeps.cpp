#include "proptests/sweeps.hpp"

#include <pixelproof/variant.hpp>

namespace pixelproof {

std::map<std::string, SweepTally> sweep(const std::string& op, Backend backend, std::uint64_t stride) {
  std::map<std::string, SweepTally> tallies;
  for (const RegisteredVariant* variant : variants(SweepProblem::op, backend)) {
    if (!variant->info.name.starts_with(op + "/")) continue;
    SweepTally& tally = tallies[variant->info.name] = {0, 0, ~0ULL};
    Buffer on_device(sizeof tally, backend);
    on_device.upload(&tally, sizeof tally);
    const SweepProblem problem{stride, reinterpret_cast<SweepTally*>(on_device.data())};
    Context context(backend, {});
    variant->run(&problem, context);
    on_device.download(&tally, sizeof tally);
  }
  return tallies;
}

}  // namespace pixelproof
