#pragma once

#include "proptests/channel.hpp"
#include "proptests/operator.hpp"

namespace pixelproof {

/// An operator from one image to another of its size, whose exact values the channel's other end computes.
std::unique_ptr<Operator> guest_operator(std::string name, Channel channel);

}  // namespace pixelproof
