// The inputs of each exhaustive sweep, and their right answers. It uses nothing of the variants that it
// judges.
#include <pixelproof/launch.cuh>
#include <pixelproof/variant.hpp>

#include "ops/sweep.hpp"
#include "reference/byte_answers.hpp"

namespace pixelproof::layouts_sweeps {
namespace {

constexpr unsigned threads = 256;

__device__ unsigned byte_of(std::uint32_t word, unsigned which) { return word >> 8 * which & 0xff; }

/// A word of four bytes, `byte_at(0)` to `byte_at(3)`.
template <class ByteAt>
__device__ std::uint32_t word_of(ByteAt byte_at) {
  return byte_at(0) | byte_at(1) << 8 | byte_at(2) << 16 | byte_at(3) << 24;
}

__device__ void store(std::uint8_t* buffer, unsigned index, std::uint32_t word) {
  reinterpret_cast<std::uint32_t*>(buffer)[index] = word;
}

__device__ void store_answer(const SweepLayout& layout, unsigned index, std::uint32_t word) {
  store(layout.right, index, word);
  store(layout.got, index, ~word);
}

/// Each channel takes the colours in another order, so each meets them all and none repeats its neighbour.
__device__ unsigned in_channel(unsigned colour, unsigned channel) {
  return (colour + 85 * channel + channel / 3 * 43) & 0xff;
}

// Each space fills the word with this index, of the output's size, in every buffer that has one.

struct Composites {
  __device__ static void fill(const SweepLayout& layout, unsigned pixel) {
    const std::uint32_t input = swept_input(layout.first + pixel);
    const auto layer = [&](unsigned colour, unsigned alpha) {
      return word_of([&](unsigned channel) { return channel == 3 ? alpha : in_channel(colour, channel); });
    };
    const std::uint32_t top = layer(byte_of(input, 0), byte_of(input, 1));
    const std::uint32_t bottom = layer(byte_of(input, 2), byte_of(input, 3));
    store(layout.inputs[0], pixel, top);
    store(layout.inputs[1], pixel, bottom);
    const reference::ByteComposite right(byte_of(top, 3), byte_of(bottom, 3), layout.parameters);
    store_answer(layout, pixel, word_of([&](unsigned channel) {
                   return channel == 3 ? right.alpha()
                                       : right.colour(byte_of(top, channel), byte_of(bottom, channel));
                 }));
  }
};

struct Blends {
  __device__ static void fill(const SweepLayout& layout, unsigned index) {
    const auto mask_at = [&](unsigned pixel) { return byte_of(swept_input(layout.first + pixel), 2); };
    const auto layer = [&](unsigned which) {
      return word_of([&](unsigned byte) {
        const unsigned sample = 4 * index + byte;
        return in_channel(byte_of(swept_input(layout.first + sample / layout.channels), which),
                          sample % layout.channels);
      });
    };
    const std::uint32_t top = layer(0);
    const std::uint32_t bottom = layer(1);
    store(layout.inputs[0], index, top);
    store(layout.inputs[1], index, bottom);
    if (4 * index < layout.width * layout.height)
      store(layout.inputs[2], index, word_of([&](unsigned byte) { return mask_at(4 * index + byte); }));
    store_answer(layout, index, word_of([&](unsigned byte) {
                   return reference::byte_blend(byte_of(top, byte), byte_of(bottom, byte),
                                                mask_at((4 * index + byte) / layout.channels),
                                                layout.parameters.rounding);
                 }));
  }
};

struct Floats {
  __device__ static void fill(const SweepLayout& layout, unsigned index) {
    store_answer(layout, index, word_of([&](unsigned byte) {
                   const std::uint32_t bits = swept_input(layout.first + 4 * index + byte);
                   store(layout.inputs[0], 4 * index + byte, bits);
                   return reference::byte_from_float(bits, layout.scale, layout.parameters.rounding);
                 }));
  }
};

/// With t = h x + y, the w x h window whose corner is at t covers t to t + a - 1, where a = w h. A pixel is
/// floor(t / a), so by Hermite's identity that window's sum is t. The top h rows take every t.
struct WindowSums {
  __device__ static void fill(const SweepLayout& layout, unsigned index) {
    const unsigned rows = layout.window.height;
    const unsigned area = layout.window.width * rows;
    const unsigned x = 4 * index % layout.width;
    const unsigned y = 4 * index / layout.width;
    const auto quotients = [&](Rounding rounding) {
      return word_of(
          [&](unsigned byte) { return reference::byte_quotient(rows * (x + byte) + y, area, rounding); });
    };
    store(layout.inputs[0], index, quotients(Rounding::toward_zero));
    if (y < rows) store_answer(layout, index, quotients(layout.parameters.rounding));
  }
};

template <class Space>
__global__ void lay_out(SweepLayout layout, unsigned words) {
  const unsigned index = blockIdx.x * threads + threadIdx.x;
  if (index < words) Space::fill(layout, index);
}

template <class Space>
Registration layout_of(const char* name) {
  return Registration(Variant<SweepLayout>{
      .info = {.name = name}, .run = [](const SweepLayout& layout, Context& context) {
        const unsigned words = layout.width * layout.height * layout.channels / 4;
        launch(context, {(words + threads - 1) / threads, threads}, lay_out<Space>, layout, words);
      }});
}

const Registration layouts[] = {layout_of<Composites>("u8-pixels"), layout_of<Blends>("u8-blends"),
                                layout_of<Floats>("f32-to-u8"), layout_of<WindowSums>("u8-sums")};

}  // namespace
}  // namespace pixelproof::layouts_sweeps
