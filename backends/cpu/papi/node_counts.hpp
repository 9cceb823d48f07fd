#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_NODE_COUNTS_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_NODE_COUNTS_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/recorder/extension.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>

#include "thread_counters.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace papi {

/// One node's counts under one plan. Only the node's thread writes them. They are signed, since a
/// multiplexed count is an estimate and can go down.
struct NodeCounts : Attachment {
  /// Carries out a reset, if there was one since the last call.
  void catch_up(std::uint64_t current_epoch) noexcept {
    if (epoch.get() == current_epoch) return;
    calls.set(0);
    for (std::size_t i = 0; i < most_events; ++i) {
      total[i].set(0);
      in_children[i].set(0);
    }
    open_in_run = 0;
    epoch.set(current_epoch);
  }

  void begin(const ThreadCounters& counters, const Reading& now) noexcept {
    open_in_run = counters.run;
    for (std::size_t i = 0; i < plan->size; ++i) at_begin[i] = now[i];
  }

  /// Adds to `sums` what was counted between two readings, once for each call that they stand for.
  void add(Shared<long long> (&sums)[most_events], std::uint32_t times, const Reading& from,
           const Reading& to) const noexcept {
    for (std::size_t i = 0; i < plan->size; ++i)
      sums[i].set(sums[i].own() + times * (to[i] - from[i]));
  }

  const Plan* plan = nullptr;
  const ThreadCounters* thread = nullptr;
  Shared<std::uint64_t> epoch;
  Shared<std::uint64_t> calls;
  Shared<long long> total[most_events];
  Shared<long long> in_children[most_events];

  std::uint64_t open_in_run = 0;  // 0 unless a call is open whose begin was read.
  Reading at_begin{};
  const NodeCounts* open_child = nullptr;
};

}  // namespace papi

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
