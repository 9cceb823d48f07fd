// The comparisons under -DPERFSCOPE_DISABLE, where they fail as they do with recording off.

#ifndef PERFSCOPE_DETAIL_TESTING_DISABLED_HPP
#define PERFSCOPE_DETAIL_TESTING_DISABLED_HPP

#include <cstddef>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/metrics.hpp>
#include <string>
#include <vector>

namespace perfscope {
inline namespace disabled {

template <class Candidate, class Baseline>
Check no_slower_than(Candidate&&, Baseline&&, Percent = Percent{5}, const Effort& = {}) {
  return detail::refusal(detail::recording_is_off);
}

template <class Candidate, class Baseline>
Check faster_than(Candidate&&, Baseline&&, double = 1, const Effort& = {}) {
  return detail::refusal(detail::recording_is_off);
}

template <class Work>
Check grows_no_faster_than(Work&&, const std::vector<std::size_t>&, Order, Percent = Percent{100},
                           const Effort& = {}) {
  return detail::refusal(detail::recording_is_off);
}

}  // namespace disabled
}  // namespace perfscope

#endif
