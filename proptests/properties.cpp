#include "proptests/properties.hpp"

#include "ops/parts.hpp"

namespace pixelproof {

bool attach(const std::string& op, Properties properties) {
  return Parts<Properties>::attach(op, std::make_unique<Properties>(std::move(properties)));
}

const Properties& properties_of(const std::string& op) { return Parts<Properties>::of(op, "generator"); }

}  // namespace pixelproof
