// Work captured as a CUDA graph: to replay it, and to look at its launches.
#pragma once

#include <cuda_runtime.h>

#include "bench/stopwatch.hpp"

namespace pixelproof {

int device_attribute(cudaDeviceAttr which);
double seconds_between(cudaEvent_t start, cudaEvent_t stop);

Stopwatch::Work replay_of(const Stopwatch::Work& work, cudaStream_t stream);
std::vector<LaunchProfile> profile_launches(const Stopwatch::Work& work, cudaStream_t stream);

}  // namespace pixelproof
