// Known bugs, as stories that run. Whatever a story says of a peer is measured when it runs.
#include <fmt/format.h>

#include "bench/contest.hpp"
#include "cli/findings.hpp"
#include "cli/story_pictures.hpp"
#include "harness/patterns.hpp"
#include "harness/selection.hpp"
#include "reference/label.hpp"

namespace pixelproof::cli {
namespace {

Case white_on_white() {
  Image white({Type::u8, 64, 8, 4});
  std::ranges::fill(white.bytes, 255);
  return {"composite", {{"alpha-out", "premultiplied"}}, {{{white, white}}}};
}

Case premultiplied_white() {
  Case test = white_on_white();
  test.flags["alpha-in"] = "premultiplied";
  return test;
}

Case sharpened_edges() {
  Image cells = random_mask(48, 16, 4, 50, 1);
  for (std::uint8_t& level : cells.bytes) level = level != 0 ? 200 : 20;
  return {"filter", {{"weights", "[[0,-1,0],[-1,5,-1],[0,-1,0]]"}, {"border", "replicate"}}, {{{cells}}}};
}

Case blobs() {
  return {"label", {{"connectivity", "4"}, {"join", "equal"}}, {{{random_mask(256, 128, 4, 50, 1)}}}};
}

Case blobs_with_stats() {
  Case test = blobs();
  test.flags["stats"] = "";
  return test;
}

Case one_large_component(std::int64_t side) {
  const Image labels = reference::label(random_mask(side, side, 4, 90, 1), 4, Join::nonzero);
  return {"label-stats", {{"largest", std::to_string(reference::label_stats(labels).size())}}, {{{labels}}}};
}

Case sums_under_classes() {
  constexpr std::int64_t side = 192;
  return {"measure",
          {},
          {{{random_image({Type::f32, side, side, 1}, 1),
             random_classes({Type::s32, side, side, 1}, 16, 3, 1)}}}};
}

bool is_present(const std::string& op, const std::string& name, Backend backend) {
  const auto is_named = [&](const auto* each) { return each->info.name == name; };
  return !why_unavailable(backend) &&
         (name == "auto" || std::ranges::any_of(variants(op, backend), is_named));
}

/// Runs a variant several times, and says how its output compares.
void show(Worker& worker, const Case& test, const std::string& name, Backend backend) {
  constexpr int runs = 5;
  const std::string subject = fmt::format("{} on {}", name, name_of(backend));
  if (!is_present(test.op, name, backend))
    return fmt::print("  {}: not run; {}\n", name,
                      why_unavailable(Backend::gpu).value_or("it is not on this back end"));
  std::vector<std::vector<Answer>> outputs;
  for (std::uint64_t run = 0; run < runs; ++run) {
    Outcome outcome = worker.execute(test, {name, backend, {run}});
    if (outcome.status != Status::done) return fmt::print("  {}: {}\n", subject, outcome.message);
    if (std::ranges::count(outputs, outcome.answers) == 0) outputs.push_back(std::move(outcome.answers));
  }
  const std::string library = variant_named(test.descriptor(), name, backend).library;
  const auto mismatch = judge_case(test, reference_answers(test), outputs.front(), Accuracy::exact);
  fmt::print("  {}{}: {} runs gave {} output{}; {}\n", subject, library.empty() ? "" : " (" + library + ")",
             runs, outputs.size(), outputs.size() == 1 ? "" : "s", mismatch ? describe(*mismatch) : "exact");
  if (mismatch) fmt::print("      cause: {}\n", cause_text(diagnose_case(test, outputs.front())));
}

/// A model of NPP's colour for `over` on straight u8x4, in rows that it takes four pixels at a time. Products
/// are shifted by 8, and only the first pixel of the four has a shortcut for an opaque top.
int modelled_colour(const std::uint8_t* top, const std::uint8_t* bottom, int channel, std::int64_t x) {
  const auto product = [](int a, int b) { return (a * b + 127) >> 8; };
  if (top[3] == 255) return x % 4 == 0 ? top[channel] : product(top[channel], 255);
  const int weight = bottom[3] == 255 ? 256 - top[3] : bottom[3] - ((top[3] * bottom[3] + 128) >> 8);
  return std::min(product(top[channel], top[3]) + product(bottom[channel], weight), 255);
}

/// Measures how well that model fits the NPP that is here.
void try_model(Worker& worker, Backend backend) {
  const std::string peer = "npp-alpha-comp";
  const Shape shape{Type::u8, 512, 512, 4};
  Case test = white_on_white();
  const std::vector<Image>& layers = test.items[0].inputs = {random_image(shape, 1), random_image(shape, 2)};
  if (!is_present(test.op, peer, backend)) return;
  const Outcome outcome = worker.execute(test, {peer, backend});
  if (outcome.status != Status::done) return fmt::print("  {}: {}\n", peer, outcome.message);
  std::int64_t fitting = 0;
  for (std::int64_t pixel = 0; pixel < shape.pixels(); ++pixel) {
    for (int channel = 0; channel < 3; ++channel) {
      fitting += outcome.answers[0].image.bytes[4 * pixel + channel] ==
                 modelled_colour(&layers[0].bytes[4 * pixel], &layers[1].bytes[4 * pixel], channel,
                                 pixel % shape.width);
    }
  }
  fmt::print(
      "      model: a rounded shift by 8, which an opaque top skips only where x is a multiple of 4, "
      "gives {} of its {} colours on random pixels\n",
      fitting, 3 * shape.pixels());
}

void show_cost(const Names& names, Backend backend) {
  if (backend == Backend::gpu) {
    for (const Json& row :
         run_contest({"4096 x 4096", "label-stats", Suite::quick, [] { return one_large_component(4096); }},
                     {names})) {
      fmt::print("  {}: {:.1f} us on 4096 x 4096\n", row.value("variant", ""), row.value("real_time", 0.0));
    }
    return;
  }
  for (const std::string& name : names) {
    execute(one_large_component(128), {name, backend, {.traced = true}});
    fmt::print("  {}: {} atomics on the busiest address, for 128 x 128\n", name,
               device(backend).trace().atomics_on_busiest_address);
  }
}

struct Story {
  std::string_view name, symptom, cause, cure;
  void (*tell)(Worker&, Backend);
};

const std::array<Story, 7> stories{{
    {"white-over-white", "Opaque white over opaque white comes out 254, and darkens with every layer.",
     "A shift by 8 stands in for dividing by 255. That is our model; a library's own arithmetic may differ.",
     "Divide by 255, with a multiply that is proved for the range, and round once.",
     [](Worker& worker, Backend backend) {
       show(worker, premultiplied_white(), "shift-by-8", backend);
       show(worker, white_on_white(), "npp-alpha-comp", backend);
       try_model(worker, backend);
       show(worker, white_on_white(), "auto", backend);
     }},
    {"sharpen-cast", "A sharpened picture is fine on one device, and speckled on another.",
     "A float outside 0 .. 255 is cast to a byte, which C++ leaves undefined.", "Clamp before the cast.",
     [](Worker& worker, Backend backend) {
       for (const Backend each : {Backend::gpu, Backend::sim})
         show(worker, sharpened_edges(), "unclamped-cast", each);
       for (const char* name : {"npp-filter32f", "auto"}) show(worker, sharpened_edges(), name, backend);
     }},
    {"label-boxes-change", "The same mask gives other labels, and other boxes for them, on every run.",
     "Roots take their numbers from an atomic counter, in the order they arrive; or a racing union is lost.",
     "Make the least pixel the root with an atomic union, and number roots by a prefix sum.",
     [](Worker& worker, Backend backend) {
       for (const char* name : {"atomic-counter", "union-by-store"})
         show(worker, blobs_with_stats(), name, backend);
       show(worker, blobs(), "npp-compress", backend);
       show(worker, blobs_with_stats(), "auto", backend);
     }},
    {"stats-atomics-slow", "Stats of a mask with one large blob take far longer than labeling it did.",
     "Every pixel of the blob updates the same few addresses, one after another.",
     "Add up in registers and shared memory first.",
     [](Worker& /*worker*/, Backend backend) {
       show_cost({"pixel-atomics", "warp-aggregated", "block-reduction"}, backend);
     }},
    {"sum-changes", "The mean brightness of each region changes in its last digits from run to run.",
     "Floats are added by atomics, in the order that threads arrive, and each order rounds differently.",
     "Add whole numbers, wide enough for every sample; any order then gives the exact sum.",
     [](Worker& worker, Backend backend) {
       for (const char* name : {"float-atomics", "block-reduction", "fixed-order", "exact-blocks"})
         show(worker, sums_under_classes(), name, backend);
     }},
    {"resize-disagrees",
     "A model loses accuracy when it is served, though both sides resize with \"bilinear\".",
     "Libraries mean different things by it: some widen the filter for a reduction, and centres lie in other "
     "places.",
     "Let `check resize` name the flags of the resize that it was trained with, and serve with those.",
     [](Worker& worker, Backend backend) {
       Case test = rings_reduced();
       show_panels(worker, backend, test,
                   {{"as Pillow defines it", {{"antialias", ""}, {"edge", "drop"}}},
                    {"as OpenCV and PyTorch do", {{"mapping", "half-pixel"}}},
                    {"as with align_corners", {{"mapping", "ends"}}},
                    {"with the half pixel forgotten", {{"mapping", "corner"}}}},
                   "resize-disagrees");
       for (const char* name : {"half-pixel-forgotten", "rounded-rows", "npp-resize", "auto"})
         show(worker, test, name, backend);
       test.flags["antialias"] = "";
       show(worker, test, "antialias-ignored", backend);
     }},
    {"washed-out-video", "Decoded video has grey blacks and dull whites, or its colours are slightly off.",
     "The decoder's range of 16 to 235 is taken for 0 to 255, or its BT.709 for BT.601.",
     "Pass on the matrix and the range that the stream declares.",
     [](Worker& worker, Backend backend) {
       const Case test = bars_decoded();
       show_panels(worker, backend, test,
                   {{"as it was encoded", {{"matrix", "bt709"}, {"range", "limited"}}},
                    {"washed out", {{"range", "full"}}},
                    {"off in hue", {{"matrix", "bt601"}}},
                    {"with U and V swapped", {{"from", "nv21"}}}},
                   "washed-out-video");
       for (const char* name :
            {"always-full-range", "always-bt601", "swapped-chroma", "npp-nv12-to-rgb", "auto"})
         show(worker, test, name, backend);
     }},
}};

}  // namespace

int repro(const Common& common, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Story& story : stories) {
    names.push_back(story.name);
    if (name.empty()) fmt::print("{:20}{}\n", story.name, story.symptom);
  }
  if (name.empty()) return status_well;
  const Story& story = stories.at(parse_choice(name, names, "repro"));
  const Backend backend = choose_backend(common);
  fmt::print("back end: {}\n\nSymptom: {}\nCause:   {}\nCure:    {}\n\n", describe_backend(common, backend),
             story.symptom, story.cause, story.cure);
  Worker worker(std::chrono::seconds(60));
  story.tell(worker, backend);
  return status_well;
}

}  // namespace pixelproof::cli
