// The command line's grammar, and the one place where an error becomes a line and a status.
#include <algorithm>
#include <functional>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "harness/worker.hpp"
#include "ops/operator.hpp"

namespace pixelproof::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "pixelproof " PIXELPROOF_VERSION);
    app_.require_subcommand(0, 1);
    add_sanitize();
    add_list();
    add_run();
    add_verify();
    add_check();
    add_replay();
    add_repro();
    add_bench();
    add_report();
    add_compare();
    add_new();
    add_completion();
  }

  int run(int argc, char** argv) {
    if (argc > 1 && std::string_view(argv[1]) == complete_command)
      return print_completions(app_, {argv + 2, argv + argc});
    common_.command_line.assign(argv, argv + argc);
    common_.command_line.front() = "pixelproof";
    if (argc > 1 && std::string_view(argv[1]) == "sanitize") {
      char** own_end = std::find(argv, argv + argc, std::string_view("--"));
      sanitize_.program_arguments.assign(std::min(own_end + 1, argv + argc), argv + argc);
      argc = static_cast<int>(own_end - argv);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    }
    if (!action_) throw CLI::RequiredError("a command (see --help)");
    return action_();
  }

 private:
  CLI::App& command(const std::string& name, const std::string& summary, std::function<int()> action) {
    CLI::App& added = *app_.add_subcommand(name, summary);
    added.callback([this, action = std::move(action)] { action_ = action; });
    return added;
  }

  void add_backend(CLI::App& to) {
    to.add_option("--backend", common_.backend,
                  "The GPU when there is one; a named back end never falls back")
        ->type_name("gpu|sim");
  }
  void add_json(CLI::App& to) {
    to.add_option("--json", common_.json, "Also write the results to this file")->type_name("FILE");
  }
  static CLI::Option* add_repeatable(CLI::App& to, const char* flag, Names& values, const char* type,
                                     const std::string& help) {
    return to.add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  }
  void add_variants(CLI::App& to, const std::string& help) {
    add_repeatable(to, "--variant", common_.variants, "NAME", help);
    add_compiler_flags(to, add_repeatable(to, "--kernel", common_.kernels.files, "FILE.cu",
                                          "Compile and use your own variant; see `pixelproof new`"));
  }
  void add_compiler_flags(CLI::App& to, CLI::Option* files) {
    KernelFiles& kernels = common_.kernels;
    add_repeatable(to, "-I", kernels.includes, "FOLDER", "Where its headers are")->needs(files);
    add_repeatable(to, "-D", kernels.macros, "NAME[=VALUE]", "A macro for it")->needs(files);
    add_repeatable(to, "--nvcc-flag", kernels.nvcc_flags, "FLAG",
                   "Any flag for nvcc, as --nvcc-flag=--fmad=false")
        ->needs(files);
    to.add_option("--arch", kernels.arch,
                  "The GPU to compile it for; by default this one, or sm_90 on the simulator")
        ->type_name("sm_XX")
        ->needs(files);
    to.add_flag_callback(
          "--use_fast_math", [&] { kernels.nvcc_flags.emplace_back("--use_fast_math"); },
          "Short for --nvcc-flag=--use_fast_math")
        ->needs(files);
  }

  static std::string help_of(const Parameter& each) {
    const std::string allowed = each.allowed();
    return each.help + (allowed.empty() ? "" : ": " + allowed) +
           (each.fallback.empty() ? "" : " (default " + each.fallback + ")");
  }

  /// Those that the command does not have yet.
  static std::vector<CLI::Option*> add_parameters(CLI::App& to, const Operator& op, Inputs& inputs,
                                                  bool with_files) {
    std::vector<CLI::Option*> added;
    const auto add = [&](const std::string& name, const std::string& value_name, const std::string& help) {
      if (to.get_option_no_throw("--" + name) != nullptr) return;
      const auto set = [&inputs, name](const std::string& text) { inputs.flags[name] = text; };
      added.push_back(
          value_name.empty()
              ? to.add_flag_callback(
                    "--" + name, [set] { set(""); }, help)
              : to.add_option_function<std::string>("--" + name, set, help)->type_name(value_name));
    };
    for (const Parameter* each : op.parameters) {
      if (with_files || !each->is_file()) add(each->name, each->value_name, help_of(*each));
    }
    if (op.extra) add(op.extra->input.name, "FILE", op.extra->help);
    return added;
  }

  static CLI::Option* add_raw(CLI::App& to, Inputs& inputs) {
    return to
        .add_option("--raw", inputs.raw,
                    "The format of raw dumps, as 640x480x3:u8, or with a pitch in bytes, 640x480x3:u8:2048. "
                    "Repeat it "
                    "if they differ: for the inputs in order, then --mask, then --got")
        ->type_name("WxHxC:TYPE[:PITCH]")
        ->allow_extra_args(false);
  }

  static void add_operator_flags(CLI::App& to, const Operator& op, Inputs& inputs, bool with_outputs) {
    add_parameters(to, op, inputs, with_outputs);
    to.add_option("--layout", inputs.layout,
                  "The axes of .npy arrays and raw dumps; by default HW, HWC or NHWC, by their rank")
        ->type_name("hwc|nhwc|chw|nchw|nhw");
    if (op.changes_layout)
      to.add_option("--layout-out", inputs.layout_out, "The output's axes; by default the input's")
          ->type_name("hwc|nhwc|chw|nchw");
    add_raw(to, inputs);
  }

  /// Gives a command one subcommand for each operator, so that another operator's flag is refused.
  static void add_operators(CLI::App& to, Inputs& inputs, const std::function<void(CLI::App&)>& add_own_flags,
                            bool with_outputs = true) {
    to.require_subcommand(0, 1);
    to.add_option_function<std::string>("OP", [](const std::string& name) {
        find_operator(name);
      })->group("");
    for (const Operator* op : operators()) {
      CLI::App& added = *to.add_subcommand(op->name, op->summary);
      added.callback([&inputs, op] { inputs.op = op->name; });
      added.add_option("INPUT", inputs.files, input_names(*op, ", then "))->required()->type_name("FILE");
      add_operator_flags(added, *op, inputs, with_outputs);
      add_own_flags(added);
    }
  }

  void add_sanitize() {
    CLI::App& added = command("sanitize", "Find what is wrong in any CUDA program, with no GPU",
                              [this] { return sanitize(common_, sanitize_); });
    add_compiler_flags(
        added,
        added.add_option("FILE", common_.kernels.files, "Its sources, or the program itself")->required());
    added.add_option("--runs", sanitize_.runs, "How many schedules to try (default 8)")
        ->check(CLI::PositiveNumber);
    added.add_option("--seed", sanitize_.seed, "Of the first run (default 1)")->check(CLI::NonNegativeNumber);
    added.add_option("--budget", sanitize_.budget, "End as inconclusive after this long (default 10m)")
        ->type_name("TIME");
    added
        .add_option("--meant", sanitize_.meant,
                    "Findings that are no mistake, a line each, as race labels.cu:52")
        ->type_name("FILE");
    added.add_option("--junit", sanitize_.junit, "Also write the findings as JUnit XML")->type_name("FILE");
    add_json(added);
    added.footer("What follows -- goes to the program.");
  }

  void add_list() {
    CLI::App& added = command("list", "Operators, variants, their claims, and what can run here",
                              [this] { return list(common_, listed_); });
    added.add_option("OP", listed_, "Only these operators");
    add_json(added);
  }

  void add_run() {
    CLI::App& added = command("run", "One variant on your files", [this] { return cli::run(common_, run_); });
    add_operators(added, run_.inputs, [this](CLI::App& op) {
      op.add_option("-o,--output", run_.output, "The file to write")->required()->type_name("FILE");
      add_variants(op, "auto (default), reference, or a variant's name");
      add_backend(op);
    });
  }

  void add_verify() {
    CLI::App& added = command("verify", "Generated cases against the exact reference",
                              [this] { return verify(common_, verify_); });
    added.add_option("OP", verify_.ops, "Only these operators");
    added.add_option("--seed", verify_.seed, "A number (default 1), or random")->type_name("N");
    added.add_option("--cases", verify_.cases, "How many for each variant")->check(CLI::Range(1, 100000000));
    added.add_option("--budget", verify_.budget, "Go on for this long, such as 90s, 10m or 2h")
        ->type_name("TIME");
    added
        .add_option("--threads", verify_.threads,
                    "For a long run on a GPU: this many threads, and no worker process")
        ->check(CLI::Range(1, 256));
    CLI::Option* exhaustive =
        added.add_flag("--exhaustive", verify_.exhaustive,
                       "Instead, try every input where they can be counted (needs a GPU)");
    added.add_flag("--large", verify_.large, "Instead, try auto on huge images and batches (needs a GPU)")
        ->excludes(exhaustive);
    added
        .add_option("--timeout", verify_.timeout, "Seconds after which one run counts as a hang (default 60)")
        ->check(CLI::PositiveNumber);
    added.add_option("--save", verify_.save, "Where failing cases go (default pixelproof-findings)")
        ->type_name("FOLDER");
    added.add_option("--junit", verify_.junit, "Also write the verdicts as JUnit XML")->type_name("FILE");
    add_variants(added, "Only these: auto, a name or a glob. Any finding in them gives status 1");
    add_backend(added);
    add_json(added);
  }

  void add_check() {
    CLI::App& added = command("check", "Judge and explain an output made elsewhere",
                              [this] { return check(common_, check_); });
    add_operators(
        added, check_.inputs,
        [this](CLI::App& op) {
          op.add_option("--got", check_.got, "An output, or a stats table; repeat it to compare runs")
              ->required()
              ->type_name("FILE")
              ->allow_extra_args(false);
          op.add_option("--as", check_.library,
                        "Apply the conventions of npp, cvcuda, opencv, scipy, pillow or torch")
              ->type_name("LIBRARY");
          op.add_option("--picture", check_.picture,
                        "Also draw input, right, got and error, around the first fault")
              ->type_name("FILE.png");
          op.add_option("--error-map", check_.error_map, "Also draw every pixel's error")
              ->type_name("FILE.png");
          add_json(op);
        },
        false);
  }

  void add_replay() {
    CLI::App& added =
        command("replay", "Run a saved failure again", [this] { return replay(common_, replay_); });
    added.add_option("CASE", replay_.file, "A file that verify saved")->required()->type_name("FILE");
    added.add_option("--runs", replay_.runs, "How many, on the GPU (default 20)")->check(CLI::PositiveNumber);
    added.add_option("--timeout", replay_.timeout, "Seconds after which a run counts as a hang (default 60)")
        ->check(CLI::PositiveNumber);
    add_variants(added, "Try this one on the case instead");
    add_backend(added);
  }

  void add_repro() {
    CLI::App& added =
        command("repro", "List, or reproduce, known bugs", [this] { return repro(common_, story_); });
    added.add_option("NAME", story_, "The story to run");
    add_backend(added);
  }

  void add_bench() {
    CLI::App& added =
        command("bench", "Check, then time, on the GPU", [this] { return bench(common_, bench_); });
    added.add_option("OP", bench_.ops, "Only these operators");
    added.add_option("--suite", bench_.suite, "quick, headline (default), full, or sweep: drawn at random")
        ->type_name("NAME");
    added.add_option("--seed", bench_.seed, "Of the sweep: a number (default 1), or random")->type_name("N");
    added.add_option("--count", bench_.count, "How many workloads the sweep draws (default 120)")
        ->type_name("N")
        ->check(CLI::Range(1, 100000).description(""));
    added.add_option("--workload", bench_.workloads, "Only the suite's workloads that match")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    added.add_flag("--warm", bench_.warm, "Do not evict the L2 cache between samples");
    CLI::Option* input =
        added
            .add_option("--input", bench_.inputs.files,
                        "Time your own images: a file or a folder, once for each of the operator's inputs")
            ->type_name("PATH")
            ->allow_extra_args(false);
    add_raw(added, bench_.inputs)->needs(input);
    add_variants(added, "Only these, beside auto and the copy: a name or a glob");
    add_backend(added);
    add_json(added);
    // `bench` takes several operators, so their flags are pooled here and checked once the operator is known.
    added.add_option("--layout", bench_.inputs.layout)->needs(input)->group("");
    added.add_option("--layout-out", bench_.inputs.layout_out)->needs(input)->group("");
    for (const Operator* op : operators()) {
      for (CLI::Option* flag : add_parameters(added, *op, bench_.inputs, true)) flag->needs(input)->group("");
    }
    added.footer("With --input, the operator's flags are those of `pixelproof run OP --help`.");
  }

  void add_report() {
    CLI::App& added = command("report", "One HTML page with plots, from result files", [this] {
      Names arguments{"report", "--output=" + report_folder_, "--"};
      arguments.insert(arguments.end(), results_.begin(), results_.end());
      return run_script(arguments);
    });
    added.add_option("RESULTS", results_, "Files from --json")->required()->type_name("FILE");
    added.add_option("-o,--output", report_folder_, "The folder to write")->required()->type_name("FOLDER");
  }

  void add_compare() {
    CLI::App& added = command("compare", "Regressions in speed, verdicts or output bits", [this] {
      return run_script(
          {"compare", fmt::format("--threshold={}", threshold_), "--", results_[0], results_[1]});
    });
    added.add_option("RESULTS", results_, "The old file, then the new")
        ->required()
        ->expected(2)
        ->type_name("FILE");
    added.add_option("--threshold", threshold_, "The change in time, in percent, that counts (default 5)")
        ->check(CLI::NonNegativeNumber);
  }

  void add_new() {
    command("new", "Print a working .cu file to start your own kernel from",
            [this] { return print_starter(starter_); })
        .add_option("OP", starter_, "The operator")
        ->required();
  }

  void add_completion() {
    command("completion", "Print a script that completes commands and flags in your shell",
            [this] { return print_completion_script(shell_); })
        .add_option("SHELL", shell_, "bash or zsh")
        ->required();
  }

  CLI::App app_{"Verifies and benchmarks GPU image operators against an exact reference.", "pixelproof"};
  std::function<int()> action_;
  Common common_;
  Names listed_, results_;
  std::string report_folder_, story_, starter_, shell_;
  double threshold_ = 5;
  SanitizeArguments sanitize_;
  RunArguments run_;
  VerifyArguments verify_;
  CheckArguments check_;
  ReplayArguments replay_;
  BenchArguments bench_;
};

int fail(int status, std::string message) {
  std::ranges::replace(message, '\n', ' ');
  std::fflush(stdout);
  fmt::print(stderr, "pixelproof: {}\n", message);
  return status;
}

int status_of(ErrorKind kind) {
  if (kind == ErrorKind::invalid_argument || kind == ErrorKind::not_accepted) return status_bad_usage;
  return kind == ErrorKind::unavailable ? status_unavailable : status_finding;
}

}  // namespace
}  // namespace pixelproof::cli

int main(int argc, char** argv) {
  using namespace pixelproof;
  try {
    if (argc >= 2 && std::string_view(argv[1]) == worker_command)
      return serve_as_worker({argv + 2, argv + argc});
    if (argc == 3 && std::string_view(argv[1]) == cli::guest_command)
      return cli::verify_guest(std::stoi(argv[2]));
    return cli::CommandLine().run(argc, argv);
  } catch (const Error& error) {
    return cli::fail(cli::status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return cli::fail(cli::status_unavailable, "out of memory");
  } catch (const std::exception& error) {
    return cli::fail(cli::status_bad_usage, error.what());
  }
}
