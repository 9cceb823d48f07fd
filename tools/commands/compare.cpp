#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <random>

#include "command.hpp"
#include "commands/gate.hpp"
#include "process/child.hpp"
#include "process/recording.hpp"
#include "support/scratch_folder.hpp"

namespace perfscope::tool {
namespace {

class CompareCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{"compare",
                "Run two programs in turn until a diff of them can decide",
                R"(
  perfscope compare -- ./old input.dat -- ./new input.dat
  perfscope compare --fail-above 2% --max-seconds 3600 -o comment.md -- ./old -- ./new

Without --fail-above, the threshold is 5%.)",
                {{"--max-runs", "N", "Give up after this many runs of each (200)", &max_runs_},
                 {"--max-seconds", "N", "Give up after this long, once each has run 5 times (600)",
                  &max_seconds_},
                 {"--keep", "FOLDER", "Keep the profiles, in FOLDER/base and FOLDER/new", &keep_}},
                &programs_};
    gate_.add_options(usage.options);
    recording_.add_options(usage.options);
    return usage;
  }

  ExitStatus run() override {
    const auto dashes = std::find(programs_.begin(), programs_.end(), "--");
    if (dashes == programs_.begin() || programs_.end() - dashes < 2)
      fail("Name two programs, as in `perfscope compare -- ./old -- ./new`.");
    if (*max_runs_ < Diff::fewest_pairs)
      fail("--max-runs must be at least {}.", Diff::fewest_pairs);
    gate_.outputs.check(programs_);
    recording_.prepare(programs_);

    Supervisor supervisor;
    const ScratchFolder scratch;
    const std::string home = keep_.empty() ? scratch.path : keep_;
    Program base{{programs_.begin(), dashes}, RunFolder(home + "/base"), gate_.diff.base};
    Program next{{dashes + 1, programs_.end()}, RunFolder(home + "/new"), gate_.diff.next};
    if (!take_turns(supervisor, {&base, &next}, scratch.path + "/log"))
      return static_cast<ExitStatus>(supervisor.end_like(0));
    return gate_.report();
  }

 private:
  struct Program {
    Words program;
    RunFolder folder;
    Runs& runs;
  };

  /// Returns false if the user stopped it.
  bool take_turns(Supervisor& supervisor, std::vector<Program*> sides, const std::string& log) {
    Diff& diff = gate_.diff;
    diff.settings.threshold = diff.settings.threshold.value_or(0.05);
    const auto start = std::chrono::steady_clock::now();
    std::random_device random;
    Progress progress;
    // Round 0 only warms up the caches.
    for (std::uint64_t round = 0;; ++round) {
      // So that nothing periodic, and no effect of going second, favours one side.
      std::shuffle(sides.begin(), sides.end(), random);
      for (Program* side : sides) {
        progress.show(fmt::format("{}: {}",
                                  round == 0 ? "warming up" : fmt::format("round {}", round),
                                  side->program.front()));
        const int status = side->folder.record(supervisor, side->program, log);
        if (supervisor.is_stopping()) return false;
        if (status != 0) report_failure(side->program, status, log);
        round == 0 ? side->folder.discard_latest()
                   : gate_.read({side->folder.latest()}, side->runs);
      }
      if (round < Diff::fewest_pairs) continue;
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      const bool is_last =
          round >= *max_runs_ || spent.count() >= static_cast<double>(*max_seconds_);
      diff.settings.pairing = is_last ? Pairing::last_pair : Pairing::pairs_so_far;
      judge(diff);
      if (is_last || !diff.awaits_runs()) return true;
    }
  }

  [[noreturn]] static void report_failure(const Words& program, int status,
                                          const std::string& log) {
    std::cerr << std::ifstream(log).rdbuf();
    fail("{} {}, so there is nothing to compare.", detail::quoted(program.front()),
         ending_of(status));
  }

  Words programs_;
  std::optional<std::uint64_t> max_runs_ = 200;
  std::optional<std::uint64_t> max_seconds_ = 600;
  std::string keep_;
  Recording recording_;
  Gate gate_;
};

const Registration<CompareCommand> compare_command;

}  // namespace
}  // namespace perfscope::tool
