#include "simulator/ptx/fat_binary.hpp"

#include <cstdlib>
#include <cstring>

#include <fatbinary_section.h>
#include <lz4.h>
#include <zstd.h>

#include "runtime/findings.hpp"

namespace pixelproof::sim {
namespace {

// NVIDIA publishes the wrapper's layout, but not these two.
struct Header {
  u32 magic;
  u16 version, header_size;
  u64 size;
};
struct Entry {
  u16 kind, version;
  u32 header_size;
  u64 size;
  u32 packed_size, options_offset;
  u16 minor, major;
  u32 architecture, name_offset, name_size;
  u64 flags, reserved, unpacked_size;
};
constexpr u32 header_magic = 0xba55ed50;
constexpr u16 ptx_kind = 1;
constexpr u64 lz4_flag = 0x2000;
constexpr u64 zstd_flag = 0x8000;

template <class T>
T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

bool starts_with(const void* code, u32 magic) {
  // Byte by byte, since text may be shorter than the number.
  return std::strncmp(static_cast<const char*>(code), std::bit_cast<std::array<char, 4>>(magic).data(), 4) ==
         0;
}

}  // namespace

std::string PtxImage::text() const {
  std::string text(packing == Packing::none ? bytes.size() : unpacked_size, '\0');
  std::size_t size = text.size();
  if (packing == Packing::none) std::memcpy(text.data(), bytes.data(), size);
  if (packing == Packing::zstd) size = ZSTD_decompress(text.data(), size, bytes.data(), bytes.size());
  if (packing == Packing::lz4)
    size = LZ4_decompress_safe(bytes.data(), text.data(), static_cast<int>(bytes.size()),
                               static_cast<int>(size));
  if (size != text.size()) unsupported("the way this PTX is compressed; give nvcc --no-compress");
  text.resize(std::strlen(text.c_str()));
  return text;
}

namespace {

std::optional<PtxImage> newest_ptx(const void* code) {
  const char* first = static_cast<const char*>(code);
  if (!starts_with(code, header_magic)) {
    const char* target = starts_with(code, 0x464c457f) ? nullptr : std::strstr(first, ".target");
    const char* name = target != nullptr ? std::strstr(target, "sm_") : nullptr;
    if (name == nullptr) return std::nullopt;
    return PtxImage{static_cast<int>(std::strtol(name + 3, nullptr, 10)), {first, std::strlen(first)}};
  }
  const auto header = read<Header>(code);
  std::optional<PtxImage> newest;
  for (u64 offset = 0; offset < header.size;) {
    const char* at = first + header.header_size + offset;
    const auto entry = read<Entry>(at);
    offset += entry.header_size + entry.size;
    const int architecture = static_cast<int>(entry.architecture);
    if (entry.kind != ptx_kind || (newest && newest->architecture >= architecture)) continue;
    using enum PtxImage::Packing;
    const auto packing = (entry.flags & zstd_flag) != 0 ? zstd : ((entry.flags & lz4_flag) != 0 ? lz4 : none);
    newest = {architecture,
              {at + entry.header_size, packing == none ? entry.size : entry.packed_size},
              packing,
              entry.unpacked_size};
  }
  return newest;
}

}  // namespace

std::vector<PtxImage> find_ptx(const void* code) {
  std::vector<const void*> files{code};
  if (starts_with(code, FATBINC_MAGIC)) {
    const auto wrapper = read<__fatBinC_Wrapper_t>(code);
    files = {wrapper.data};
    // Linked code has no PTX, but lists the files that it was linked from.
    if (wrapper.version == FATBINC_LINK_VERSION) {
      files.clear();
      for (void* const* file = static_cast<void* const*>(wrapper.filename_or_fatbins); *file != nullptr;
           ++file)
        files.push_back(*file);
    }
  }
  std::vector<PtxImage> images;
  for (const void* file : files) {
    if (const std::optional<PtxImage> image = newest_ptx(file)) images.push_back(*image);
  }
  return images;
}

}  // namespace pixelproof::sim
