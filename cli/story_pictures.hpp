// The stories of `repro` that are best seen: one input, under flags that disagree.
#pragma once

#include "harness/worker.hpp"

namespace pixelproof::cli {

struct Panel {
  std::string caption;
  Flags flags;  ///< Over those of the case.
};

/// Rings that grow finer from the centre, so that a resize shows where it aliases and how it shifts.
Case rings_reduced();
/// Colour bars over a ramp of grey, as NV12 of BT.709 and the limited range.
Case bars_decoded();

/// Runs `auto` for each panel, says how far it is from the first, and saves them side by side.
void show_panels(Worker& worker, Backend backend, const Case& test, const std::vector<Panel>& panels,
                 const std::string& story);

}  // namespace pixelproof::cli
