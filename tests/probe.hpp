#pragma once

namespace pixelproof {

struct Probe {
  static constexpr const char* op = "probe";
  int* words;
};

}  // namespace pixelproof
