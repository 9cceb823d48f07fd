// The operating system gives a region's cores to something else.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_HOST_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_HOST_HPP

#include <cstddef>
#include <perfscope/analysis/findings/engine.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Its times then say little about the program, so other rules leave it alone.
inline bool shares_its_cores(const RegionFacts& subject) noexcept {
  return subject.preempted_share >= 0.2;
}

inline void shared_cores(RuleContext& context, RegionFacts& subject) {
  if (subject.system == nullptr || !shares_its_cores(subject)) return;
  context.claim_inclusive(
      subject, preempted_time(*subject.system) * subject.elapsed_per_sum,
      {"Its threads lose their cores {involuntary_switches} times, for about {preempted_share} of "
       "their time.",
       "Run no more threads and ranks than there are free cores, and check how they are pinned.",
       {real(subject.system->involuntary_switches), subject.preempted_share}});
}

// A region's time goes to the kernel's handling of page faults.

/// Its system time, as far as that many faults could account for it, and its waits for the disk.
inline double page_fault_time(const SystemUse& use) noexcept {
  constexpr double max_for_a_minor_fault = 20e3;
  constexpr double max_for_a_major_fault = 1e6;
  constexpr double max_to_clear_a_byte = 1;  // A huge page is one fault.
  const double system = real(use.system_time);
  const double asleep = real(use.time) - real(use.user_time) - system - preempted_time(use);
  return lesser(system, real(use.minor_faults) * max_for_a_minor_fault +
                            real(use.peak_growth_bytes) * max_to_clear_a_byte) +
         lesser(greater(0, asleep), real(use.major_faults) * max_for_a_major_fault);
}

inline double unpreempted_time(const SystemUse& use) noexcept {
  return real(use.time) - preempted_time(use);
}

inline void page_faults(RuleContext& context, RegionFacts& subject) {
  const SystemUse* const use = subject.system;
  if (use == nullptr || subject.waits || page_fault_time(*use) < unpreempted_time(*use) / 5) return;
  context.claim_inclusive(
      subject, page_fault_time(*use) * subject.elapsed_per_sum,
      {"It has {minor_faults} page faults, and {major_faults} that read the disk. It spends "
       "{system_ns} in the kernel and {user_ns} computing, and peak memory rises by "
       "{peak_growth_bytes}.",
       "Allocate buffers once and reuse them, or use huge pages.",
       {real(use->minor_faults), real(use->major_faults), real(use->system_time),
        real(use->user_time), real(use->peak_growth_bytes)}});
}

// A region spends its time in the kernel, and page faults do not explain it.

inline void system_calls(RuleContext& context, RegionFacts& subject) {
  const SystemUse* const use = subject.system;
  if (use == nullptr || subject.waits) return;
  const double rest = real(use->system_time) - page_fault_time(*use);
  if (rest < unpreempted_time(*use) / 3) return;
  context.claim_inclusive(
      subject, rest * subject.elapsed_per_sum,
      {"It spends {system_ns} in the kernel and {user_ns} computing, with only {minor_faults} page "
       "faults.",
       "Make fewer system calls: buffer small reads and writes. `strace -c` counts them.",
       {real(use->system_time), real(use->user_time), real(use->minor_faults)}});
}

// A first call that takes far longer than the rest.

inline void slow_first_call(RuleContext& context, RegionFacts& subject) {
  if (subject.region == nullptr || subject.waits || subject.calls < 3) return;
  // A first launch can be slow to enqueue, or slow on the device.
  const Times& times = *subject.times;
  const Times& host = subject.region->host;
  const double first = greater(real(times.first), real(host.first)) + subject.load;
  const double typical = greater(real(times.p50), real(host.p50));
  if (!times.p90 || first <= 5 * greater(real(times.p90), real(host.p90))) return;
  context.claim_inclusive(
      subject, first - typical,
      {subject.load > first / 10
           ? "The first call takes {first_ns}, and a typical later one {typical_ns}. Loading the "
             "kernel takes {load_ns} of that."
           : "The first call takes {first_ns}, and a typical later one {typical_ns}.",
       subject.gpu != nullptr
           ? "It pays for the context, and for loading or compiling the kernel. Build for this "
             "GPU's architecture, and warm up before perfscope::reset()."
           : "Look for lazy set-up, cold files and first touches of memory. Do them once, early, "
             "or warm up before perfscope::reset().",
       {first, typical, subject.load}});
}

// A few calls take far longer than the rest.

inline void rare_slow_calls(RuleContext& context, RegionFacts& subject) {
  if (subject.region == nullptr || subject.waits || subject.kind == Kind::transfer) return;
  if (shares_its_cores(subject)) return;
  const double typical = real(subject.times->p50);
  double slow_calls = 0;
  double excess = 0;
  double slowest = 0;
  for (const Bin& bin : subject.times->histogram) {
    slowest = real(bin.duration);
    if (slowest <= 10 * typical) continue;
    slow_calls += real(bin.calls);
    excess += real(bin.calls) * (slowest - typical);
  }
  if (slow_calls > subject.calls / 20) return;
  context.claim_inclusive(
      subject, excess * subject.elapsed_per_sum - subject.preempted_share * subject.time,
      {"{slow_calls} of its {calls} calls take over ten times the typical {typical_ns}, and up to "
       "{slowest_ns}.",
       "Put scopes on what only some calls do: growing a container, I/O, or taking a lock.",
       {slow_calls, subject.calls, typical, lesser(slowest, real(subject.times->max))}});
}

