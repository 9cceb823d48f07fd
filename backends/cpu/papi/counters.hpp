// A thread's running counters, and a node's counts.

#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_COUNTERS_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_COUNTERS_HPP

#include <papi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <perfscope/backends/cpu/timebase.hpp>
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
    started = monotonic_nanoseconds();
    std::fill(std::begin(before_start), std::end(before_start), 0);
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

  /// PAPI scales a multiplexed count by whole percents of all that its set has counted, so the
  /// error of a difference grows with the set's age. This starts the sets anew, and readings carry
  /// on.
  PERFSCOPE_OUT_OF_LINE void renew() noexcept {
    Reading so_far{};
    if (!read(so_far) || start(*plan) != PAPI_OK) return;
    --run;
    std::copy(std::begin(so_far), std::end(so_far), before_start);
  }

  [[nodiscard]] bool needs_renewing() const noexcept {
    return plan->is_multiplexed && monotonic_nanoseconds() - started > 100'000'000;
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

  void measure_reading(const Timebase& timebase) noexcept {
    for (int attempt = 0; attempt < 4; ++attempt) {
      Reading unused;
      const Tick before = timebase.now();
      read(unused);
      const double ticks = to_double(timebase.now() - before);
      if (attempt == 0 || ticks < cost_of_reading) cost_of_reading = ticks;
    }
  }

  [[nodiscard]] bool is_running() const noexcept { return running_ > 0; }

  bool read(Reading& reading) const noexcept {
    long long* next_value = reading;
    for (std::size_t i = 0; i < running_; ++i) {
      if (PAPI_read(sets_[i], next_value) != PAPI_OK) return false;
      next_value += plan->groups[i].events.size();
    }
    for (std::size_t i = 0; running_ > 0 && i < plan->size; ++i) reading[i] += before_start[i];
    return true;
  }

  const Plan* plan = nullptr;  // Also after it failed to start, so that it is not tried again.
  std::uint64_t run = 0;       // Readings of different runs cannot be subtracted.
  Tick started = 0;            // In nanoseconds.
  Reading before_start{};
  double cost_of_reading = 0;  // In ticks.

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

inline double turn_length() noexcept {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return static_cast<double>(tick.tv_nsec);
}

inline double half_round(const Plan& plan) noexcept {
  return turn_length() * static_cast<double>(plan.size) / 2;
}

inline Tick cpu_time_of_others() noexcept {
  const Tick own = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
  return nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID) - own;
}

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
      variance[i].store(0);
    }
    turns.store(0);
    watched_time.store(0);
    others_time.store(0);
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

  /// Multiplexed events take turns on the counters, for a tick of the kernel's clock each. What a
  /// call missed is made up from the set's mean rate, so it is off by up to that rate for half a
  /// round of turns. Calls within one turn share their error.
  void add_error(const ThreadCounters& counters, const Reading& now, double nanoseconds) noexcept {
    const double weight = std::min(nanoseconds / turn_length(), 1.0);
    const double age = to_double(monotonic_nanoseconds() - counters.started);
    const double share = 0.01 + std::min(half_round(*plan) / age, 1.0);
    for (std::size_t i = 0; i < plan->size; ++i) {
      const double error = share * static_cast<double>(now[i] - counters.before_start[i]);
      variance[i].store(variance[i].owner_read() + weight * error * error);
    }
    turns.store(turns.owner_read() + weight);
  }

  const Plan* plan = nullptr;
  const ThreadCounters* thread = nullptr;
  SingleWriter<std::uint64_t> epoch;
  SingleWriter<std::uint64_t> calls;
  SingleWriter<long long> total[max_events];
  SingleWriter<long long> in_children[max_events];
  SingleWriter<double> variance[max_events], turns;
  // In its long calls, the nanoseconds that passed, and those that other threads computed.
  SingleWriter<Tick> watched_time, others_time;
  Tick others_at_begin = 0;
  bool is_in_team = false;

  std::uint64_t open_in_run = 0;  // 0 unless a call is open whose begin was read.
  Reading at_begin{};
  const NodeCounts* open_child = nullptr;
};

}  // namespace detail::papi
PERFSCOPE_END_PRIVATE

#endif
