#include "io/descriptor_json.hpp"

namespace pixelproof {
namespace {

Json input_json(const Input& input) {
  Json json{{"name", input.name}, {"holds", name_of(input.holds)}};
  for (const Type type : input.types) json["types"].push_back(name_of(type));
  return json;
}

Json parameter_json(const Parameter& each) {
  return {{"name", each.name},        {"kind", name_of(each.kind)},  {"form", name_of(each.form)},
          {"help", each.help},        {"default", each.fallback},    {"allowed", each.allowed()},
          {"value", each.value_name}, {"per_image", each.per_image}, {"by_name", each.by_name},
          {"implied", each.implied}};
}

Json table_json(const TableLayout& layout) {
  Json json{{"row_bytes", layout.row_bytes}};
  for (const TableColumn& column : layout.columns) {
    json["columns"].push_back({{"name", column.name},
                               {"help", column.help},
                               {"dtype", column.kind + std::to_string(column.bytes)},
                               {"offset", column.offset}});
  }
  return json;
}

}  // namespace

Json json_of(const Operator& op) {
  Json json{
      {"name", op.name},
      {"summary", op.summary},
      {"extra", nullptr},
      {"parameters", Json::array()},
      {"output", op.has_image() ? name_of(op.output) : (op.table->bins != nullptr ? "counts" : "table")},
      {"wider_table", op.table && op.table->wider != nullptr ? table_json(*op.table->wider) : Json()},
      {"takes_volumes", op.volume != nullptr},
      {"table", op.table ? table_json(*op.table->layout) : Json()},
      {"changes_layout", op.changes_layout},
      {"takes_planes", op.takes_planes},
      {"stacking", op.stacking != nullptr ? op.stacking->name : ""}};
  for (const Input& input : op.inputs) json["inputs"].push_back(input_json(input));
  for (const Parameter* each : op.parameters) json["parameters"].push_back(parameter_json(*each));
  if (const auto& extra = op.extra) {
    json["extra"] = {{"input", input_json(extra->input)},
                     {"help", extra->help},
                     {"call", extra->call},
                     {"summary", extra->summary},
                     {"excludes", Json::array()}};
    for (const Parameter* each : extra->excludes) json["extra"]["excludes"].push_back(each->name);
  }
  return json;
}

}  // namespace pixelproof
