// The findings, which end the report.

#ifndef PERFSCOPE_EXPORTERS_TEXT_FINDINGS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_FINDINGS_HPP

#include <cstdint>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/region_time.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_findings(Page& page) {
  std::uint64_t number = 0;
  for (const Finding& finding : findings(page.profile)) {
    if (number == 0) page.out << "\nfindings (gains are estimates)\n";
    Text line;
    line << ++number << ". ";
    for (const char* letter = finding.rule.c_str(); *letter != '\0'; ++letter)
      line << (*letter == '_' ? ' ' : *letter);
    if (finding.region) line << " in " << page.label(page.profile.regions[*finding.region]);
    if (finding.other_regions > 0) line << " and " << finding.other_regions << " more";
    if (finding.gain) {
      write_duration(line << ": could gain ", *finding.gain);
      write_percent(line << " (", nanoseconds(*finding.gain) / nanoseconds(page.profile.elapsed));
      line << ')';
    }
    page.write_wrapped(0, line.view());
    page.write_wrapped(3, finding.evidence);
    line.clear();
    page.write_wrapped(3, (line << "Try: " << finding.advice).view());
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
