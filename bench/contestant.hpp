// One row of a contest: what runs, and how its output fares.
#pragma once

#include <future>

#include "bench/contest.hpp"
#include "bench/output_check.hpp"

namespace pixelproof {

/// A case on the device, with the means to judge its output.
struct Arena {
  static constexpr std::uint8_t poison = 0xcd;

  Arena(Case made, std::optional<Expected> expected, std::string_view baseline, Stopwatch& watch)
      : test(std::move(made)),
        stage(test, watch.stream(), poison),
        check(test, stage, watch, baseline, expected ? *expected : expected.emplace(test)) {}

  Case test;
  Stage stage;
  OutputCheck check;
};

struct Contestant {
  VariantInfo info;
  Arena* arena;
  const Visitor* visitor = nullptr;
  Visitor::Entry visit{};
  Buffer scratch{};
  CallInfo call{};
  OutputCheck::Result check{};
  std::shared_ptr<const std::vector<Answer>> answers{};  ///< A visitor's latest.
  std::shared_future<std::uint64_t> answers_hash{};  ///< It takes seconds, so other work goes on meanwhile.
  bool hashed_only = false;  ///< How far its output is from the right one is not worked out.

  [[nodiscard]] std::string row_name() const { return (info.role == Role::peer ? "peer-" : "") + info.name; }
  /// What another library would do inside a capture is not documented.
  [[nodiscard]] bool capturable() const { return info.role != Role::peer && visitor == nullptr; }
  /// Peers claim nothing of their own, so all are held to the one bound.
  [[nodiscard]] Accuracy standard() const {
    return info.role == Role::peer ? Accuracy::bounded : info.accuracy;
  }

  /// Runs it once, and judges the output.
  OutputCheck::Result try_out();

  /// The fields that say what it is, and how its output fared. `again` is from a run after the first.
  [[nodiscard]] Json describe(const std::optional<OutputCheck::Result>& again) const;

  void add_note(const std::string& note) { info.note += (info.note.empty() ? "" : "; ") + note; }
};

}  // namespace pixelproof
