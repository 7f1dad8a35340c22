// Union-find that any number of threads may use at once. `Parents` gives the address of a node's parent.
//
// A parent is never larger than its child, and only ever falls. So the root of a finished set is its least
// node, whatever the schedule was.
#pragma once

#include <utility>

#include "variants/common/kernel.cuh"

namespace pixelproof {

template <class Parents>
__device__ int parent_of(const Parents& parents, int node) {
  return *static_cast<volatile int*>(parents(node));
}

/// Each node on the way is pointed at its grandparent, so that long chains do not last.
template <class Parents>
__device__ int find_root(const Parents& parents, int node) {
  int parent = parent_of(parents, node);
  while (parent != node) {
    const int grandparent = parent_of(parents, parent);
    if (grandparent == parent) break;
    atomicMin(parents(node), grandparent);
    node = parent;
    parent = grandparent;
  }
  return parent;
}

/// Both chains are climbed at once, and only until they meet or the larger ends: as in Rem's algorithm, a
/// root may hang from any smaller node of the other set.
template <class Parents>
__device__ void unite(const Parents& parents, int one, int other) {
  struct Climber {
    int node, parent;
  };
  const auto above = [&](int node) { return Climber{node, parent_of(parents, node)}; };
  Climber larger = above(parent_of(parents, one));
  Climber smaller = above(parent_of(parents, other));
  while (larger.parent != smaller.parent) {
    if (larger.parent < smaller.parent) std::swap(larger, smaller);
    if (larger.node == larger.parent) {
      // If another thread gave the root a parent first, go on from there.
      larger.parent = atomicCAS(parents(larger.node), larger.node, smaller.parent);
      if (larger.parent == larger.node) return;
      continue;
    }
    const Climber next[2] = {above(larger.parent), above(smaller.parent)};
    if (next[0].parent != larger.parent) atomicMin(parents(larger.node), next[0].parent);
    if (next[1].parent != smaller.parent) atomicMin(parents(smaller.node), next[1].parent);
    larger = next[0], smaller = next[1];
  }
}

/// Calls `step()` while `more()`, with the warp together at each step. Left alone, lanes that part never meet
/// again.
template <class More, class Step>
__device__ void repeat_together(More more, Step step) {
  while (__any_sync(all_lanes, more())) {
    if (more()) step();
  }
}

/// Before any uniting: a warp points each lane's `moving` nodes, which are bits from `first` on, at their
/// roots. When every node of the forest is moving at once, each round halves the chains.
template <class Parents>
__device__ void jump_to_roots(const Parents& parents, int first, unsigned moving) {
  while (__any_sync(all_lanes, moving != 0)) {
    for (unsigned rest = moving; rest != 0; rest &= rest - 1) {
      const int own = __ffs(static_cast<int>(rest)) - 1;
      const int grandparent = parent_of(parents, parent_of(parents, first + own));
      const int next = parent_of(parents, grandparent);
      atomicMin(parents(first + own), next);
      if (next == grandparent) moving &= ~(1U << own);
    }
  }
}

/// Once all uniting is over: points the node straight at its root, and returns that.
template <class Parents>
__device__ int flatten(const Parents& parents, int node) {
  const int root = find_root(parents, node);
  if (root != node) atomicMin(parents(node), root);
  return root;
}

}  // namespace pixelproof
