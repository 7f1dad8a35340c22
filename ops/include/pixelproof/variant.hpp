// How a file declares a variant. See docs/adding-a-variant.md.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <pixelproof/context.hpp>
#include <pixelproof/contract.hpp>

namespace pixelproof {

enum class Accuracy {
  exact,    ///< The reference's bits.
  bounded,  ///< Within the operator's error interval for the input; for labels, the same partition.
};

enum class Repeatability {
  bitwise,  ///< The same bits in every run, schedule, stream and back end.
  none,
};

enum class Role {
  own,
  flawed,  ///< Has a real fault, which the verifier must catch.
  peer,    ///< Another library, behind an adapter.
  user,    ///< What `own` becomes in a module given to `load_variants`. It runs only when it is named.
};

struct VariantInfo {
  std::string name;
  std::string idea;  ///< One sentence.
  std::string inputs = "all";
  Accuracy accuracy = Accuracy::exact;
  Repeatability repeatability = Repeatability::bitwise;
  Role role = Role::own;
  std::string caught_by{};  ///< For a flawed variant, the finding that must catch it: "a", or "a or b".
  std::string library{};    ///< For a peer, its name and version.
  std::string note{};       ///< Shown beside its times, when it does less work than the others.
  /// A peer that is called in a faster way than can be right, so `verify` leaves it out.
  bool timed_only = false;
  /// Flags of `run` that `verify` sets in this variant's cases, when it takes too few of those drawn freely:
  /// {{"size", "5"}}. Several values of one flag take turns, and an empty one leaves the flag out.
  std::multimap<std::string, std::string> aim{};
  /// What the simulator will observe that is no mistake, each as a kind and a place: "race labels.cu:52".
  /// With no line it covers the file. These are counted, and not shown.
  std::vector<std::string> meant{};
  Contract contract{};
  /// Without this, or `f16` in its contract, it is given no input or output of that type.
  bool takes_f16 = false;
  /// Likewise, the further cases of its operator that it handles. For labels, they are "volume" and
  /// "min-area"; for filter, "separable".
  std::vector<std::string> takes{};
};

/// `Problem` is an operator's checked arguments, such as `BlurProblem`.
template <class Problem>
struct Variant {
  VariantInfo info;
  /// Null takes every input.
  bool (*accepts)(const Problem&) = nullptr;
  /// For a variant that `auto`'s table does not name. The table's rows count as 0 to 60, and `auto` takes the
  /// highest among the exact, repeatable variants that accept. Null means 0.
  int (*priority)(const Problem&) = nullptr;
  /// Queues the work on the context's stream.
  void (*run)(const Problem&, Context&) = nullptr;
};

/// A variant with its problem's type erased.
struct RegisteredVariant {
  std::string_view op;
  VariantInfo info;
  std::function<bool(const void*)> accepts;
  std::function<int(const void*)> priority;
  std::function<void(const void*, Context&)> run;
};

PIXELPROOF_API void register_variant(RegisteredVariant variant);

/// An object of this type at namespace scope adds a variant to the back end that loads its module.
struct Registration {
  template <class Problem>
  explicit Registration(const Variant<Problem>& variant) {
    const auto cast = [](const void* problem) -> const Problem& {
      return *static_cast<const Problem*>(problem);
    };
    register_variant({
        Problem::op,
        variant.info,
        [cast, accepts = variant.accepts](const void* problem) { return !accepts || accepts(cast(problem)); },
        [cast, priority = variant.priority](const void* problem) {
          return priority ? priority(cast(problem)) : 0;
        },
        [cast, run = variant.run](const void* problem, Context& context) { run(cast(problem), context); },
    });
  }
};

/// An operator's variants on a back end, by role and then name. They live as long as the process.
PIXELPROOF_API std::vector<const RegisteredVariant*> variants(std::string_view op, Backend backend);

/// Adds, and returns, the variants of a module that was compiled for this back end.
PIXELPROOF_API std::vector<const RegisteredVariant*> load_variants(const std::string& module,
                                                                   Backend backend);

/// One line for each installed module that could not be loaded, such as a peer's whose library is missing.
PIXELPROOF_API std::vector<std::string> load_failures(Backend backend);

}  // namespace pixelproof
