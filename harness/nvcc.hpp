// Builds a user's CUDA files. Both back ends compile them alike, and differ only in the runtime that they
// link.
#pragma once

#include <filesystem>

#include <pixelproof/runtime.hpp>

#include "harness/kernel_files.hpp"
#include "harness/workshop.hpp"

namespace pixelproof {

inline Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Its calls refuse a file that does not build, after the compiler has said why.
class Nvcc {
 public:
  /// `flags` go before the user's, which so win. Throws `unavailable` when there is no nvcc.
  Nvcc(const KernelFiles& how, Backend backend, const Names& flags);

  /// Where the build of these files is kept. The name changes with the flags, and with any file that they
  /// include.
  [[nodiscard]] std::filesystem::path cached(const Names& files, const std::string& extension) const;
  /// `output` appears whole or not at all. A CUDA call that the simulator lacks is `unavailable`.
  void build(const Names& files, const Names& link_flags, const std::filesystem::path& output) const;
  /// The file that holds its PTX. A refusal has the compiler's words, which are not printed.
  [[nodiscard]] std::filesystem::path ptx(const std::string& file);

 private:
  void compile(const std::string& file, const Names& flags) const;

  Backend backend_;
  Workshop workshop_;
  std::filesystem::path program_;
  std::string arch_flag_;
  Names flags_, link_flags_;
  std::string error_file_;  ///< Empty while the compiler speaks for itself.
};

}  // namespace pixelproof
