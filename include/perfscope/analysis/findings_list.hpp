// Defines the function of <perfscope/findings.hpp>. The exporters need no such list.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_LIST_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_LIST_HPP

#include <cstddef>
#include <perfscope/analysis/findings.hpp>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/labels.hpp>
#include <vector>

PERFSCOPE_BEGIN_COLD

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
