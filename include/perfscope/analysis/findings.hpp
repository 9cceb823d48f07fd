// Applies every rule to a profile.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_HPP

#include <perfscope/analysis/findings/rules.hpp>
#include <vector>

PERFSCOPE_BEGIN_COLD

PERFSCOPE_DEFINE std::vector<Finding> findings(const Profile& profile) {
  using detail::finding::rules;
  if (profile.presenter != nullptr) return profile.presenter->find(profile);
  return rank_findings(profile, rules, rules + sizeof rules / sizeof *rules, nullptr);
}

PERFSCOPE_END_COLD

#endif
