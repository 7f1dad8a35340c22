// A large output is worked on in tiles: they fit the cache, share the cores, and measure progress.
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "ops/host_image.hpp"

namespace pixelproof {

/// Calls `work` for each tile, starting them in raster order. It uses every core when `taps`, the inputs
/// under one output, make that worth while.
void for_each_tile(const Shape& shape, std::int64_t taps, const std::function<void(const Region&)>& work);

/// The samples of all the tiles that this process has finished, for a progress bar to watch.
std::atomic<std::int64_t>& tiled_samples();

/// Some samples of a region, by their index in it.
using Samples = std::vector<std::int64_t>;

/// Calls `work(part, samples of the region, shift)` until it returns false. The parts cover `wanted`: the
/// region itself when they are more than one in `sparse`, else each of their pixels. Subtracting `shift`
/// gives a sample's index in the part.
void for_each_part(
    const Region& region, int channels, const Samples& wanted, std::int64_t sparse,
    const std::function<bool(const Region&, std::span<const std::int64_t>, std::int64_t)>& work);

}  // namespace pixelproof
