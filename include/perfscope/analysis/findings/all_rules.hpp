// Adds the rules on what only plugins record. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_ALL_RULES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_ALL_RULES_HPP

#include <iterator>
#include <perfscope/analysis/findings/functions.hpp>
#include <perfscope/analysis/findings/rules.hpp>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::finding {

inline constexpr Rule rules_on_extras[] = {
    {"slow_cores", &slow_cores, 0.05},
    {"allocator_time", &allocator_time, 0.1, Claim::at_stake},
    {"memory_copies", &memory_copies, 0.1, Claim::at_stake},
    {"spinning", &spinning, 0.1, Claim::at_stake},
    {"scalar_maths", &scalar_maths, 0.1, Claim::at_stake},
};

inline std::vector<Finding> find_with_all_rules(const Profile& profile) {
  std::vector<Rule> all(std::begin(rules_on_extras), std::end(rules_on_extras));
  for (Rule rule : rules) {
    if (rule.examine == &unannotated_time) rule.examine = &unannotated_functions;
    all.push_back(rule);
  }
  const Stacks stacks(profile);
  return rank_findings(profile, all.data(), all.data() + all.size(), &stacks);
}

}  // namespace detail::finding
PERFSCOPE_END_PRIVATE

#endif
