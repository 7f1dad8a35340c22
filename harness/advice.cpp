#include "harness/advice.hpp"

#include <cstring>
#include <fstream>
#include <sstream>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/kernel_files.hpp"
#include "io/files.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

/// The first whose kind matches, and whose words are in the message.
struct Cure {
  std::string_view kind, words, advice;
};

constexpr Cure cures[] = {
    {"race", sim::host_never_waits,
     "Call cudaDeviceSynchronize or cudaStreamSynchronize before the host reads it."},
    {"race", "the host changes it",
     "Wait for the stream, or for an event after the copy, before using the buffer again."},
    {"race", "streams do not wait",
     "Queue both on one stream, or make the second wait with cudaStreamWaitEvent."},
    {"race", "scope or their width", "Give both atomics one width, and a scope that holds both threads."},
    {"race", "volatile",
     "Lanes do not run in step, and volatile orders nothing. Put __syncwarp() or __syncthreads() between the "
     "two, or a fence on each side of a flag."},
    {"race", "atomically updates",
     "Make both atomic, as with cuda::atomic_ref, or put a barrier between them. If an old value does no "
     "harm, as in union-find, mark the race as meant."},
    {"race", "shared", "Put __syncthreads() between the two, or use an atomic."},
    {"race", "",
     "Within a block, put __syncthreads() between the two. Between blocks, use an atomic, a second launch, "
     "or __threadfence() on each side of a flag."},
    {"memory", "was freed", "Free it only after the work that uses it."},
    {"memory", "the host's", "Copy the data to memory from cudaMalloc, and pass that pointer."},
    {"memory", "misaligned", "Make the address a multiple of the access's size, or use narrower accesses."},
    {"memory", "null pointer",
     "Check that the allocation succeeded, and that its pointer is the one passed."},
    {"memory", "",
     "Check the index against the size. Sizes and pitches count bytes, and indices count elements."},
    {"uninitialised", "", "Set it first. Fresh memory often holds zeros, but need not."},
    {"barrier", "lane",
     "Name in the mask exactly the lanes that make the call; __ballot_sync before the branch gives them."},
    {"barrier", "spins",
     "A block cannot count on another one running. Split the kernel, or launch it cooperatively."},
    {"barrier", "", "Move the barrier to where every thread of the block reaches it."},
    {"unrepeatable", "adds floats",
     "Add in a fixed order, with a partial sum for each block, or add integers."},
    {"unrepeatable", "hands out", "Number by position, with a scan, or sort afterwards."},
    {"unrepeatable", "whichever", "Choose the winner by value, with atomicMin or atomicMax."},
    {"unrepeatable", "a clock is read", "If it is a measurement, mark that line as meant."},
};

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_-+=:,./", letter) != nullptr;
  };
  return !word.empty() && std::ranges::all_of(word, is_plain)
             ? word
             : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

}  // namespace

std::string source_at(const sim::Place& place) {
  std::ifstream file(place.file);
  std::string text;
  for (int line = 0; line < place.line; ++line) {
    if (!std::getline(file, text)) return "";
  }
  // JSON holds only UTF-8, and a comment may be in any encoding.
  return Json::parse(Json(boost::trim_copy(text)).dump(-1, ' ', false, Json::error_handler_t::replace));
}

Names read_marks(const std::string& path) {
  return about_file(path, [&] {
    Names marks;
    std::istringstream text(boost::erase_first_copy(read_file(path), "\xEF\xBB\xBF"));
    for (std::string line; std::getline(text, line);) {
      boost::trim(line);
      if (line.empty() || line.starts_with('#')) continue;
      const auto starts = [&](std::string_view kind) { return line.starts_with(kind); };
      if (std::ranges::none_of(std::array{"race ", "uninitialised ", "unrepeatable "}, starts))
        refuse("'{}' is not race, uninitialised or unrepeatable, and then FILE or FILE:LINE", line);
      marks.push_back(line);
    }
    return marks;
  });
}

bool is_marked_as_meant(const Observation& observation, const Names& marks) {
  const auto has_comment = [&](const sim::Place& place) {
    const std::string source = source_at(place);
    const std::size_t mark = source.find("pixelproof: meant ");
    return mark != std::string::npos && source.find(observation.kind, mark) != std::string::npos;
  };
  const bool can_be_meant =
      observation.kind == "race" || observation.kind == "uninitialised" || observation.kind == "unrepeatable";
  return can_be_meant &&
         (std::ranges::any_of(observation.places, has_comment) ||
          std::ranges::any_of(marks, [&](const std::string& mark) { return observation.fits(mark); }));
}

Json with_advice(const Observation& observation, const Names& replay) {
  Json record = observation;
  for (Json& place : record.at("places")) place["source"] = source_at({place.at("file"), place.at("line")});
  const Cure* cure = std::ranges::find_if(cures, [&](const Cure& each) {
    return each.kind == observation.kind && observation.message.find(each.words) != std::string::npos;
  });
  record["cure"] = cure == std::end(cures) || observation.is_note ? "" : cure->advice;
  Names words(replay.size());
  std::ranges::transform(replay, words.begin(), for_shell);
  record["replay"] = fmt::format("{}", fmt::join(words, " "));
  return record;
}

std::string advice_text(const Json& finding, bool runs_were_compared) {
  const auto place_text = [](const Json& place) {
    return fmt::format("{}:{}", place.value("file", ""), place.value("line", 0));
  };
  const Json& places = finding.at("places");
  std::string text =
      fmt::format("{}{}: {}\n", places.empty() ? "" : place_text(places.front()) + ": ",
                  finding.at("note") ? "note" : finding.value("kind", ""), finding.value("message", ""));
  if (finding.at("note")) return text;
  for (auto place = places.begin(); place != places.end(); ++place) {
    if (std::find(places.begin(), place, *place) == place)
      text += fmt::format("  {} | {}\n", place_text(*place), place->value("source", ""));
  }
  if (finding.at("kind") == "race" && (runs_were_compared || finding.at("changed_output")))
    text += finding.at("changed_output") ? "  Schedules changed what reaches the host.\n"
                                         : "  No schedule that was tried changed what reaches the host.\n";
  if (!finding.value("cure", "").empty()) text += fmt::format("  cure: {}\n", finding.value("cure", ""));
  if (!finding.value("replay", "").empty())
    text += fmt::format("  replay: {}\n", finding.value("replay", ""));
  return text;
}

}  // namespace pixelproof
