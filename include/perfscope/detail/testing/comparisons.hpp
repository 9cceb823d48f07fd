// Compares the mean times of two callables. What they return is kept from the optimiser.

#ifndef PERFSCOPE_DETAIL_TESTING_COMPARISONS_HPP
#define PERFSCOPE_DETAIL_TESTING_COMPARISONS_HPP

#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/contest.hpp>
#include <perfscope/detail/testing/side.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <perfscope/detail/testing/wording.hpp>
#include <perfscope/detail/text/builder.hpp>

PERFSCOPE_BEGIN_NAMESPACE

template <class Candidate, class Baseline>
Check no_slower_than(Candidate&& candidate, Baseline&& baseline, Percent tolerance = Percent{5},
                     const Effort& effort = {}) {
  if (!detail::is_tolerance(tolerance)) return detail::refusal("the tolerance must be 0 or more");
  return detail::contest(detail::concatenate("the candidate to be at most ", tolerance.value,
                                             "% slower than the baseline"),
                         {{"the candidate", candidate}, {"the baseline", baseline}},
                         {1 + tolerance.value / 100}, effort);
}

template <class Candidate, class Baseline>
Check faster_than(Candidate&& candidate, Baseline&& baseline, double factor = 1,
                  const Effort& effort = {}) {
  if (!detail::is_positive(factor)) return detail::refusal("the factor must be above 0");
  return detail::contest(detail::concatenate("the candidate to be at least ", factor,
                                             " times as fast as the baseline"),
                         {{"the candidate", candidate}, {"the baseline", baseline}}, {1 / factor},
                         effort);
}

PERFSCOPE_END_NAMESPACE

#endif
