#include "proptests/shrink/simplify.hpp"

#include <algorithm>

#include "ops/operator.hpp"
#include "proptests/shrink/simpler_values.hpp"

namespace pixelproof {
namespace {

using Changes = std::vector<Simplification>;

/// Changing single samples is worth the runs only once a case is this small.
constexpr std::int64_t few_samples = 80;

template <class Change>
Simplification on_each_input(Change change) {
  return [change](Case& test) {
    for (Item& item : test.items) std::ranges::for_each(item.inputs, change);
  };
}

void drop_items(const Case& test, Changes& changes) {
  const auto count = std::ssize(test.items);
  for (std::ptrdiff_t item = 0; count > 1 && item < std::min<std::ptrdiff_t>(count, 4); ++item) {
    changes.emplace_back([item](Case& simpler) { simpler.items = {Item(simpler.items[item])}; });
  }
  if (count > 2) {
    changes.emplace_back([count](Case& simpler) { simpler.items.resize((count + 1) / 2); });
    changes.emplace_back([](Case& simpler) { simpler.items.erase(simpler.items.begin()); });
  }
  if (count == 1 && !test.items.front().flags.empty()) {
    changes.emplace_back([](Case& simpler) {
      simpler.flags = simpler.job(0).flags;
      simpler.items.front().flags.clear();
    });
  }
}

/// Cuts need one image: planes of two sizes would each lose as many rows.
void join_planes(const Case& test, Changes& changes) {
  if (!test.descriptor().takes_planes || test.items.front().inputs.size() == 1) return;
  changes.emplace_back([](Case& simpler) {
    for (Item& item : simpler.items) {
      Image& whole = item.inputs.front();
      for (const Image& plane : std::span(item.inputs).subspan(1))
        std::ranges::copy(plane.bytes, std::back_inserter(whole.bytes));
      whole.height = std::ssize(whole.bytes) / whole.width;
      item.inputs.resize(1);
    }
  });
}

void plain_placement(const Case& test, Changes& changes) {
  const auto offer = [&](auto change) {
    Placement placement = test.placement;
    change(placement);
    if (placement != test.placement)
      changes.emplace_back([placement](Case& simpler) { simpler.placement = placement; });
  };
  offer([](Placement& placement) { placement = {}; });
  offer([](Placement& placement) { placement.layout = Layout::interleaved; });
  offer([](Placement& placement) { placement.output_layout.reset(); });
  offer([](Placement& placement) { placement.parameters_on_device = placement.in_place = false; });
  for (const auto side : {&Placement::inputs, &Placement::output}) {
    offer([&](Placement& placement) { placement.*side = {.ragged = (placement.*side).ragged}; });
    offer([&](Placement& placement) { (placement.*side).offset = 0; });
    offer([&](Placement& placement) { (placement.*side).bottom_up = false; });
    offer([&](Placement& placement) { (placement.*side).padding = std::min((placement.*side).padding, 1); });
  }
}

/// Cuts rows or columns from one end of every image that has more.
Simplification cut(bool columns, std::int64_t count, bool from_start) {
  return on_each_input([=](Image& image) {
    Region kept = image.whole();
    std::int64_t& length = columns ? kept.width : kept.height;
    if (length <= count) return;
    length -= count;
    (columns ? kept.x : kept.y) = from_start ? count : 0;
    image = image.cropped(kept);
  });
}

void crop(const Case& test, Changes& changes) {
  std::int64_t width = 0;
  std::int64_t height = 0;
  for (const Item& item : test.items) {
    width = std::max(width, item.inputs.front().width);
    height = std::max(height, item.inputs.front().height);
  }
  for (std::int64_t parts = 2; parts <= std::max(width, height); parts *= 2) {
    for (const bool columns : {false, true}) {
      std::int64_t count = (columns ? width : height) / parts;
      if (test.descriptor().takes_planes)
        count = count > 6 ? count / 6 * 6 : count;  // Keeps sides even, and in 3 : 2.
      if (count == 0) continue;
      changes.push_back(cut(columns, count, false));
      changes.push_back(cut(columns, count, true));
    }
  }
}

/// Takes a row or a column out of the middle, which brings the samples that matter closer together.
Simplification squeeze(bool column, std::int64_t line) {
  return on_each_input([=](Image& image) {
    if (line >= (column ? image.width : image.height) - 1) return;
    Image rest({image.type, image.width - (column ? 1 : 0), image.height - (column ? 0 : 1), image.channels});
    for (std::int64_t sample = 0, kept = 0; sample < image.samples(); ++sample) {
      const std::int64_t pixel = sample / image.channels;
      if ((column ? pixel % image.width : pixel / image.width) != line)
        rest.copy_sample(kept++, image, sample);
    }
    image = std::move(rest);
  });
}

void close_gaps(const Case& test, Changes& changes) {
  const Image& image = test.first_input();
  if (test.items.size() > 1 || image.pixels() > 4 * few_samples) return;
  for (const bool column : {false, true}) {
    for (std::int64_t line = 1; line < (column ? image.width : image.height) - 1; ++line)
      changes.push_back(squeeze(column, line));
  }
}

void drop_channels(const Case& test, Changes& changes) {
  const int channels = test.first_input().channels;
  // Keeping the last one too keeps an alpha channel.
  for (const int kept : {1, 2}) {
    for (int channel = 0; kept < channels && channel + kept <= channels; ++channel) {
      changes.push_back(on_each_input([=](Image& image) {
        if (image.channels != channels) return;
        Image fewer({image.type, image.width, image.height, kept});
        for (std::int64_t pixel = 0; pixel < image.pixels(); ++pixel) {
          fewer.copy_sample(pixel * kept + kept - 1, image, pixel * channels + channels - 1);
          fewer.copy_sample(pixel * kept, image, pixel * channels + channel);
        }
        image = std::move(fewer);
      }));
    }
  }
}

void plain_flags(const Case& test, Changes& changes) {
  for (const Parameter* each : test.descriptor().parameters) {
    if (!each->is_in(test.flags)) continue;
    if (each->form != Parameter::Form::required)
      changes.emplace_back([each](Case& simpler) { simpler.flags.erase(each->name); });
    for (const std::string& value : simpler_values(*each, test.flags.at(each->name)))
      changes.emplace_back([each, value](Case& simpler) { simpler.flags[each->name] = value; });
  }
}

void plain_samples(const Case& test, Changes& changes) {
  if (test.items.size() > 1) return;
  for (std::size_t input = 0; input < test.items.front().inputs.size(); ++input) {
    const Image& image = test.items.front().inputs[input];
    const std::int64_t run = image.samples() <= few_samples ? 1 : image.samples() / 8;
    for (std::int64_t first = 0; first < image.samples(); first += run) {
      const std::int64_t end = std::min(first + run, image.samples());
      if (std::all_of(image.address(first), image.address(end), [](std::uint8_t byte) { return byte == 0; }))
        continue;
      changes.emplace_back([=](Case& simpler) {
        Image& changed = simpler.items.front().inputs[input];
        std::fill(changed.address(first), changed.address(end), 0);
      });
    }
  }
}

}  // namespace

Changes simplifications(const Case& test) {
  Changes changes;
  for (const auto offer : {drop_items, join_planes, crop, drop_channels, plain_placement, plain_flags,
                           plain_samples, close_gaps})
    offer(test, changes);
  return changes;
}

}  // namespace pixelproof
