// From what files hold to what an operator takes, without changing a value unnoticed.
#pragma once

#include "cli/shared.hpp"

namespace pixelproof::cli {

/// A file or folder that was named as an input.
struct Operand {
  std::string path;
  StoredFile file;
  std::vector<Image> images{};  ///< The file's, once they are fitted.
};

Use use_of(Holds holds);

/// Fills in each operand's `images`, and whatever follows from them in `loaded`, but not its items.
void fit_operands(std::vector<Operand>& operands, LoadedCase& loaded);

/// With two or four channels. A missing alpha is opaque, and grey is repeated in each colour.
Image with_alpha(const Image& image, int channels);

}  // namespace pixelproof::cli
