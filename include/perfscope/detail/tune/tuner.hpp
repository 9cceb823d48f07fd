// Screens the settings that the search proposes, races the best, and confirms the winner.

#ifndef PERFSCOPE_DETAIL_TUNE_TUNER_HPP
#define PERFSCOPE_DETAIL_TUNE_TUNER_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/statistics.hpp>
#include <perfscope/detail/testing/messages.hpp>
#include <perfscope/detail/text/code_names.hpp>
#include <perfscope/detail/tune/result.hpp>
#include <perfscope/detail/tune/search.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::tuning {

/// Why one setting cannot be measured.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Stage : std::uint8_t { search, finals, confirmation };

/// What is being tuned: a callable, or a user's commands.
class Subject {
 public:
  /// One timing. It throws a Failure to have the setting skipped.
  virtual Time time(Code code, Stage stage) = 0;
  virtual Time now() = 0;
  /// Before each setting of the search.
  virtual void note_progress(std::size_t /*number*/, std::size_t /*planned*/,
                             const Trial* /*leader*/) {}

 protected:
  ~Subject() = default;
};

/// If so many fail before any works, the mistake is elsewhere.
inline constexpr std::size_t hopeless_failures = 20;

inline TuneOptions checked(const TuneOptions& options) {
  if (options.max_settings == 0) refuse("At least one setting must be tried.");
  if (!(options.time_limit.count() > 0)) refuse("The time limit must be above 0.");
  if (!(options.error_rate > 0) || options.error_rate >= 1)
    refuse("The error rate must be between 0 and 1.");
  return options;
}

class Tuner {
 public:
  /// `space` must outlive it.
  Tuner(const SearchSpace& space, const TuneOptions& options)
      : space_(space),
        options_(checked(options)),
        search_(space, space.allowed(), options.seed),
        random_(options.seed) {
    result_.allowed = search_.size();
  }

  Search& search() noexcept { return search_; }

  Tuned run(Subject& subject) && {
    subject_ = &subject;
    screen_all();
    // A finalist that fails only now makes room for another.
    while (!result_.best && !ranking().empty()) {
      if (const std::optional<std::size_t> winner = race()) confirm(*winner);
    }
    result_.message = describe();
    return std::move(result_);
  }

 private:
  static constexpr std::size_t most_screenings = 5;
  static constexpr std::size_t most_finalists = 4;
  static constexpr std::size_t fewest_rounds = 3;
  static constexpr std::size_t most_rounds = 10;
  // It can only cost a little speed, as the result's intervals come from later timings.
  static constexpr double dropping_error_rate = 0.05;

  /// A trial, and its timings in the rounds so far.
  struct Runner {
    std::size_t trial;
    std::vector<double> times;
  };

  void screen_all() {
    const Time deadline = subject_->now() + options_.time_limit;
    const std::vector<Trial>& trials = result_.trials;
    const std::size_t planned = std::min(options_.max_settings, result_.allowed);
    std::optional<std::size_t> leader;
    while (const std::optional<Code> code = search_.next()) {
      subject_->note_progress(trials.size() + 1, planned, leader ? &trials[*leader] : nullptr);
      const double time = screen(*code, leader);
      search_.tell(*code, time);
      if (time < (leader ? trials[*leader].timings.mean : failed)) leader = trials.size() - 1;
      if (trials.size() == planned || subject_->now() >= deadline) return;
      if (!leader && trials.size() >= hopeless_failures) return;
    }
  }

  /// Times a new setting until it is clearly behind the leader, or a few times.
  double screen(Code code, std::optional<std::size_t> leader) {
    codes_.push_back(code);
    Trial& trial = result_.trials.emplace_back(Trial{space_.at(code), {}, {}});
    Runner runner{codes_.size() - 1, {}};
    while (runner.times.size() < most_screenings) {
      if (!time_once(runner, Stage::search)) return failed;
      trial.timings = statistics::trimmed(runner.times);
      if (!leader) continue;
      const statistics::Sample& best = result_.trials[*leader].timings;
      if (statistics::ratio_of_means(trial.timings, best, dropping_error_rate).low > 1) break;
    }
    return trial.timings.mean;
  }

