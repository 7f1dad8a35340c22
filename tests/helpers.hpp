#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <pixelproof/image.hpp>

#include "ops/names.hpp"
#include "runtime/device.hpp"

namespace pixelproof {

/// Runs on each back end, and skips one that this machine lacks.
class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(GetParam())) GTEST_SKIP() << *reason;
  }
};

#define PIXELPROOF_ON_EACH_BACKEND(suite)                                        \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(Backend::sim, Backend::gpu), \
                           [](const auto& each) { return std::string(name_of(each.param)); })

template <class T>
class DeviceArray {
 public:
  DeviceArray(const std::vector<T>& values, Stream stream) : buffer_(values.size() * sizeof(T), stream) {
    buffer_.upload(values.data(), buffer_.size());
  }

  T* data() const { return reinterpret_cast<T*>(buffer_.data()); }
  ImageView view(Type type, std::int64_t width, std::int64_t height = 1) const {
    return {data(), type, width, height};
  }
  std::vector<T> values() const {
    std::vector<T> copy(buffer_.size() / sizeof(T));
    buffer_.download(copy.data(), buffer_.size());
    return copy;
  }

 private:
  Buffer buffer_;
};

/// Passes when `action` throws that kind of error, with `words` in its message.
template <class Action>
testing::AssertionResult throws(ErrorKind kind, const std::string& words, Action action) {
  try {
    action();
  } catch (const Error& error) {
    const bool expected = error.kind() == kind && std::string(error.what()).find(words) != std::string::npos;
    return testing::AssertionResult(expected) << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

template <class Action>
testing::AssertionResult refuses(const std::string& words, Action action) {
  return throws(ErrorKind::invalid_argument, words, action);
}

}  // namespace pixelproof
