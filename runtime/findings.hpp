// What the simulator reports about a run.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace pixelproof::sim {

using Dim = std::array<unsigned, 3>;

struct Place {
  std::string file;
  int line;

  auto operator<=>(const Place&) const = default;
};

/// A thread at a line of a kernel, or a call of the host's, which has a `kernel` such as "cudaMemcpy".
struct Actor {
  std::string kernel;
  std::vector<Place>
      places{};  ///< The line, then those that it was inlined at. Toolkit headers are left out.
  Dim block{}, thread{};
  bool is_host = false;
};

/// What the order of threads at an atomic, or at a clock, decides.
enum class Contested : unsigned char { nothing, sum, place, last_word, time };

/// An instruction whose effect depends on the order in which threads come to it.
struct Contest {
  Actor actor;
  Contested prize;
  std::uint64_t hash;  ///< Of what each thread found there.
};

struct Finding {
  enum class Kind {
    race,
    memory,
    uninitialised,
    barrier,
    failure,
    unsupported,
    inexact,  ///< No fault: it ran an instruction whose bits a GPU may give otherwise.
  };

  [[nodiscard]] const char* kind_name() const {
    constexpr std::array names{"race",    "memory",      "uninitialised", "barrier",
                               "failure", "unsupported", "inexact"};
    return names.at(static_cast<int>(kind));
  }
  [[nodiscard]] bool ends_work() const {
    return kind == Kind::memory || kind == Kind::barrier || kind == Kind::failure;
  }

  Kind kind;
  std::string message;  ///< One line, which names the actors.
  std::vector<Actor> actors{};
  bool is_note = false;  ///< Harmless as a rule: racing stores of one value, or padding that is copied.
  bool is_refused_launch = false;
};

/// How a note ends when the host may have read a result too early.
constexpr std::string_view host_never_waits = "the host waits for that only by freeing memory, or by ending";

/// "thread (1, 0, 0) of block (0, 0, 0) in blur at blur.cu:12".
std::string describe(const Actor& actor);

/// Ends a kernel, and with it all queued work, as a fault does on a GPU.
struct Fault {
  int status;  ///< A `cudaError_t`.
  Finding finding;
};

/// PTX or a call that the simulator lacks.
[[noreturn]] void unsupported(const std::string& what, std::vector<Actor> actors = {});

}  // namespace pixelproof::sim
