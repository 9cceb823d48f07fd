// The program was compiled without optimisation.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_UNOPTIMISED_BUILD_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_UNOPTIMISED_BUILD_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void unoptimised_build(Inquiry& inquiry, Subject& subject) {
  if (subject.region != nullptr || inquiry.profile.unoptimised_files == 0) return;
  inquiry.claim(subject, (inquiry.run - inquiry.device_busy) / 2,
                {"The compiler did not optimise {files} of the files that include perfscope.",
                 "Build with -O2, or CMAKE_BUILD_TYPE=Release, before trusting any other figure.",
                 {real(inquiry.profile.unoptimised_files)}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
