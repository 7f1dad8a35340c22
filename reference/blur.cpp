#include "reference/blur.hpp"

#include "reference/border.hpp"

namespace pixelproof::reference {
namespace {

/// Exact addition is associative, so a window is the sum of its columns.
template <class Array>
Array box_sums(const Array& samples, int width, int height) {
  Array columns = Array::Zero(samples.rows() - height + 1, samples.cols());
  for (int j = 0; j < height; ++j) columns += samples.middleRows(j, columns.rows());
  Array sums = Array::Zero(columns.rows(), columns.cols() - width + 1);
  for (int i = 0; i < width; ++i) sums += columns.middleCols(i, sums.cols());
  return sums;
}

}  // namespace

Exact window_sums(const Exact& samples, int width, int height) {
  Exact sums(0, 0);
  sums.finite = box_sums(samples.finite, width, height);
  sums.non_finite = box_sums(samples.non_finite, width, height);
  return sums;
}

std::vector<Exact> blur(const Image& in, const Window& window, const Border& border, const Region& region) {
  std::vector<Exact> channels = under_windows(in, border, region, window);
  for (Exact& channel : channels) {
    channel = window_sums(channel, window.width, window.height);
    channel.finite /= Rational(window.width * window.height);
  }
  return channels;
}

}  // namespace pixelproof::reference
