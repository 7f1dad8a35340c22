#include "harness/stage.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "harness/contracts.hpp"
#include "ops/refuse.hpp"
#include "runtime/device.hpp"

namespace pixelproof {
namespace {
constexpr std::size_t count_guard_bytes = 64;

std::vector<std::uint8_t> bytes_at(const Buffer& buffer, std::size_t offset, std::size_t count) {
  std::vector<std::uint8_t> bytes(count);
  buffer.download(bytes.data(), count, offset);
  return bytes;
}

/// Unlike the output's, so that a copy from padding to padding shows. All ones stays, since it is a NaN.
std::uint8_t input_poison(std::uint8_t poison) { return poison | 2; }

}  // namespace

Stage::Stage(const Case& test, Stream stream, std::uint8_t poison)
    : test_(test),
      op_(test.descriptor()),
      stream_(stream),
      poison_(poison),
      flag_(sizeof(std::uint32_t), stream) {
  const Placement& placement = test.placement;
  const std::size_t input_count = test.items.empty() ? 0 : test.items.front().inputs.size();
  const auto complete = [&](const Item& item) { return item.inputs.size() == input_count; };
  if (input_count < op_.inputs.size() || !std::ranges::all_of(test.items, complete))
    refuse("the case lacks some of {}'s inputs", test.op);

  std::vector<Shape> shapes(test.items.size());
  for (std::size_t input = 0; input < input_count; ++input) {
    for (std::size_t item = 0; item < shapes.size(); ++item)
      shapes[item] = test.items[item].inputs[input].shape();
    DeviceImages& images =
        inputs_.emplace_back(shapes, input > 0 && op_.takes_planes ? Layout::interleaved : placement.layout,
                             placement.inputs, stream, input_poison(poison));
    images.upload([&](std::size_t item) -> const Image& { return test.items[item].inputs[input]; });
  }
  for (std::size_t item = 0; item < shapes.size(); ++item) shapes[item] = op_.output_shape(test.job(item));
  output_type_ = shapes.front().type;
  if (placement.in_place && !op_.has_image())
    refuse("{} writes no image, so it cannot work in place", test.op);
  if (placement.in_place && size_of(output_type_) != size_of(test.first_input().type))
    refuse("an output in place must have samples of the input's width");
  if (!placement.in_place && shapes.front().pixels() > 0)
    output_.emplace_back(shapes, placement.layout_out(), placement.output, stream, poison);
  const std::uint32_t clear = 0;
  flag_.upload(&clear, sizeof clear);
  bind();
}

void Stage::bind() {
  for (const DeviceImages& images : inputs_) operands_.inputs.push_back(images.images());
  if (op_.has_image()) operands_.outputs = {written().as(output_type_)};
  operands_.flags = test_.flags;
  if (std::ranges::any_of(test_.items, [](const Item& item) { return !item.flags.empty(); })) {
    for (std::size_t item = 0; item < test_.items.size(); ++item)
      operands_.each.push_back(test_.job(item).flags);
  }
  if (test_.placement.parameters_on_device)
    operands_.to_device = [this](const void* host, std::size_t bytes) { return on_device(host, bytes); };
  if (op_.output == Holds::labels) {
    counts_ = Buffer(
        (op_.is_volume(test_.flags) ? 1 : test_.items.size()) * sizeof(std::int32_t) + 2 * count_guard_bytes,
        stream_);
    operands_.counts = reinterpret_cast<std::int32_t*>(counts_.data() + count_guard_bytes);
  }
  if (op_.has_table(test_.flags)) {
    const std::int64_t capacity = op_.table->most_rows(test_);
    table_ =
        Buffer(capacity * (op_.table->bins != nullptr ? sizeof(std::int64_t) : row_bytes()) + 2 * row_bytes(),
               stream_);
    operands_.table = {table_.data() + row_bytes(), capacity, reinterpret_cast<std::int64_t*>(table_.data())};
  }
  poison_tables();
  call_ = op_.call_on(operands_);
}

void Stage::require_contract(std::string_view variant) {
  if (within_contract_of_.contains(variant)) return;
  for (const RegisteredVariant* each : variants(test_.op, stream_.backend)) {
    if (each->info.name != variant) continue;
    if (const std::string clause = broken_clause(test_, each->info.contract); !clause.empty()) {
      throw Error(
          ErrorKind::not_accepted,
          fmt::format("variant '{}' does not take this input; its contract says {}", variant, clause));
    }
  }
  within_contract_of_.emplace(variant);
}

CallInfo Stage::run(Options options) {
  require_contract(options.variant);
  options.stream = stream_;
  options.flag = reinterpret_cast<std::uint32_t*>(flag_.data());
  return call_(options);
}

std::vector<Answer> Stage::answers() const {
  std::vector<Answer> answers(test_.items.size());
  std::vector<std::int32_t> counts(answers.size());
  if (counts_.size() != 0)
    counts_.download(counts.data(), counts_.size() - 2 * count_guard_bytes, count_guard_bytes);
  if (test_.placement.in_place || !output_.empty()) {
    written().download([&](std::size_t item, Image image) {
      image.type = output_type_;
      answers[item] = {std::move(image), {}, counts[item]};
    });
  }
  if (table_.size() != 0) op_.table->bins != nullptr ? read_bins(answers) : read_table(answers);
  return answers;
}

void Stage::read_table(std::vector<Answer>& answers) const {
  std::int64_t count = 0;
  table_.download(&count, sizeof count);
  const std::int64_t present = std::clamp<std::int64_t>(count, 0, operands_.table.capacity);
  const Table table = op_.table->layout_for(test_.flags)
                          .read(std::as_bytes(std::span<const std::uint8_t>(
                              bytes_at(table_, row_bytes(), present * row_bytes()))));
  // A row that is out of order keeps an image other than 0, so the judge sees it.
  std::size_t item = 0;
  std::vector<std::int64_t> row;
  for (std::size_t index = 0; index < table.rows(); ++index) {
    row.assign(table.row(index).begin(), table.row(index).end());
    if (std::cmp_greater(row[0], item) && std::cmp_less(row[0], answers.size())) item = row[0];
    row[0] = std::cmp_equal(row[0], item) ? 0 : -1;
    answers[item].table.add(row);
  }
  // Every right table fits. A count that does not gets a row that no image has, so the judge sees that too.
  if (count != present) answers[item].table.add(std::vector<std::int64_t>(table.width, -1));
}

void Stage::read_bins(std::vector<Answer>& answers) const {
  std::vector<std::int64_t> counts(operands_.table.capacity);
  table_.download(counts.data(), std::span(counts).size_bytes(), row_bytes());
  const std::int64_t bins = op_.table->bins(test_.flags);
  const std::int64_t each = std::ssize(counts) / std::ssize(answers);
  for (std::int64_t index = 0; index < std::ssize(counts); ++index)
    answers[index / each].table.add(
        std::array<std::int64_t, 4>{0, index % each / bins, index % bins, counts[index]});
}

std::uint32_t Stage::flag() const {
  std::uint32_t bits = 0;
  flag_.download(&bits, sizeof bits);
  return bits;
}

std::optional<std::string> Stage::damage() const {
  if (const auto where = written().stray_write()) return "it writes outside the output view, at " + *where;
  const auto is_written = [&](const Buffer& buffer, std::size_t offset, std::size_t count) {
    return buffer.size() != 0 && bytes_at(buffer, offset, count) != std::vector(count, poison_);
  };
  if (is_written(table_, table_.size() - row_bytes(), row_bytes()))
    return "it writes past the end of the stats table";
  if (is_written(table_, sizeof(std::int64_t), row_bytes() - sizeof(std::int64_t)))
    return "it writes before the start of the stats table";
  if (is_written(counts_, 0, count_guard_bytes) ||
      is_written(counts_, counts_.size() - count_guard_bytes, count_guard_bytes))
    return "it writes beside the counts of components";
  for (const auto& [buffer, bytes] : kept_on_device_) {
    if (bytes_at(buffer, 0, bytes.size()) != bytes) return "it changes its parameters";
  }
  for (std::size_t input = test_.placement.in_place ? 1 : 0; input < inputs_.size(); ++input) {
    if (const auto where = inputs_[input].stray_write()) return "it writes beside an input, at " + *where;
    std::atomic<bool> is_changed = false;
    inputs_[input].download([&](std::size_t item, const Image& image) {
      if (image != test_.items[item].inputs[input]) is_changed = true;
    });
    if (is_changed) return "it changes an input";
  }
  return std::nullopt;
}

void Stage::poison_outputs() {
  for (DeviceImages& images : output_) images.poison();
  poison_tables();
}

void Stage::poison_tables() {
  for (const Buffer* buffer : {&counts_, &table_}) {
    if (buffer->size() != 0)
      device(stream_.backend).fill(buffer->data(), poison_, buffer->size(), stream_.handle);
  }
}

std::vector<const Buffer*> Stage::output_buffers() const {
  std::vector<const Buffer*> buffers{&counts_, &table_};
  for (const Buffer& buffer : written().buffers()) buffers.push_back(&buffer);
  return buffers;
}

const void* Stage::on_device(const void* host, std::size_t bytes) {
  const auto* first = static_cast<const std::uint8_t*>(host);
  Buffer& buffer =
      kept_on_device_.emplace_back(Buffer(bytes, stream_), std::vector(first, first + bytes)).first;
  buffer.upload(host, bytes);
  return buffer.data();
}

}  // namespace pixelproof
