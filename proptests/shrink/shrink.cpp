#include "proptests/shrink/shrink.hpp"

#include <rapidcheck.h>

#include "proptests/generate/conform.hpp"
#include "proptests/shrink/simplify.hpp"

namespace pixelproof {

Case shrink(const Case& failing, const Contract& contract, const std::function<bool(const Case&)>& fails) {
  const auto tree = rc::shrinkable::shrinkRecur(failing, [&contract](const Case& parent) {
    return rc::seq::mapMaybe(rc::seq::fromContainer(simplifications(parent)),
                             [parent, &contract](const Simplification& change) -> rc::Maybe<Case> {
                               Case changed = parent;
                               change(changed);
                               const std::optional<Case> child = conformed(std::move(changed), contract);
                               if (!child || *child == parent) return rc::Nothing;
                               return *child;
                             });
  });
  return rc::shrinkable::findLocalMin(tree, fails).first;
}

}  // namespace pixelproof
