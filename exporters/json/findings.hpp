// The profile's "findings".

#ifndef PERFSCOPE_EXPORTERS_JSON_FINDINGS_HPP
#define PERFSCOPE_EXPORTERS_JSON_FINDINGS_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/profile/finding.hpp>

#include "writer.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_findings(const Profile& profile, JsonWriter& json) {
  json.new_line().key("findings").open('[');
  for (const Finding& finding : findings(profile)) {
    json.new_line().open('{').key("rule").string(finding.rule);
    json.key("region");
    finding.region ? json.value(std::uint64_t{*finding.region}) : json.null();
    json.key("other_regions").value(std::uint64_t{finding.other_regions});
    json.key("gain_ns");
    finding.gain ? json.value(*finding.gain) : json.null();
    json.key("evidence").string(finding.evidence);
    json.key("advice").string(finding.advice);
    json.key("figures").open('{');
    for (const Metadatum& figure : finding.figures)
      json.key(figure.key).value(*figure.value.get_if<double>());
    json.close('}');
    json.close('}');
  }
  json.close(']');
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
