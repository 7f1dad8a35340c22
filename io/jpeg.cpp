#include <memory>

#include <turbojpeg.h>

#include "io/pictures.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {

Image decode_jpeg(const std::string& contents) {
  const std::unique_ptr<void, int (*)(tjhandle)> codec(tjInitDecompress(), tjDestroy);
  if (!codec) throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status != 0) refuse("bad JPEG: {}", tjGetErrorStr2(codec.get()));
  };
  const auto* bytes = reinterpret_cast<const unsigned char*>(contents.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  check(tjDecompressHeader3(codec.get(), bytes, contents.size(), &width, &height, &subsampling, &colours));
  const bool grey = colours == TJCS_GRAY;
  // A block of 32 x 8 colour pixels takes at least six bits.
  Image image = image_for({Type::u8, width, height, grey ? 1 : 3}, contents, 1024);
  check(tjDecompress2(codec.get(), bytes, contents.size(), image.bytes.data(), width, 0, height,
                      grey ? TJPF_GRAY : TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
  return image;
}

}  // namespace pixelproof