  /// The trials that work, fastest first.
  [[nodiscard]] std::vector<std::pair<double, std::size_t>> ranking() const {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t i = 0; i < result_.trials.size(); ++i) {
      if (result_.trials[i].failure.empty()) order.emplace_back(result_.trials[i].timings.mean, i);
    }
    std::sort(order.begin(), order.end());
    return order;
  }

  /// The search timed them at different moments. Here they take turns, so that drift cancels. The
  /// baseline is always among them: the winner must not be slower than what the user had.
  std::optional<std::size_t> race() {
    std::vector<Runner> runners;
    for (const auto& each : ranking()) {
      if (runners.size() < most_finalists || each.second == 0) runners.push_back({each.second, {}});
    }
    for (std::size_t round = 1; runners.size() > 1 && round <= most_rounds; ++round) {
      if (!play_round(runners, Stage::finals)) return std::nullopt;
      const auto is_faster = [](const Runner& a, const Runner& b) {
        return statistics::trimmed(a.times).mean < statistics::trimmed(b.times).mean;
      };
      std::iter_swap(runners.begin(), std::min_element(runners.begin(), runners.end(), is_faster));
      const auto has_lost = [&runners](const Runner& each) {
        return ratio_of_means(pairs_of(each, runners[0]), dropping_error_rate).low > 1;
      };
      if (round >= fewest_rounds)
        runners.erase(std::remove_if(runners.begin() + 1, runners.end(), has_lost), runners.end());
    }
    return runners[0].trial;
  }

  /// Whoever wins a race was partly lucky, so its time is taken afresh, in turns with the baseline.
  void confirm(std::size_t winner) {
    std::vector<Runner> runners{{winner, {}}};
    if (winner != 0 && result_.trials[0].failure.empty()) runners.push_back({0, {}});
    for (std::size_t round = 0; round < most_rounds; ++round) {
      if (!play_round(runners, Stage::confirmation)) return;
    }
    const statistics::PairedSample pairs = pairs_of(runners.back(), runners.front());
    const statistics::Sample& own = pairs.denominator;
    const double margin = statistics::student_critical_value(options_.error_rate, own.count - 1) *
                          std::sqrt(statistics::variance_of_mean(own));
    result_.best =
        Winner{result_.trials[winner].setting, Time(own.mean),
               Time(std::max(own.mean - margin, 0.0)), Time(own.mean + margin), std::nullopt};
    if (runners.size() > 1) result_.best->speedup = ratio_of_means(pairs, options_.error_rate);
  }

  /// In random order. Returns false if one of them failed.
  bool play_round(std::vector<Runner>& runners, Stage stage) {
    std::vector<Runner*> order;
    order.reserve(runners.size());
    for (Runner& each : runners) order.push_back(&each);
    std::shuffle(order.begin(), order.end(), random_);
    for (Runner* each : order) {
      if (!time_once(*each, stage)) return false;
    }
    return true;
  }

  bool time_once(Runner& runner, Stage stage) {
    try {
      runner.times.push_back(subject_->time(codes_[runner.trial], stage).count());
      return true;
    } catch (const Failure& failure) {
      Trial& trial = result_.trials[runner.trial];
      trial.timings = {};
      trial.failure = *failure.what() != '\0' ? failure.what() : "it gave no reason";
      return false;
    }
  }

  static statistics::PairedSample pairs_of(const Runner& above, const Runner& below) {
    statistics::PairedSample pairs;
    for (std::size_t i = 0; i < above.times.size(); ++i) pairs.add(above.times[i], below.times[i]);
    return pairs;
  }

  [[nodiscard]] std::string describe() const {
    const std::vector<Trial>& trials = result_.trials;
    Text text;
    if (const std::optional<Winner>& best = result_.best) {
      text << "The best setting is " << to_string(best->setting) << ".\nIt takes "
           << worded(best->time) << " (interval " << worded(best->low) << " to "
           << worded(best->high) << ").\n";
      if (best->speedup) {
        text << "Its speed is " << worded(*best->speedup) << " that of the baseline, "
             << to_string(trials[0].setting) << ".\n"
             << (best->speedup->low > 1 ? "" : "So it is not shown to be faster.\n");
      } else if (trials[0].failure.empty()) {
        text << "That is the baseline.\n";
      }
    } else {
      text << "No setting worked.\n";
    }
    text << "Tried " << trials.size() << " of " << counted(result_.allowed, "setting") << '.';
    const auto has_failed = [](const Trial& each) { return !each.failure.empty(); };
    const auto first = std::find_if(trials.begin(), trials.end(), has_failed);
    if (first != trials.end()) {
      text << ' ' << std::count_if(first, trials.end(), has_failed) << " failed, first "
           << to_string(first->setting) << ": " << printable(first->failure);
    }
    return text.take();
  }

  const SearchSpace& space_;
  Subject* subject_ = nullptr;
  TuneOptions options_;
  Search search_;
  std::mt19937_64 random_;
  Tuned result_;
  std::vector<Code> codes_;  // Of the trials.
};

}  // namespace detail::tuning
PERFSCOPE_END_NAMESPACE

#endif
