#include "proptests/draw.hpp"

#include <mutex>

#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/gen/Arbitrary.h>
#include <rapidcheck/gen/Exec.h>
#include <rapidcheck/gen/Numeric.h>
#include <rapidcheck/gen/Transform.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include "proptests/simplify.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {

namespace {

// The generators aim by themselves, so RapidCheck's growing size is kept out of the ranges.
class RapidCheckDraw final : public Draw {
 public:
  int between(int low, int high) override {
    return static_cast<int>(
        *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::int64_t>(low, std::int64_t{high} + 1)));
  }
  std::uint64_t seed() override {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  }
};

}  // namespace

void with_draw(std::uint64_t seed, std::string_view purpose, std::uint64_t index,
               const std::function<void(Draw&)>& use) {
  const auto generator = rc::gen::exec([&] {
    RapidCheckDraw draw;
    use(draw);
    return true;
  });
  static std::mutex one_at_a_time;  // RapidCheck keeps the running generator in a global.
  const std::scoped_lock lock(one_at_a_time);
  generator(rc::Random({seed, fold_bytes(0, purpose), index, 0}), rc::kNominalSize).value();
}

Case shrink(const Case& failing, const std::function<bool(const Case&)>& fails) {
  const auto tree = rc::shrinkable::shrinkRecur(failing, [](const Case& parent) {
    return rc::seq::map(rc::seq::fromContainer(simplifications(parent)),
                        [parent](const Simplification& change) {
                          Case child = parent;
                          change(child);
                          return child;
                        });
  });
  return rc::shrinkable::findLocalMin(tree, fails).first;
}

}  // namespace pixelproof
