#pragma once

#include <deque>
#include <set>

#include "harness/device_images.hpp"
#include "ops/operator.hpp"

namespace pixelproof {

/// A case in device memory, ready to be run by any variant, any number of times. The case must outlive it.
class Stage {
 public:
  Stage(const Case& test, Stream stream, std::uint8_t poison);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// Queues the operator. The stream and the flag are the stage's own.
  CallInfo run(Options options);
  /// These wait for the stream.
  [[nodiscard]] std::vector<Answer> answers() const;
  [[nodiscard]] std::uint32_t flag() const;
  /// What was written that should not have been.
  [[nodiscard]] std::optional<std::string> damage() const;

  void poison_outputs();
  [[nodiscard]] std::vector<const Buffer*> output_buffers() const;

  [[nodiscard]] const Operands& operands() const { return operands_; }

 private:
  [[nodiscard]] std::size_t row_bytes() const {
    return op_.table ? op_.table->layout_for(test_.flags).row_bytes : 0;
  }
  void poison_tables();
  void bind();
  const void* on_device(const void* host, std::size_t bytes);
  void require_contract(std::string_view variant);
  void read_table(std::vector<Answer>& answers) const;
  void read_bins(std::vector<Answer>& answers) const;
  [[nodiscard]] const DeviceImages& written() const {
    return output_.empty() ? inputs_.front() : output_.front();
  }

  const Case& test_;
  const Operator& op_;
  Stream stream_;
  Type output_type_{};
  std::vector<DeviceImages> inputs_;
  std::vector<DeviceImages> output_;  ///< None when the case runs in place, or writes no image.
  std::uint8_t poison_;
  Buffer flag_;
  Buffer counts_;  ///< Between two guards.
  Buffer table_;   ///< Its count and a guard in the room of one row, its rows, and one more as a guard.
  std::deque<std::pair<Buffer, std::vector<std::uint8_t>>> kept_on_device_;  ///< With what each holds.
  Operands operands_;
  Call call_;
  std::set<std::string, std::less<>> within_contract_of_{
      "auto"};  ///< So that a timed call does not check it again.
};

}  // namespace pixelproof
