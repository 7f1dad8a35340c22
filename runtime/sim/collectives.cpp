#include "runtime/sim/collectives.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace pixelproof::sim {
namespace {

template <class Visit>
void for_each_lane(unsigned present, Visit visit) {
  for (; present != 0; present &= present - 1) visit(std::countr_zero(present));
}

std::int64_t fold(Collective kind, std::int64_t a, std::int64_t b) {
  switch (kind) {
    case Collective::add:
      return a + b;
    case Collective::minimum:
      return std::min(a, b);
    case Collective::maximum:
      return std::max(a, b);
    case Collective::bit_and:
      return a & b;
    case Collective::bit_xor:
      return a ^ b;
    default:
      return a | b;
  }
}

int dot(unsigned samples, unsigned weights) {
  int sum = 0;
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<std::uint8_t>(samples >> shift) * static_cast<std::int8_t>(weights >> shift);
  return sum;
}

void multiply(const Thread* lanes) {
  const auto of = [&](int lane) { return std::bit_cast<MatrixOperands*>(lanes[lane].operand); };
  for (int lane = 0; lane < 32; ++lane) {
    const auto product = [&](unsigned left, unsigned right) {
      return of(lane)->left_is_signed ? dot(right, left) : dot(left, right);
    };
    for (int quad = 0; quad < 4; ++quad) {
      const uint4 left = of(lane / 4 * 4 + quad)->left;
      for (int column = 0; column < 2; ++column) {
        const uint2 right = of((lane % 4 * 2 + column) * 4 + quad)->right;
        of(lane)->sums[column] += product(left.x, right.x) + product(left.z, right.y);
        of(lane)->sums[2 + column] += product(left.y, right.x) + product(left.w, right.y);
      }
    }
  }
}

}  // namespace

void combine(Collective kind, unsigned present, Thread* lanes, unsigned char poison) {
  if (kind == Collective::multiply) {
    if (present == ~0U) multiply(lanes);  // With lanes missing it is undefined: the sums stay as they were.
    return;
  }
  // Shuffling from a lane that takes no part is undefined: it gives poison.
  std::array<std::int64_t, 32> brought{};
  brought.fill(static_cast<std::int64_t>(0x0101010101010101ULL * poison));
  for_each_lane(present, [&](int lane) { brought[lane] = lanes[lane].operand; });

  if (kind == Collective::shuffle) {
    for_each_lane(present, [&](int lane) { lanes[lane].operand = brought[lanes[lane].source_lane % 32]; });
  } else if (kind == Collective::match) {
    for_each_lane(present, [&](int lane) {
      std::int64_t equal = 0;
      for_each_lane(present,
                    [&](int other) { equal |= std::int64_t{brought[other] == brought[lane]} << other; });
      lanes[lane].operand = equal;
    });
  } else {
    if (kind == Collective::ballot) {
      for_each_lane(present, [&](int lane) { brought[lane] = std::int64_t{brought[lane] != 0} << lane; });
    }
    std::int64_t total = brought[std::countr_zero(present)];
    for_each_lane(present & (present - 1), [&](int lane) { total = fold(kind, total, brought[lane]); });
    for_each_lane(present, [&](int lane) { lanes[lane].operand = total; });
  }
}

}  // namespace pixelproof::sim
