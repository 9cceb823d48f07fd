// Applies every rule to a profile, and ranks what they report.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_HPP

#include <cstddef>
#include <perfscope/analysis/findings/gpu_kernels.hpp>
#include <perfscope/analysis/findings/gpu_transfers.hpp>
#include <perfscope/analysis/findings/host.hpp>
#include <perfscope/analysis/findings/parallel.hpp>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

struct Rule {
  const char* name;
  RuleContext::Examine examine;
  double least_share;    ///< Of the run. A smaller gain is not worth the reader's time.
  bool has_gain = true;  ///< If not, `gain_ns` is only the time that the finding is about.
};

// A new rule is a function in findings/, a row here, and a row in docs/findings.md.
inline constexpr Rule rules[] = {
    {"transfers_dominate", &transfers_dominate, 0.15},
    {"pageable_copies", &pageable_copies, 0.05},
    {"wasted_copies", &wasted_copies, 0.02},
    {"small_copies", &small_copies, 0.05},
    {"no_overlap", &no_overlap, 0.1},
    {"launches_dominate", &launches_dominate, 0.05},
    {"low_occupancy", &low_occupancy, 0.05},
    {"spills", &spills, 0.05},
    {"small_grid", &small_grid, 0.05},
    {"empty_last_wave", &empty_last_wave, 0.1},
    {"block_size_does_nothing", &block_size_does_nothing, 0.2, false},
    {"slow_first_call", &slow_first_call, 0.1},
    {"thread_imbalance", &thread_imbalance, 0.05},
    {"rank_imbalance", &rank_imbalance, 0.05},
    {"barriers", &barriers, 0.15},
    {"mpi_time", &mpi_time, 0.2},
    {"unannotated_time", &unannotated_time, 0.3, false},
    {"rare_slow_calls", &rare_slow_calls, 0.1},
    {"too_short_to_measure", &too_short_to_measure, 0.05},
    {"unoptimised_build", &unoptimised_build, 0.1},
    {"drift", &drift, 0.1},
    {"page_faults", &page_faults, 0.1},
    {"system_calls", &system_calls, 0.1},
    {"shared_cores", &shared_cores, 0.1},
};

/// Of equal gains, the earlier rule's comes first.
inline bool gains_more(const Finding* a, const Finding* b) noexcept {
  const double lead = as_double(a->gain) - as_double(b->gain);
  return lead > 0 || (lead >= 0 && a < b);
}

}  // namespace detail::finding

PERFSCOPE_DEFINE std::vector<Finding> findings(const Profile& profile) {
  using namespace detail::finding;
  constexpr double shortest_run_ns = 50e6;
  constexpr double least_gain_ns = 10e6;
  constexpr std::size_t max_findings = 5;
  if (as_double(profile.elapsed) < shortest_run_ns) return {};
  RuleContext context(profile);
  Candidate candidates[std::size(rules)];
  Candidate* next = candidates;
  detail::Array<Finding*> found;
  for (const Rule& rule : rules) {
    Candidate& candidate = *next++;
    context.apply(rule.examine, candidate);
    if (candidate.gain_ns < std::max(least_gain_ns, rule.least_share * context.run)) continue;
    candidate.finding.rule = rule.name;
    if (rule.has_gain) candidate.finding.gain = as_duration(candidate.gain_ns);
    found.push_back(&candidate.finding);
  }
  detail::sort<&gains_more>(found);
  std::vector<Finding> ranked(std::min(found.size(), max_findings));
  for (std::size_t i = 0; i < ranked.size(); ++i) ranked[i] = std::move(*found[i]);
  return ranked;
}

PERFSCOPE_END_COLD

#endif
