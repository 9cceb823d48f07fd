// The findings, which end the report.

#ifndef PERFSCOPE_EXPORTERS_TEXT_FINDINGS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_FINDINGS_HPP

#include <cstdint>
#include <perfscope/analysis/findings.hpp>
#include <perfscope/detail/text/builder.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_findings(Page& page) {
  std::uint64_t number = 0;
  for (const finding::Claim& claim : finding::Ranking(page.profile)) {
    if (number == 0) page.out << "\nfindings (gains are estimates)\n";
    Text line;
    line << ++number << ". ";
    for (const char* letter = claim.rule; *letter != '\0'; ++letter)
      line << (*letter == '_' ? ' ' : *letter);
    if (claim.region != nullptr) line << " in " << page.label(*claim.region);
    if (claim.regions > 1) line << " and " << claim.regions - 1 << " more";
    if (claim.stake_is_gain) {
      write_duration(line << ": could gain ", finding::as_duration(claim.stake));
      write_percent(line << " (", claim.stake / finding::real(page.profile.elapsed));
      line << ')';
    }
    page.write_wrapped(0, line.view());
    page.write_wrapped(3, finding::Evidence(claim.argument).text.view());
    line.clear();
    page.write_wrapped(3, (line << "Try: " << claim.argument.advice).view());
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
