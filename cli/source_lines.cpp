#include "cli/source_lines.hpp"

#include <charconv>
#include <filesystem>
#include <set>

#include "harness/advice.hpp"

namespace pixelproof::cli {
namespace {

void add_named_lines(std::set<sim::Place>& places, const std::string& message, const std::string& file) {
  const std::string name = " " + std::filesystem::path(file).filename().string() + ":";
  for (std::size_t at = message.find(name); at != std::string::npos; at = message.find(name, at + 1)) {
    int line = 0;
    std::from_chars(message.data() + at + name.size(), message.data() + message.size(), line);
    if (line > 0) places.insert({file, line});
  }
}

}  // namespace

Json source_lines(const Json& verdict, const Names& kernel_files) {
  std::set<sim::Place> places;
  for (const Observation& each : verdict.at("observations").get<std::vector<Observation>>()) {
    if (each.is_raised()) places.insert(each.places.begin(), each.places.end());
  }
  for (const Json& finding : verdict.at("findings")) {
    for (const std::string& file : kernel_files) add_named_lines(places, finding.at("message"), file);
  }
  Json lines = Json::array();
  for (const sim::Place& place : places)
    lines.push_back({{"file", place.file}, {"line", place.line}, {"source", source_at(place)}});
  return lines;
}

}  // namespace pixelproof::cli
