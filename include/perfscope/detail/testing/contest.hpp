// Runs a comparison on the real clock, and words its result.

#ifndef PERFSCOPE_DETAIL_TESTING_CONTEST_HPP
#define PERFSCOPE_DETAIL_TESTING_CONTEST_HPP

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <perfscope/detail/process/control.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/gpu_readings.hpp>
#include <perfscope/detail/testing/rounds.hpp>
#include <perfscope/detail/testing/selection.hpp>
#include <perfscope/detail/testing/side.hpp>
#include <perfscope/detail/testing/stopwatch.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <perfscope/detail/testing/wording.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline bool is_positive(double value) noexcept { return is_finite(value) && value > 0; }

inline bool is_tolerance(Percent percent) noexcept {
  return is_finite(percent.value) && percent.value >= 0;
}

inline Profile profile_of(const Side& side, std::uint64_t calls) {
  return measure([&] { side.time(Stopwatch(Bystanders::none), calls); });
}

inline std::string figures_of(const Rounds& rounds, const std::vector<Side>& sides,
                              const std::vector<double>& bounds) {
  Text text;
  for (std::size_t i = 0; i < bounds.size() && rounds.calls() > 0; ++i) {
    const statistics::SequentialTest& test = rounds.tests()[i];
    text << '\n'
         << sides[0].name << " takes " << worded(Time(test.pairs().numerator.mean)) << " and "
         << sides[i + 1].name << ' ' << worded(Time(test.pairs().denominator.mean)) << ": "
         << worded(test.ratio()) << "; allowed " << worded_factor(bounds[i]);
  }
  return (text << '\n' << rounds.calls() << " timed calls of each").take();
}

/// The trees of some more calls, to show where the time went.
inline std::string trees_of(const std::vector<Side>& sides, std::uint64_t calls) {
  Text text;
  for (const Side& side : sides) {
    const Profile profile = profile_of(side, calls);
    if (profile.regions.empty()) continue;
    text << "\n\n" << calls << " more calls of " << side.name << ":\n" << short_report(profile);
  }
  return text.take();
}

/// Does `sides[0]` take at most `bounds[i]` times as long as `sides[i + 1]`, for every i?
inline Check contest(const std::string& claim, const std::vector<Side>& sides,
                     const std::vector<double>& bounds, const Effort& effort) {
  if (!is_positive(effort.time_limit.count())) return refusal("the time limit must be above 0");
  if (!is_positive(effort.error_rate) || effort.error_rate >= 1)
    return refusal("the error rate must be between 0 and 1");
  const Time start = steady_time();
  const Time deadline = start + effort.time_limit;

  Bystanders bystanders = find_bystanders();
  bool has_regions = false;
  for (const Side& side : sides) {
    const Profile first_call = profile_of(side, 1);
    // Nothing would wait for GPU work, and there is no telling whether there is any.
    if (!was_recorded(first_call)) return refusal(recording_is_off);
    for (const Region& region : first_call.regions) {
      if (const auto failed = failed_calls(region)) return refusal(failed->reason);
      // A GPU works on while the thread waits for a CPU, so that wait must stay in.
      if (region.gpu) bystanders = Bystanders::none;
      has_regions = true;
    }
  }

  const Measurement unreported(false);
  const Stopwatch stopwatch(bystanders);
  Rounds rounds(bounds, effort.error_rate, static_cast<std::uint64_t>(start.count()));
  const Verdict verdict = rounds.run(
      [&](std::size_t side, std::uint64_t calls) { return sides[side].time(stopwatch, calls); },
      steady_time, deadline);

  const Time taken = steady_time() - start;
  Text text;
  text << "expected " << claim << figures_of(rounds, sides, bounds) << " in " << worded(taken)
       << ", at an error rate of " << effort.error_rate;
  if (verdict == Verdict::inconclusive) {
    text << "\nThe time limit of " << worded(effort.time_limit) << " ran out before "
         << (rounds.tests()[0].count() < Rounds::fewest ? "there were enough calls."
                                                        : "the interval decided.");
  } else if (verdict == Verdict::fail && has_regions) {
    const bool has_time = 2 * taken < effort.time_limit;
    text << trees_of(sides, rounds.batch() * (has_time ? Rounds::fewest : 1));
  }
  return {verdict, text.take()};
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
