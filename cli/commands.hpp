// The commands, each with its parsed arguments. They return the exit status, or throw `Error`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/kernel_files.hpp"
#include "ops/operator.hpp"

namespace pixelproof::cli {

constexpr int status_well = 0;
constexpr int status_finding = 1;
constexpr int status_bad_usage = 2;
constexpr int status_unavailable = 3;

/// What several commands take. An empty string is a flag that was not given.
struct Common {
  std::string backend, json;
  Names variants;
  KernelFiles kernels;
  Names command_line;
};

/// An operator on the user's files.
struct Inputs {
  std::string op, layout;
  Names files;
  Flags flags;
  Names raw;  ///< The formats of the files that are dumps.
  std::string layout_out{};
};

/// As the usage shows them, such as "TOP and BOTTOM".
std::string input_names(const Operator& op, const char* separator);

int list(const Common& common, const Names& ops);

struct RunArguments {
  Inputs inputs;
  std::string output;
};
int run(const Common& common, const RunArguments& arguments);

struct VerifyArguments {
  Names ops;
  std::string seed = "1", budget, junit, save = "pixelproof-findings";
  std::optional<int> cases, threads;
  int timeout = 60;
  bool exhaustive = false, large = false;
};
int verify(const Common& given, const VerifyArguments& arguments);

/// The program's files are `Common::kernels`.
struct SanitizeArguments {
  Names program_arguments;
  std::string budget = "10m", junit, meant;
  std::uint64_t seed = 1;
  int runs = 8;
};
int sanitize(const Common& common, const SanitizeArguments& arguments);

struct CheckArguments {
  Inputs inputs;
  Names got;
  std::string library = "pixelproof", picture, error_map;
};
int check(const Common& common, const CheckArguments& arguments);

struct ReplayArguments {
  std::string file;
  int runs = 20, timeout = 60;
};
int replay(const Common& common, const ReplayArguments& arguments);

/// Lists the stories, when there is no name.
int repro(const Common& common, const std::string& name);

struct BenchArguments {
  Names ops, workloads;
  std::string suite = "headline";
  std::optional<std::string> seed;
  std::optional<int> count;
  bool warm = false;
  Inputs inputs;
};
int bench(const Common& common, const BenchArguments& arguments);

int print_starter(const std::string& op);

/// The hidden command through which Python has a function verified. It talks over that socket.
constexpr const char* guest_command = "internal-guest";
int verify_guest(int socket);

/// Hands over to the Python that draws reports and compares results.
int run_script(const Names& arguments);

}  // namespace pixelproof::cli
