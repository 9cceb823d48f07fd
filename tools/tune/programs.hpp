// Builds, runs and predicts one setting at a time with the user's commands.
#ifndef PERFSCOPE_TOOLS_TUNE_PROGRAMS_HPP
#define PERFSCOPE_TOOLS_TUNE_PROGRAMS_HPP

#include <chrono>
#include <filesystem>
#include <perfscope/detail/tune/tuner.hpp>
#include <set>
#include <string>
#include <utility>

#include "process/child.hpp"
#include "support/progress.hpp"
#include "support/scratch_folder.hpp"
#include "tune/journal.hpp"
#include "tune/readings.hpp"
#include "tune/script.hpp"

namespace perfscope::tool::tuning {

using detail::tuning::Code;
using detail::tuning::Stage;

/// What is measured. Timings of one job can be compared, and those of two cannot.
struct Job {
  std::string build, run, predict;
  std::string region, time_after, time_unit;
};

/// The user has asked to stop.
struct Stopped {};

class Programs final : public detail::tuning::Subject {
 public:
  Programs(const SearchSpace& space, Job job, double timeout_seconds, Supervisor& supervisor,
           Journal& journal)
      : space_(space),
        job_(std::move(job)),
        timeout_(timeout_seconds),
        supervisor_(supervisor),
        journal_(journal) {
    if (!job_.region.empty()) set_variable("PERFSCOPE_OUTPUT", profile_);
  }

  Time now() override { return std::chrono::steady_clock::now().time_since_epoch(); }

  /// Only the search's timings are kept, since the later ones must be taken in turns.
  Time time(Code code, Stage stage) override {
    const std::string setting = to_string(space_.at(code));
    if (stage != Stage::search) {
      progress_.show((stage == Stage::finals ? "finals: " : "confirming: ") + setting);
      return measure(code);
    }
    const auto afresh = [&] {
      progress_.show(standing_ + ": " + setting);
      return Journal::Entry{measure(code).count(), {}};
    };
    return Time(journal_.recall("timing", setting, afresh).time);
  }

  void note_progress(std::size_t number, std::size_t planned, const Trial* leader) override {
    standing_ = fmt::format("setting {} of {}", number, planned);
    if (leader != nullptr)
      standing_ += ", best so far " + detail::worded(Time(leader->timings.mean));
  }

  /// A setting that the model fails on is ranked last, and may still be measured.
  Prediction predict(Code code) {
    const std::string setting = to_string(space_.at(code));
    ++predictions_;
    try {
      Prediction prediction = journal_.recall("prediction", setting, [&] {
        progress_.show(fmt::format("prediction {}: {}", predictions_, setting));
        execute("prediction", script(job_.predict, code).words(output_));
        return printed_prediction(output_);
      });
      ++good_predictions_;
      return prediction;
    } catch (const Failure& failure) {
      if (model_failure_.empty())
        model_failure_ = setting + ": " + detail::printable(failure.what());
      if (good_predictions_ == 0 && predictions_ >= detail::tuning::hopeless_failures)
        report_on_model();
      return {};
    }
  }

  void report_on_model() const {
    if (model_failure_.empty()) return;
    if (good_predictions_ == 0) fail("No prediction worked. First was {}", model_failure_);
    detail::log_line(fmt::format("{} of {} predictions failed, first {}",
                                 predictions_ - good_predictions_, predictions_, model_failure_));
  }

 private:
  [[nodiscard]] Script script(const std::string& command, Code code) const {
    const std::string folder = fmt::format("{}/{}", scratch_.path, code);
    Script made(command, space_, space_.at(code), folder);
    if (made.uses("dir")) std::filesystem::create_directory(folder);
    return made;
  }

  Time measure(Code code) {
    const Script run = script(job_.run, code);
    if (!job_.build.empty()) build(script(job_.build, code), run.uses("dir"));
    std::filesystem::remove(profile_);
    const Time wall = execute("run", run.words());
    if (!job_.region.empty()) return region_time(profile_, job_.region);
    if (job_.time_after.empty()) return wall;
    return printed_time(log_, job_.time_after, unit_of_time(job_.time_unit));
  }

  /// A build lasts until the next one, unless it has its own folder.
  void build(const Script& script, bool runs_from_folder) {
    const Words words = script.words();
    if (built_.count(words) != 0) return;
    if (!script.uses("dir") || !runs_from_folder) built_.clear();
    execute("build", words);
    built_.insert(words);
  }

  Time execute(const char* what, Words words) {
    // `timeout` also ends the command's own children.
    words.insert(words.begin(), {"timeout", "-k", "2", fmt::format("{}", timeout_)});
    const Time start = now();
    const int status = supervisor_.run(std::move(words), log_);
    const Time taken = now() - start;
    if (supervisor_.is_stopping()) throw Stopped{};
    if (status == 0) return taken;
    if (taken >= std::chrono::duration<double>(timeout_))
      throw Failure(fmt::format("the {} took longer than the --timeout of {} s", what, timeout_));
    const std::string cause = cause_in(log_);
    throw Failure(
        fmt::format("the {} {}{}{}", what, ending_of(status), cause.empty() ? "" : ": ", cause));
  }

  const SearchSpace& space_;
  Job job_;
  double timeout_;
  Supervisor& supervisor_;
  Journal& journal_;
  const ScratchFolder scratch_;
  const std::string log_ = scratch_.path + "/log";
  const std::string output_ = scratch_.path + "/output";
  const std::string profile_ = scratch_.path + "/profile.json";
  std::set<Words> built_;

  Progress progress_;
  std::string standing_;
  std::size_t predictions_ = 0;
  std::size_t good_predictions_ = 0;
  std::string model_failure_;
};

}  // namespace perfscope::tool::tuning

#endif
