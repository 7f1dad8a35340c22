#pragma once

#include "harness/channel.hpp"
#include "ops/flags.hpp"

namespace pixelproof {

/// The texts that each flag of an operator's own may have, the simplest first.
using Choices = std::map<std::string, std::vector<std::string>>;

/// Adds an operator whose output's shape and exact values the channel's other end computes. Its inputs share
/// a shape.
void declare_guest(const std::string& name, int inputs, const Choices& parameters, Channel channel);

}  // namespace pixelproof
