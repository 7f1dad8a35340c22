#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <pixelproof/runtime.hpp>

namespace pixelproof {

/// The type of one sample. Only `label` and `label_stats` take `u32`. `f16` is IEEE half precision, as CUDA's
/// `__half` is.
enum class Type { u8, u16, s16, s32, f32, u32, f16 };

PIXELPROOF_HOST_DEVICE constexpr int size_of(Type type) {
  switch (type) {
    case Type::u8:
      return 1;
    case Type::u16:
    case Type::s16:
    case Type::f16:
      return 2;
    case Type::s32:
    case Type::u32:
    case Type::f32:
      return 4;
  }
  return 0;
}

enum class Layout {
  interleaved,  ///< HWC and NHWC.
  planar,       ///< CHW and NCHW.
};

/// Images of one size in device memory, which the view does not own. Pitches are in bytes; 0 means packed.
struct PIXELPROOF_API ImageView {
  void* data = nullptr;
  Type type = Type::u8;
  std::int64_t width = 0;
  std::int64_t height = 0;
  int channels = 1;
  std::int64_t images = 1;
  Layout layout = Layout::interleaved;
  std::int64_t row_pitch = 0;    ///< Negative for rows that are stored bottom up.
  std::int64_t plane_pitch = 0;  ///< Between the channels of a planar image.
  std::int64_t image_pitch = 0;

  /// The same rectangle of every image.
  [[nodiscard]] ImageView region(std::int64_t left, std::int64_t top, std::int64_t region_width,
                                 std::int64_t region_height) const;
};

struct ImageSet;

/// Images of one type, layout and channel count, but of any sizes. It owns their descriptors in device
/// memory, so keep it until the calls that use it, and the graphs that captured them, have finished.
class PIXELPROOF_API RaggedBatch {
 public:
  /// Each view holds one image.
  RaggedBatch(std::span<const ImageView> images, Stream stream);

 private:
  friend class Images;
  std::shared_ptr<const ImageSet> set_;
};

/// What an operator takes as an input or output. A view and a ragged batch both convert to it.
class PIXELPROOF_API Images {
 public:
  Images(const ImageView& view);
  Images(const RaggedBatch& batch) : set_(batch.set_) {}

  /// For the library's own use.
  [[nodiscard]] const ImageSet& set() const { return *set_; }

 private:
  std::shared_ptr<const ImageSet> set_;
};

}  // namespace pixelproof
