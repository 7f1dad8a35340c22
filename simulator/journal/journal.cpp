#include "simulator/journal/journal.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "simulator/journal/format.hpp"
#include "simulator/machine.hpp"

namespace pixelproof::sim {
namespace {

std::string name_of(const Region& region) {
  return region.name.empty() ? region.lasting_name : std::string(region.name);
}

std::string line_of(const char* key, const nlohmann::json& value) {
  return nlohmann::json{{key, value}}.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

[[noreturn]] void give_up() {
  std::perror("pixelproof: the simulator cannot write its journal");
  std::_Exit(status_journal_failed);
}

}  // namespace

u64 hash_of(const Region& region, Rows rows) {
  u64 hash = 0;
  for (u64 row = 0; row < rows.count; ++row) {
    const u64 end = rows.offset + row * rows.pitch + rows.width;
    for (u64 at = end - rows.width; at < end; at += 8) {
      u64 word = 0;
      u64 delta = 0;
      std::memcpy(&word, region.bytes + at, std::min<u64>(8, end - at));
      if (!region.is_defined()) std::memcpy(&delta, &region.delta[at], std::min<u64>(8, end - at));
      for (u64 byte = 0xff; delta != 0 && byte != 0; byte <<= 8)
        word &= (delta & byte) == byte ? ~byte : ~u64{0};
      hash = fold(hash, word);
    }
  }
  return hash;
}

Journal::Journal(const char* path, bool names_places)
    : file_(std::fopen(path, "ae")), names_places_(names_places) {
  if (file_ == nullptr) give_up();
}

/// At once, since the program may crash.
void Journal::write(const std::string& line) {
  if (std::fputs(line.c_str(), file_) < 0 || std::fflush(file_) != 0) give_up();
}

void Journal::report(const Finding& finding) { write(line_of("finding", finding)); }

void Journal::queue(Ticket ticket, std::string_view kernel) {
  open_[{ticket.stream, ticket.number}] = {++count_, kernel, ticket};
}

/// The device's heap is handed out in the order that threads ask, so its blocks have no lasting names.
void Journal::add(Region& region, bool writes, const Site& site) {
  if (region.kind == Region::Kind::shared || region.kind == Region::Kind::heap) return;
  const std::shared_ptr<Region> held = machine().memory.holding(region.base, region.size);
  if (!held) return;
  (writes ? current_->writes : current_->reads).insert(held);
  if (!writes || !region.is_host_visible()) return;
  results_[name_of(region)] = {held, current_->ticket, &site};
  if (!current_->kernel.empty()) for_host_.insert(held);
}

bool Journal::is_writing(const Region& region) const {
  return std::ranges::any_of(open_,
                             [&](const auto& each) { return each.second.number == region.touched_by[1]; });
}

std::vector<Journal::Result> Journal::take_results_for_host() {
  std::vector<Result> all;
  for (const auto& [name, result] : std::exchange(results_, {})) all.push_back(result);
  return all;
}

void Journal::copy_to_host(const Region& region, Rows rows, const Site& copy) {
  arrive(current_->number, region, rows, &copy);
}

void Journal::arrive(u64 number, const Region& region, Rows rows, const Site* copy) {
  Arrival arrival{name_of(region), rows.offset, rows.width * rows.count, hash_of(region, rows), false, ""};
  u64 word = 0;
  if (rows.count == 1 && rows.width <= sizeof word) {
    std::memcpy(&word, region.bytes + rows.offset, rows.width);
    arrival.is_flag = word <= 1;
  }
  if (names_places_) {
    arrival.where = fmt::format(
        "{} {}", copy != nullptr ? describe(copy->actor()) + " reads" : "kernels leave for the host",
        region.describe(rows.offset));
  }
  write(line_of("record", Record{.number = number, .arrivals = {arrival}}));
}

void Journal::finish(Ticket ticket) {
  const Open done = std::move(open_.extract({ticket.stream, ticket.number}).mapped());
  if (done.kernel.empty() && done.writes.empty()) return;
  Record record{done.number, std::string(done.kernel)};
  for (const auto& region : done.reads) record.reads.push_back(name_of(*region));
  for (const auto& region : done.writes) {
    if (!region->is_freed) record.writes[name_of(*region)] = hash_of(*region, {0, region->size});
  }
  record.contests = listed(done.contests);
  write(line_of("record", record));
}

void Journal::hand_over() {
  for (const auto& region : std::exchange(for_host_, {})) {
    if (!region->is_freed) arrive(count_ + 1, *region, {0, region->size}, nullptr);
  }
  ++count_;
}

}  // namespace pixelproof::sim