// A region gets slower as the main loop goes on, and stays so.

/// Where a series is best told as one level followed by a higher one.
struct Rise {
  std::size_t point = 0;
  double before = 0;
  double after = 0;
};

/// The least of a point and the next two, since noise only ever adds time.
inline double level_at(const Duration* point, const Duration* end) noexcept {
  double level = real(*point);
  for (int i = 0; i < 2 && ++point != end; ++i) level = lesser(level, real(*point));
  return level;
}

/// By least squares, with at least three points on each side.
inline Rise find_rise(const Duration* points, std::size_t count) noexcept {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += level_at(points + i, points + count);
  Rise best;
  double best_fit = 0;
  double sum_before = 0;
  for (std::size_t i = 1; i + 3 <= count; ++i) {
    sum_before += level_at(points + i - 1, points + count);
    const auto left = static_cast<double>(i);
    const auto right = static_cast<double>(count - i);
    const Rise rise{i, sum_before / left, (sum - sum_before) / right};
    const double fit = (rise.after - rise.before) * __builtin_sqrt(left * right);
    if (i < 3 || fit <= best_fit) continue;
    best = rise;
    best_fit = fit;
  }
  return best;
}

inline void drift(RuleContext& context, RegionFacts& subject) {
  if (subject.region == nullptr || !subject.region->trend) return;
  const Trend& trend = *subject.region->trend;
  if (trend.points.size() < 7) return;
  // The first point holds the warm-up.
  const Duration* const points = trend.points.data() + 1;
  const std::size_t count = trend.points.size() - 1;
  const Rise rise = find_rise(points, count);
  if (rise.before <= 0 || rise.after < 1.5 * rise.before) return;
  // A passing slowdown raises the mean too.
  std::size_t high = 0;
  for (std::size_t i = rise.point; i < count; ++i)
    high += real(points[i]) > (rise.before + rise.after) / 2 ? 1U : 0U;
  if (4 * high < 3 * (count - rise.point)) return;
  const double steps = real(trend.steps_per_point);
  context.claim_inclusive(
      subject,
      (rise.after - rise.before) * static_cast<double>(count - rise.point) *
          subject.elapsed_per_sum,
      {"It got {slowdown_ratio}x slower from about step {step}: {after_ns} a step, from "
       "{before_ns}.",
       "Find what changes there: a growing container, more solver iterations, denormals, or a "
       "throttled clock.",
       {rise.after / rise.before, static_cast<double>(rise.point + 1) * steps,
        ratio(rise.after, steps), ratio(rise.before, steps)}});
}

// Much of a region, or of the run, is in none of its annotated parts.

inline void unannotated_time(RuleContext& context, RegionFacts& subject) {
  if (subject.kind != Kind::host || !subject.has_annotated_parts) return;
  // It may have been waiting for children on other threads or for a device, or timing its children.
  const double rest = lesser(subject.own, subject.wall - subject.in_children) -
                      context.device_busy -
                      subject.calls_of_children * real(context.profile.scope_cost);
  if (rest < subject.wall / 3) return;
  context.claim(subject, rest,
                {subject.region != nullptr
                     ? "{unannotated_ns}, or {run_share} of the run, is in none of its children."
                     : "{unannotated_ns}, or {run_share} of the run, is outside any region.",
                 "Add scopes there, so that the report can say what that time is.",
                 {rest, rest / context.run}});
}

// A region so short that timing it changes its time.

inline void too_short_to_measure(RuleContext& context, RegionFacts& subject) {
  if (subject.region == nullptr || subject.kind != Kind::host) return;
  if (subject.times->margin) return;  // Sampling has left most calls untimed.
  const double cost = real(context.profile.scope_cost);
  const double typical = real(subject.times->p50);
  if (!subject.times->p50 || typical > 10 * cost) return;
  context.claim(subject, subject.calls * cost * subject.elapsed_per_sum,
                {"It has {calls} calls of typically {typical_ns}, and timing one costs at least "
                 "{scope_cost_ns}.",
                 "Move the scope out of the loop, name it in PERFSCOPE_EXCLUDE, or set "
                 "PERFSCOPE_SAMPLING=auto.",
                 {subject.calls, typical, cost}});
}

// The program was compiled without optimisation.

inline void unoptimised_build(RuleContext& context, RegionFacts& subject) {
  if (subject.region != nullptr || context.profile.unoptimised_files == 0) return;
  context.claim(subject, (context.run - context.device_busy) / 2,
                {"The compiler did not optimise {files} of the files that include perfscope.",
                 "Build with -O2, or CMAKE_BUILD_TYPE=Release, before trusting any other figure.",
                 {real(context.profile.unoptimised_files)}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
