// A thread's running counters, and a node's counts.

#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_COUNTERS_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_COUNTERS_HPP

#include <papi.h>

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/record/extension.hpp>

#include "plan.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::papi {

using Reading = long long[max_events];

/// The running event sets of one Thread. They start once, and scopes subtract readings.
class ThreadCounters : public Attachment {
 public:
  /// Returns a PAPI code.
  PERFSCOPE_OUT_OF_LINE int start(const Plan& wanted) noexcept {
    stop();
    plan = &wanted;
    ++run;
    for (const Group& group : wanted.groups) {
      // A set keeps the state that PAPI made for its side thread, so it is reused, not destroyed.
      if (made_ == running_ && (sets_[made_] = make_set()) != PAPI_NULL) ++made_;
      if (made_ == running_) return fail(PAPI_ENOMEM);
      const int set = sets_[running_++];
      int code = group.add_to(set);
      if (code == PAPI_OK) code = PAPI_start(set);
      if (code != PAPI_OK) return fail(code);
    }
    return PAPI_OK;
  }

  /// Closes the descriptors.
  PERFSCOPE_OUT_OF_LINE void stop() noexcept {
    for (; running_ > 0; --running_) {
      PAPI_stop(sets_[running_ - 1], nullptr);
      PAPI_cleanup_eventset(sets_[running_ - 1]);
    }
    plan = nullptr;
  }

  /// Forgets the sets with no call. In a forked child, stopping them would freeze the parent's.
  void abandon() noexcept {
    made_ = running_ = 0;
    plan = nullptr;
  }

  [[nodiscard]] bool is_running() const noexcept { return running_ > 0; }

  bool read(Reading& reading) const noexcept {
    long long* next_value = reading;
    for (std::size_t i = 0; i < running_; ++i) {
      if (PAPI_read(sets_[i], next_value) != PAPI_OK) return false;
      next_value += plan->groups[i].events.size();
    }
    return true;
  }

  const Plan* plan = nullptr;  // Also after it failed to start, so that it is not tried again.
  std::uint64_t run = 0;       // Readings of different runs cannot be subtracted.

 private:
  int fail(int code) noexcept {
    const Plan* const tried = plan;
    stop();
    plan = tried;
    return code;
  }

  int sets_[max_events]{};
  std::size_t made_ = 0;
  std::size_t running_ = 0;
};

/// One node's counts under one plan. Only the node's thread writes them. They are signed, since a
/// multiplexed count is an estimate and can go down.
struct NodeCounts : Attachment {
  /// Carries out a reset, if there was one since the last call.
  void catch_up(std::uint64_t current_epoch) noexcept {
    if (epoch.load() == current_epoch) return;
    calls.store(0);
    for (std::size_t i = 0; i < max_events; ++i) {
      total[i].store(0);
      in_children[i].store(0);
    }
    open_in_run = 0;
    epoch.store(current_epoch);
  }

  void begin(const ThreadCounters& counters, const Reading& now) noexcept {
    open_in_run = counters.run;
    for (std::size_t i = 0; i < plan->size; ++i) at_begin[i] = now[i];
  }

  /// Adds to `sums` what was counted between two readings, once for each call that they stand for.
  void add(SingleWriter<long long> (&sums)[max_events], std::uint32_t times, const Reading& from,
           const Reading& to) const noexcept {
    for (std::size_t i = 0; i < plan->size; ++i)
      sums[i].store(sums[i].owner_read() + times * (to[i] - from[i]));
  }

  const Plan* plan = nullptr;
  const ThreadCounters* thread = nullptr;
  SingleWriter<std::uint64_t> epoch;
  SingleWriter<std::uint64_t> calls;
  SingleWriter<long long> total[max_events];
  SingleWriter<long long> in_children[max_events];

  std::uint64_t open_in_run = 0;  // 0 unless a call is open whose begin was read.
  Reading at_begin{};
  const NodeCounts* open_child = nullptr;
};

}  // namespace detail::papi
PERFSCOPE_END_PRIVATE

#endif
