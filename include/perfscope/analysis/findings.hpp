// Applies every rule to a profile, and ranks what they claim.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_HPP

#include <cstddef>
#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/analysis/findings/gpu_kernels.hpp>
#include <perfscope/analysis/findings/gpu_transfers.hpp>
#include <perfscope/analysis/findings/host.hpp>
#include <perfscope/analysis/findings/parallel.hpp>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/labels.hpp>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

struct Rule {
  const char* name;
  void (*examine)(RuleContext&, RegionFacts&);
  double least_share;         // Of the run, below which its stake is not worth the reader's time.
  bool stake_is_gain = true;  // If not, it only says how much time the finding is about.
};

// A new rule is a file in findings/, a line here, and a row in docs/findings.md.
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

/// The few claims that matter most, in order.
class Ranking {
 public:
  explicit Ranking(const Profile& profile) {
    constexpr double shortest_run = 50e6;
    constexpr double least_stake = 10e6;
    if (real(profile.elapsed) < shortest_run) return;
    RuleContext context(profile);
    for (const Rule& rule : rules) {
      Claim& claim = context.apply(rule.examine);
      claim.rule = rule.name;
      claim.stake_is_gain = rule.stake_is_gain;
      if (claim.stake >= greater(least_stake, rule.least_share * context.run)) insert(claim);
    }
  }

  [[nodiscard]] const Claim* begin() const noexcept { return claims_; }
  [[nodiscard]] const Claim* end() const noexcept { return claims_ + size_; }

 private:
  static constexpr std::size_t most = 5;

  void insert(const Claim& claim) noexcept {
    std::size_t place = size_;
    for (; place > 0 && claim.stake_is_gain; --place) {
      const Claim& above = claims_[place - 1];
      if (above.stake_is_gain && above.stake >= claim.stake) break;
      claims_[place] = above;
    }
    claims_[place] = claim;
    if (size_ < most) ++size_;
  }

  Claim claims_[most + 1];  // The last is for the one that drops out.
  std::size_t size_ = 0;
};

}  // namespace detail::finding

PERFSCOPE_DEFINE std::vector<Finding> findings(const Profile& profile) {
  using namespace detail::finding;
  const Ranking ranking(profile);
  std::vector<Finding> list(static_cast<std::size_t>(ranking.end() - ranking.begin()));
  Finding* finding = list.data();
  for (const Claim& claim : ranking) {
    Evidence evidence(claim.argument);
    finding->rule = claim.rule;
    if (claim.region != nullptr) finding->region = claim.region->id;
    finding->other_regions = claim.regions - 1;
    if (claim.stake_is_gain) finding->gain = as_duration(claim.stake);
    finding->evidence = evidence.text.take();
    finding->advice = claim.argument.advice;
    for (std::size_t i = 0; i < evidence.count; ++i)
      detail::metadatum(finding->figures, evidence.keys[i]).set(claim.argument.figures[i]);
    ++finding;
  }
  return list;
}

PERFSCOPE_END_COLD

#endif
