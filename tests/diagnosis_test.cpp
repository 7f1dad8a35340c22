// The models behind `check`, on the generators' hard cases.
#include <gtest/gtest.h>

#include "proptests/diagnose/linear.hpp"
#include "proptests/diagnose/scene.hpp"
#include "proptests/generate/classes.hpp"
#include "proptests/properties.hpp"
#include "runtime/random.hpp"

namespace pixelproof::diagnosis_test {
namespace {

/// Calls `use(definition, job, right)` for small cases of each operator that has stages.
template <class Use>
void for_each_staged_job(int count, Use use) {
  for (const Operator* op : operators()) {
    const Properties& own = properties_of(op->name);
    if (own.linear == nullptr && own.stages == nullptr) continue;
    for (int index = 0, used = 0; used < count; ++index) {
      Case test;
      with_draw(1, op->name, index, [&](Draw& draw) { test = own.generate(draw); });
      if (test.output_shape().samples() > 1500 || largest_window_area(test) > 100) continue;
      ++used;
      SCOPED_TRACE(op->name + " " + flags_text(test.job(0).flags));
      const PixelDefinition& definition = pixel_definition_of(op->name);
      use(definition, test.job(0), definition.answer(test.job(0)).image);
    }
  }
}

TEST(Diagnosis, AKernelWithNoFaultIsTheDefinition) {
  for_each_staged_job(30, [](const PixelDefinition& definition, const Job& job, const Image& right) {
    Scene scene(definition, job, right, right);
    scene.add({{{"none", ""}, stage::sum, [](Model& /*model*/) {}}});
    const Theory faultless{static_cast<int>(scene.suspects().size()) - 1};
    EXPECT_EQ(scene.misses(faultless, Scope(right.samples(), 1)), SampleList());
  });
}

TEST(Diagnosis, EverySuspectHasARemedyAndGivesOnePixelWhatItGivesTheWhole) {
  for_each_staged_job(6, [](const PixelDefinition& definition, const Job& job, const Image& right) {
    const Scene scene(definition, job, right, right);
    Random random(1);
    for (int each = 0; each < std::ssize(scene.suspects()); ++each) {
      const Suspect& suspect = scene.suspects()[each];
      EXPECT_NE(remedy_for(suspect.cause.name), "") << suspect.cause.name;
      // A fault of flags or of the store may be probed in doubles, and judged by the definition.
      if (suspect.kind == Suspect::Kind::textbook || scene.computing({each}).empty() ||
          suspect.cause.name == "other-size" || suspect.cause.name == "other-sigma" ||
          suspect.cause.detail.starts_with("it writes"))
        continue;
      const Values values = scene.values_of({each});
      const SamplePlace place(right, static_cast<std::int64_t>(random.below(right.samples())));
      EXPECT_PRED2(is_same, values({place.x, place.y, 1, 1})[place.channel],
                   values(right.whole())[right.index(place.x, place.y, place.channel)])
          << suspect.cause.detail;
    }
  });
}

// No fault may count on the kernel that was asked for. The sanitized build sees any that does.
TEST(Diagnosis, EverySuspectWorksOnAFittedTableAndBesideOthers) {
  for_each_staged_job(3, [](const PixelDefinition& definition, const Job& job, const Image& right) {
    Scene scene(definition, job, right, right);
    const auto listed = static_cast<int>(scene.suspects().size());
    const bool is_fitted =
        properties_of(definition.op.name).linear != nullptr && right.pixels() == job.inputs[0].pixels();
    if (is_fitted) {
      scene.add(
          {editing({"other-weights", ""}, stage::anchor | stage::window | stage::weights | stage::division,
                   [](Linear& kernel) {
                     kernel.passes = {{3, 2, {1, 2, 3, 4, 5, 7}}};
                     kernel.anchor_x = kernel.anchor_y = 1;
                   })});
    }
    Random random(1);
    const auto any = [&] { return static_cast<int>(random.below(listed)); };
    for (int each = 0; each < listed; ++each) {
      for (const Theory& others : {Theory{is_fitted ? listed : any()}, scene.with({any()}, any())}) {
        EXPECT_EQ(std::ssize(scene.values_of(scene.with(others, each))({0, 0, 1, 1})), right.channels)
            << scene.suspects()[each].cause.detail;
      }
    }
  });
}

TEST(Diagnosis, RandomBytesGetNoCause) {
  Random random(1);
  for_each_staged_job(3, [&](const PixelDefinition& definition, const Job& job, const Image& right) {
    if (right.samples() < 16) return;
    Image got = right;
    for (std::uint8_t& byte : got.bytes) byte = random.below(4) == 0 ? random.below(256) : byte;
    const Diagnosis diagnosis = diagnose_item(definition.op, job, {right}, {got});
    EXPECT_EQ(names_in(diagnosis.near ? std::vector<Fit>{diagnosis.near->causes} : diagnosis.fits), Names());
  });
}

}  // namespace
}  // namespace pixelproof::diagnosis_test
