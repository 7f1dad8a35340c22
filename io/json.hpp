// Cases and answers as JSON, and the header that every stored file has.
#pragma once

#include <filesystem>

#include <nlohmann/json.hpp>

#include "ops/case.hpp"

namespace pixelproof {

using Json = nlohmann::json;

template <class Enum>
Enum enum_at(const Json& json, const char* key) {
  return parse_enum<Enum>(json.at(key).get<std::string>(), key);
}

void to_json(Json& json, const Image& image);
void from_json(const Json& json, Image& image);
void to_json(Json& json, const Case& saved);
void from_json(const Json& json, Case& saved);
void to_json(Json& json, const Answer& answer);
void from_json(const Json& json, Answer& answer);

void from_json(const Json& json, VariantInfo& variant);

/// A kind of stored file.
struct Schema {
  const char* name;
  int version;
};

constexpr Schema results_schema{"pixelproof-results", 1};
constexpr Schema case_schema{"pixelproof-case", 1};

void write_document(const std::filesystem::path& path, Schema schema, Json body);
/// Refuses another kind of file, and a version from a later release.
Json read_document(const std::filesystem::path& path, Schema schema);

}  // namespace pixelproof
