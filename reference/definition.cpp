#include "reference/definition.hpp"

#include "ops/parts.hpp"
#include "ops/volume.hpp"

namespace pixelproof {

std::vector<Answer> Definition::answers(const Case& test) const {
  std::vector<Answer> all;
  all.reserve(test.items.size());
  if (has_slices(test)) {
    Answer whole = answer(stacked(test).job(0));
    for (Image& slice : slices_of(whole.image, std::ssize(test.items))) all.push_back({std::move(slice)});
    all.front().table = std::move(whole.table);
    all.front().components = whole.components;
    return all;
  }
  for (std::size_t item = 0; item < test.items.size(); ++item) all.push_back(answer(test.job(item)));
  return all;
}

bool define(std::unique_ptr<const Definition> definition) {
  const std::string& op = definition->op.name;
  return Parts<Definition>::attach(op, std::move(definition));
}

const Definition& definition_of(const std::string& op) { return Parts<Definition>::of(op, "reference"); }

}  // namespace pixelproof
