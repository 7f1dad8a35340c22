#include "io/json.hpp"

#include <bit>
#include <charconv>
#include <climits>

#include <boost/algorithm/hex.hpp>

#include "io/files.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Item, inputs, flags)

namespace {

Json json_of(const Arrangement& side) {
  Json json{{"ragged", side.ragged},
            {"offset", side.offset},
            {"padding", side.padding},
            {"round_pitch", side.round_pitch},
            {"bottom_up", side.bottom_up}};
  if (side.alignment != 1) json["alignment"] = side.alignment;
  return json;
}

Arrangement arrangement_from(const Json& json) {
  const int alignment = json.value("alignment", 1);
  if (!std::has_single_bit<unsigned>(alignment) || alignment > most_alignment)
    refuse("a case's alignment must be a power of two up to {}", most_alignment);
  return {json.at("ragged"),      json.at("offset"),    json.at("padding"),
          json.at("round_pitch"), json.at("bottom_up"), alignment};
}

}  // namespace

// Hexadecimal, because JSON's numbers hold neither NaN nor its payload.
void to_json(Json& json, const Image& image) {
  std::string digits(2 * image.bytes.size(), '0');
  boost::algorithm::hex_lower(image.bytes, digits.data());
  json = {{"type", name_of(image.type)},
          {"width", image.width},
          {"height", image.height},
          {"channels", image.channels},
          {"bytes", std::move(digits)}};
}

void from_json(const Json& json, Image& image) {
  static_cast<Shape&>(image) = {enum_at<Type>(json, "type"), json.at("width"), json.at("height"),
                                json.at("channels")};
  const auto& digits = json.at("bytes").get_ref<const std::string&>();
  const bool plausible = image.width >= 0 && image.height >= 0 && image.width <= INT_MAX &&
                         image.height <= INT_MAX && image.channels >= 1 && image.channels <= 4 &&
                         image.pixels() <= std::ssize(digits);
  bool is_valid = plausible && 2 * image.byte_count() == std::ssize(digits);
  image.bytes.resize(digits.size() / 2);
  for (std::size_t at = 0; at < image.bytes.size(); ++at) {
    const char* pair = &digits[2 * at];
    is_valid &= std::from_chars(pair, pair + 2, image.bytes[at], 16).ptr == pair + 2;
  }
  if (!is_valid) refuse("an image's bytes do not match its type and size");
}

void to_json(Json& json, const Case& saved) {
  const Placement& placement = saved.placement;
  json = {{"op", saved.op},
          {"flags", saved.flags},
          {"items", saved.items},
          {"placement",
           {{"layout", name_of(placement.layout)},
            {"inputs", json_of(placement.inputs)},
            {"output", json_of(placement.output)},
            {"parameters_on_device", placement.parameters_on_device},
            {"in_place", placement.in_place}}}};
  if (placement.output_layout) json["placement"]["output_layout"] = name_of(*placement.output_layout);
}

void from_json(const Json& json, Case& saved) {
  const Json& placement = json.at("placement");
  saved = {json.at("op"),
           json.at("flags"),
           json.at("items"),
           {enum_at<Layout>(placement, "layout"), arrangement_from(placement.at("inputs")),
            arrangement_from(placement.at("output")), placement.at("parameters_on_device"),
            placement.at("in_place")}};
  if (placement.contains("output_layout"))
    saved.placement.output_layout = enum_at<Layout>(placement, "output_layout");
}

// A double in a table is stored as its bits, since a faulty kernel's can be NaN.
void to_json(Json& json, const Answer& answer) {
  json = {{"image", answer.image}, {"stats", Json::array()}, {"components", answer.components}};
  for (std::size_t row = 0; row < answer.table.rows(); ++row) json["stats"].push_back(answer.table.row(row));
}

void from_json(const Json& json, Answer& answer) {
  answer = {json.at("image"), {}, json.at("components")};
  for (const Json& row : json.at("stats")) {
    if (row.empty() || row.size() != json.at("stats").front().size())
      refuse("a table's rows differ in length");
    answer.table.add(row.get<std::vector<std::int64_t>>());
  }
}

void from_json(const Json& json, VariantInfo& variant) {
  variant = {.name = json.at("variant"),
             .accuracy = enum_at<Accuracy>(json, "accuracy"),
             .repeatability = enum_at<Repeatability>(json, "repeatability"),
             .role = enum_at<Role>(json, "role"),
             .library = json.at("library"),
             .note = json.at("note"),
             .takes_f16 = json.value("takes_f16", false),
             .takes = json.value("takes", std::vector<std::string>())};
}

void write_document(const std::filesystem::path& path, Schema schema, Json body) {
  body["schema"] = schema.name;
  body["version"] = schema.version;
  write_file(path, body.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
}

Json read_document(const std::filesystem::path& path, Schema schema) {
  return about_file(path, [&] {
    std::ifstream file = open_file(path);
    Json document;
    try {
      document = Json::parse(file);
    } catch (const Json::parse_error& error) {
      refuse("it is not valid JSON, at byte {}",
             error.byte);  // Its own message quotes bytes that may not be text.
    }
    if (!document.is_object() || document.value("schema", "") != schema.name)
      refuse("it is not a {} file", schema.name);
    const int version = document.at("version");
    if (version < 1 || version > schema.version) {
      refuse("it has version {}, and this pixelproof reads up to version {}", version, schema.version);
    }
    return document;
  });
}

}  // namespace pixelproof
