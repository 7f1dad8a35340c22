#include "bench/workload.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

std::vector<Workload>& registered() {
  static std::vector<Workload> all;
  return all;
}

template <class T>
std::array<T, 256> fractions_of_255() {
  std::array<T, 256> levels{};
  for (int byte = 0; byte < 256; ++byte) levels[byte] = static_cast<T>(byte / 255.0);
  return levels;
}

}  // namespace

bool register_workloads(const std::vector<Workload>& workloads) {
  registered().insert(registered().end(), workloads.begin(), workloads.end());
  return true;
}

std::vector<Workload> workloads_of(const std::string& op, Suite suite) {
  std::vector<Workload> chosen;
  std::ranges::copy_if(registered(), std::back_inserter(chosen),
                       [&](const Workload& each) { return each.op == op && each.suite <= suite; });
  return chosen;
}

Image random_image(const Shape& shape, std::uint64_t seed) {
  Image image(shape);
  Random random(seed);
  for (std::size_t at = 0; at < image.bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = random.next();
    if (is_floating(shape.type)) {
      with_type_among(FloatTypes{}, shape.type, [&]<class T>(T) {
        static const auto levels = fractions_of_255<T>();
        std::array<T, sizeof word / sizeof(T)> samples{};
        for (std::size_t i = 0; i < samples.size(); ++i)
          samples[i] = levels[word >> 56 * i / (samples.size() - 1) & 0xff];
        word = std::bit_cast<std::uint64_t>(samples);
      });
    }
    std::memcpy(&image.bytes[at], &word, std::min(sizeof word, image.bytes.size() - at));
  }
  return image;
}

Workload RandomWorkload::named(std::string name, Suite suite, Sweep sweep) const {
  const auto make = [plan = *this] {
    Case test{plan.op, plan.flags, std::vector<Item>(plan.images), plan.placement};
    for_each_in_parallel(plan.images, plan.width * plan.height, [&](std::size_t item) {
      const auto index = static_cast<std::int64_t>(item);
      std::uint64_t seed = item * plan.channels.size();
      // Ragged images come in pairs, one as much wider and the other narrower, to keep the pixel count.
      // None loses more than half its width.
      const std::int64_t step = std::min<std::int64_t>(101, plan.width / (plan.images + 1));
      const std::int64_t change =
          plan.placement.inputs.ragged ? (index / 2 + 1) * (index % 2 == 0 ? step : -step) : 0;
      for (const int count : plan.channels) {
        test.items[item].inputs.push_back(
            plan.image_of({plan.type, plan.width + change, plan.height, count}, ++seed));
      }
    });
    return test;
  };
  return {std::move(name), op, suite, make, std::move(sweep), for_peers};
}

RandomWorkload RandomWorkload::with(const Flags& changes) const {
  RandomWorkload changed = *this;
  for (const auto& [name, value] : changes) changed.flags[name] = value;
  return changed;
}

RandomWorkload RandomWorkload::showing(ImageMaker maker) const {
  RandomWorkload changed = *this;
  changed.image_of = std::move(maker);
  return changed;
}

std::vector<Workload> RandomWorkload::neighbours(const std::string& name) const {
  std::vector<Workload> workloads;
  const auto add = [&](const std::string& suffix, auto change, const Sweep& sweep = {}) {
    RandomWorkload changed = *this;
    change(changed);
    workloads.push_back(changed.named(name + "-" + suffix, Suite::full, sweep));
  };
  const auto one_image = [](int across, int down) {
    return [=](RandomWorkload& plan) {
      std::tie(plan.width, plan.height, plan.images) = std::tuple(across, down, 1);
    };
  };
  for (const int side : {64, 256, 1024, 4096, 8192}) {
    add(fmt::format("{0}x{0}", side), one_image(side, side), {name, "image side", static_cast<double>(side)});
  }
  add("1080p", one_image(1920, 1080));
  add("w3839", [](RandomWorkload& plan) { plan.width = 3839; });
  add("odd-start",
      [](RandomWorkload& plan) { plan.placement.inputs.offset = 1, plan.placement.output.offset = 3; });
  add("ragged",
      [](RandomWorkload& plan) { plan.placement.inputs.ragged = plan.placement.output.ragged = true; });
  if (channels.front() > 1)
    add("planar", [](RandomWorkload& plan) { plan.placement.layout = Layout::planar; });
  return workloads;
}

}  // namespace pixelproof
