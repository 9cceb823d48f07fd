#ifndef PERFSCOPE_DETAIL_TESTING_GROWTH_HPP
#define PERFSCOPE_DETAIL_TESTING_GROWTH_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/contest.hpp>
#include <perfscope/detail/testing/side.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <perfscope/detail/testing/wording.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// Checks that from each of `sizes` to the largest, the time of `work(size)` grows by no more than
/// `order` does, plus `tolerance`. That is wide by default, since larger data falls out of caches.
template <class Work>
Check grows_no_faster_than(Work&& work, std::vector<std::size_t> sizes, Order order,
                           Percent tolerance = Percent{100}, const Effort& effort = {}) {
  if (!detail::is_tolerance(tolerance)) return detail::refusal("the tolerance must be 0 or more");
  const double slack = 1 + tolerance.value / 100;
  std::sort(sizes.rbegin(), sizes.rend());
  // Over a narrower range, the tolerance would hide a whole extra power of n.
  if (sizes.empty() ||
      static_cast<double>(sizes.front()) <= slack * static_cast<double>(sizes.back()))
    return detail::refusal(
        detail::concatenate("the largest size must be over ", slack, " times the smallest"));

  const auto cost = [order](std::size_t size) {
    const auto n = static_cast<double>(size);
    return std::pow(n, order.power) * std::pow(std::log2(n), order.log_power);
  };
  std::vector<detail::Side> sides;
  std::vector<double> bounds;
  for (const std::size_t size : sizes) {
    if (!detail::is_positive(cost(size)))
      return detail::refusal(
          detail::concatenate(detail::worded(order), " allows no time for size ", size));
    if (!sides.empty()) bounds.push_back(slack * cost(sizes.front()) / cost(size));
    sides.emplace_back(detail::concatenate("size ", size), work, size);
  }
  return detail::contest(detail::concatenate("time to grow no faster than ", detail::worded(order),
                                             ", within ", tolerance.value, '%'),
                         sides, bounds, effort);
}

PERFSCOPE_END_NAMESPACE

#endif
