// Adds the rules on what only plugins record. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_ALL_RULES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_ALL_RULES_HPP

#include <iterator>
#include <perfscope/analysis/findings/functions.hpp>
#include <perfscope/analysis/findings/resources.hpp>
#include <perfscope/analysis/findings/rules.hpp>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::finding {

inline constexpr Rule rules_on_extras[] = {
    {"slow_cores", &slow_cores, 0.05},
    {"gpu_idle", &gpu_idle, 0.2},
    {"serial_code", &serial_code, 0.1},
    {"small_reads_and_writes", &small_reads_and_writes, 0.1},
    {"hot_allocations", &hot_allocations, 0.02, Claim::at_stake},
    {"allocator_time", &allocator_time, 0.1, Claim::at_stake},
    {"memory_copies", &memory_copies, 0.1, Claim::at_stake},
    {"spinning", &spinning, 0.1, Claim::at_stake},
    {"scalar_maths", &scalar_maths, 0.1, Claim::at_stake},
};

/// Launches are slow when the GPU's queue is full. Fewer would then gain nothing.
template <RuleContext::Examine Examine>
void unless_gpu_is_busy(RuleContext& context, RegionFacts& facts) {
  const bool could_be_named = facts.gpu != nullptr && facts.calls >= 100;
  const auto use = could_be_named ? analysis::busy_and_idle(context.profile) : std::nullopt;
  if (!use || use->busy + use->queued < 0.8 * context.run) Examine(context, facts);
}

/// NCCL's kernels wait for other GPUs, and leave most of the device free on purpose.
template <RuleContext::Examine Examine>
void unless_collective(RuleContext& context, RegionFacts& facts) {
  if (facts.region == nullptr || !matches_one({"nccl*Kernel*", "rccl*Kernel*"}, facts.region->name))
    Examine(context, facts);
}

/// Rules of the default header, and the versions of them that know more.
inline constexpr std::pair<RuleContext::Examine, RuleContext::Examine> refinements[] = {
    {&unannotated_time, &unannotated_functions},
    {&launches_dominate, &unless_gpu_is_busy<&launches_dominate>},
    {&small_copies, &unless_gpu_is_busy<&small_copies>},
    {&small_grid, &unless_collective<&small_grid>},
    {&low_occupancy, &unless_collective<&low_occupancy>},
    {&empty_last_wave, &unless_collective<&empty_last_wave>},
    {&rare_slow_calls, &unless_collective<&rare_slow_calls>}};

inline std::vector<Finding> find_with_all_rules(const Profile& profile) {
  std::vector<Rule> all(std::begin(rules_on_extras), std::end(rules_on_extras));
  for (Rule rule : rules) {
    for (const auto& [plain, refined] : refinements) {
      if (rule.examine == plain) rule.examine = refined;
    }
    all.push_back(rule);
  }
  const Stacks stacks(profile);
  std::vector<Finding> found = rank_findings(profile, all.data(), all.data() + all.size(), &stacks);
  const auto named = [&found](const char* rule) {
    return std::find_if(found.begin(), found.end(),
                        [rule](const Finding& each) { return each.rule == rule; });
  };
  if (const auto mpi = named("mpi_time"); mpi != found.end() && mpi->region) {
    add_depth(profile, profile.regions[*mpi->region], *mpi);
    // That may have taken its gain away.
    std::stable_partition(mpi, found.end(),
                          [](const Finding& each) { return each.gain.has_value(); });
  }
  // The first of each pair says the same, and more exactly.
  for (const auto& [better, worse] :
       {std::pair("small_reads_and_writes", "system_calls"), {"slow_cores", "thread_imbalance"}}) {
    if (named(better) != found.end() && named(worse) != found.end() &&
        named(better)->region == named(worse)->region)
      found.erase(named(worse));
  }
  return found;
}

}  // namespace detail::finding
PERFSCOPE_END_PRIVATE

#endif
