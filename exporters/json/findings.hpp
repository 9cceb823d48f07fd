// The profile's "findings".

#ifndef PERFSCOPE_EXPORTERS_JSON_FINDINGS_HPP
#define PERFSCOPE_EXPORTERS_JSON_FINDINGS_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/analysis/findings.hpp>

#include "writer.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_findings(const Profile& profile, JsonWriter& json) {
  json.new_line().key("findings").open('[');
  for (const finding::Claim& claim : finding::Ranking(profile)) {
    const finding::Evidence evidence(claim.argument);
    json.new_line().open('{').key("rule").string(claim.rule);
    json.key("region");
    claim.region != nullptr ? json.value(std::uint64_t{claim.region->id}) : json.null();
    json.key("other_regions").value(std::uint64_t{claim.regions - 1});
    json.key("gain_ns");
    claim.stake_is_gain ? json.value(finding::as_duration(claim.stake)) : json.null();
    json.key("evidence").string(evidence.text.view());
    json.key("advice").string(claim.argument.advice);
    json.key("figures").open('{');
    for (std::size_t i = 0; i < evidence.count; ++i)
      json.key(evidence.keys[i]).value(claim.argument.figures[i]);
    json.close('}');
    json.close('}');
  }
  json.close(']');
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
