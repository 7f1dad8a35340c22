#pragma once

#include <stdexcept>
#include <string>

#define PIXELPROOF_API __attribute__((visibility("default")))

namespace pixelproof {

enum class ErrorKind {
  invalid_argument,  ///< The call is wrong on any machine. Nothing was launched.
  not_accepted,      ///< The call is valid, but the named variant does not take it. Nothing was launched.
  unavailable,       ///< This machine cannot do it: no GPU, no such library, or too little memory.
  memory_fault,      ///< A kernel made an illegal or misaligned access.
  device_failure,    ///< A kernel, a launch or a peer library failed in another way.
};

/// The one exception that pixelproof throws. Its message is one line that names the cause.
class PIXELPROOF_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace pixelproof
