#include "ops/volume.hpp"

#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

void append_slice(Image& tall, const Image& slice, const Shape& first) {
  if (slice.shape() != first) refuse("a volume's slices must have one size and one type");
  static_cast<Shape&>(tall) = {first.type, first.width, tall.height + first.height, first.channels};
  tall.bytes.insert(tall.bytes.end(), slice.bytes.begin(), slice.bytes.end());
}

}  // namespace

bool has_slices(const Case& test) {
  return test.descriptor().is_volume(test.flags) && !test.flags.contains("depth");
}

int depth_of(const Operator& op, const Flags& flags) {
  if (!op.is_volume(flags)) return 0;
  return flags.contains("depth") ? std::stoi(flags.at("depth")) : 1;
}

Case stacked(const Case& slices) {
  Case tall{slices.op, slices.flags, {{{Image()}}}, slices.placement};
  tall.flags["depth"] = std::to_string(slices.items.size());
  for (const Item& slice : slices.items)
    append_slice(tall.items[0].inputs[0], slice.inputs[0], slices.first_input());
  return tall;
}

std::vector<Answer> stacked(const std::vector<Answer>& slices) {
  std::vector<Answer> tall{{{}, {}, slices.front().components}};
  for (const Answer& slice : slices) {
    append_slice(tall[0].image, slice.image, slices.front().image);
    for (std::size_t row = 0; row < slice.table.rows(); ++row) {
      tall[0].table.add(slice.table.row(row));
      tall[0].table.cells[tall[0].table.cells.size() - slice.table.width] += &slice - slices.data();
    }
  }
  return tall;
}

std::vector<Image> slices_of(const Image& tall, std::int64_t depth) {
  std::vector<Image> slices;
  slices.reserve(depth);
  for (std::int64_t z = 0; z < depth; ++z)
    slices.push_back(tall.cropped({0, tall.height / depth * z, tall.width, tall.height / depth}));
  return slices;
}

}  // namespace pixelproof
