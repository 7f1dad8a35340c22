// Union-find that any number of threads may use at once. `Parents` gives the address of a node's parent.
//
// A parent is never larger than its child, and only ever falls. So the root of a finished set is its least
// node, whatever the schedule was.
#pragma once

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

template <class Parents>
__device__ void unite(const Parents& parents, int one, int other) {
  while (true) {
    one = find_root(parents, one);
    other = find_root(parents, other);
    if (one == other) return;
    const int smaller = lesser(one, other);
    const int larger = greater(one, other);
    // If another thread gave the root a parent first, go on from there.
    other = atomicCAS(parents(larger), larger, smaller);
    if (other == larger) return;
    one = smaller;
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
