#include "proptests/stage.hpp"

#include <algorithm>

#include "ops/refuse.hpp"

namespace pixelproof {

Stage::Stage(const Case& test, Stream stream, std::uint8_t poison) : test_(test), stream_(stream), flag_(sizeof(std::uint32_t), stream) {
  const Operator& op = find_operator(test.op);
  const Placement& placement = test.placement;
  const std::size_t input_count = test.items.empty() ? 0 : test.items.front().inputs.size();
  const auto complete = [&](const Item& item) { return item.inputs.size() == input_count; };
  if (input_count < op.about.inputs.size() || !std::ranges::all_of(test.items, complete)) refuse("the case lacks some of {}'s inputs", test.op);

  std::vector<Shape> shapes(test.items.size());
  for (std::size_t input = 0; input < input_count; ++input) {
    for (std::size_t item = 0; item < shapes.size(); ++item) shapes[item] = test.items[item].inputs[input].shape();
    DeviceImages& images = inputs_.emplace_back(shapes, placement.layout, placement.inputs, stream, poison);
    for (std::size_t item = 0; item < shapes.size(); ++item) images.upload(item, test.items[item].inputs[input]);
  }
  for (std::size_t item = 0; item < shapes.size(); ++item) shapes[item] = op.output_shape(test.job(item));
  output_type_ = shapes.front().type;
  if (!placement.in_place) {
    output_.emplace_back(shapes, placement.layout, placement.output, stream, poison);
  } else if (size_of(output_type_) != size_of(test.first_input().type)) {
    refuse("an output in place must have samples of the input's width");
  }
  const std::uint32_t clear = 0;
  flag_.upload(&clear, sizeof clear);
  call_ = op.bind(test, *this);
}

CallInfo Stage::run(Options options) {
  options.stream = stream_;
  options.flag = reinterpret_cast<std::uint32_t*>(flag_.data());
  return call_(options);
}

std::vector<Answer> Stage::answers() const {
  std::vector<Answer> answers(test_.items.size());
  for (std::size_t item = 0; item < answers.size(); ++item) {
    answers[item].image = written().download(item);
    answers[item].image.type = output_type_;
  }
  return answers;
}

std::uint32_t Stage::flag() const {
  std::uint32_t bits = 0;
  flag_.download(&bits, sizeof bits);
  return bits;
}

std::optional<std::string> Stage::damage() const {
  if (const auto where = written().stray_write()) return "it writes outside the output view, at " + *where;
  for (std::size_t input = output_.empty() ? 1 : 0; input < inputs_.size(); ++input) {
    if (const auto where = inputs_[input].stray_write()) return "it writes beside an input, at " + *where;
    for (std::size_t item = 0; item < test_.items.size(); ++item) {
      if (inputs_[input].download(item) != test_.items[item].inputs[input]) return "it changes an input";
    }
  }
  return std::nullopt;
}

void Stage::poison_outputs() {
  for (DeviceImages& images : output_) images.poison();
}

std::vector<const Buffer*> Stage::output_buffers() const {
  std::vector<const Buffer*> buffers;
  for (const Buffer& buffer : written().buffers()) buffers.push_back(&buffer);
  return buffers;
}

bool Stage::has_item_flags() const {
  return std::ranges::any_of(test_.items, [](const Item& item) { return !item.flags.empty(); });
}

const void* Stage::on_device(const void* host, std::size_t bytes) {
  Buffer& buffer = kept_on_device_.emplace_back(bytes, stream_);
  buffer.upload(host, bytes);
  return buffer.data();
}

}  // namespace pixelproof
