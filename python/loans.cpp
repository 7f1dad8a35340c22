#include "python/loans.hpp"

#include <list>
#include <map>

#include "runtime/streams.hpp"

namespace pixelproof::python {
namespace {

struct Kept {
  std::unique_ptr<Mark> mark;
  std::vector<Loan> loans;
};

struct Ledger {
  std::map<CUstream_st*, std::list<Kept>> by_stream;  ///< Oldest first, which is how they finish.
  std::list<Kept> captured;
};

Ledger& ledger() {
  static auto* kept = new Ledger;  // Never destroyed: a producer's deleter needs the interpreter.
  return *kept;
}

void return_captured() {
  std::list<Kept> done;
  std::list<Kept>& captured = ledger().captured;
  for (auto next = captured.begin(); next != captured.end();) {
    const auto kept = next++;
    if (kept->mark->passed()) done.splice(done.end(), captured, kept);
  }
}

void wait_and_return() {
  for (const auto& [stream, queue] : ledger().by_stream) queue.back().mark->wait();
  return_finished();
  return_captured();
}

}  // namespace

// A producer's deleter can run Python, and so come back here. So loans move to `done`, and end only when the
// ledger is no longer being walked.
void return_finished() {
  std::list<Kept> done;
  auto& by_stream = ledger().by_stream;
  for (auto entry = by_stream.begin(); entry != by_stream.end();) {
    std::list<Kept>& queue = entry->second;
    while (!queue.empty() && queue.front().mark->passed()) done.splice(done.end(), queue, queue.begin());
    entry = queue.empty() ? by_stream.erase(entry) : std::next(entry);
  }
}

void keep_until_done(std::vector<Loan> loans, Stream stream) {
  Streams& backend = streams(stream.backend);
  Kept kept{backend.mark(stream.handle), std::move(loans)};
  (backend.is_capturing(stream.handle) ? ledger().captured : ledger().by_stream[stream.handle])
      .push_back(std::move(kept));
}

void bind_loans(nb::module_& module) {
  module.def("return_finished", return_finished);
  module.def("return_captured", return_captured);
  module.def("wait_and_return", wait_and_return);
}

}  // namespace pixelproof::python
