#include "proptests/generate/draw.hpp"

#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/gen/Arbitrary.h>
#include <rapidcheck/gen/Numeric.h>
#include <rapidcheck/gen/Transform.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include "runtime/hash.hpp"

namespace pixelproof {

namespace {

// The generators aim by themselves, so RapidCheck's growing size is kept out of the ranges. Its `gen::exec`
// is not used, since that keeps the running generator in a global.
class RapidCheckDraw final : public Draw {
 public:
  explicit RapidCheckDraw(const rc::Random& random) : random_(random) {}

  int between(int low, int high) override {
    return static_cast<int>(pick(rc::gen::inRange<std::int64_t>(low, std::int64_t{high} + 1)));
  }
  std::uint64_t seed() override { return pick(rc::gen::arbitrary<std::uint64_t>()); }

 private:
  template <class T>
  T pick(const rc::Gen<T>& generator) {
    return generator(random_.split(), rc::kNominalSize).value();
  }

  rc::Random random_;
};

}  // namespace

void with_draw(std::uint64_t seed, std::string_view purpose, std::uint64_t index,
               const std::function<void(Draw&)>& use) {
  RapidCheckDraw draw(rc::Random({seed, fold_bytes(0, purpose), index, 0}));
  use(draw);
}

}  // namespace pixelproof
