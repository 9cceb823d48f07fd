#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_THREAD_COUNTERS_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_THREAD_COUNTERS_HPP

#include <papi.h>

#include <cstddef>
#include <cstdint>
#include <perfscope/recorder/extension.hpp>
#include <perfscope/support/macros.hpp>

#include "library.hpp"
#include "plan.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace papi {

using Reading = long long[most_events];

/// The running event sets of one Thread. They start once, and scopes subtract readings.
class ThreadCounters : public Attachment {
 public:
  /// Returns a PAPI code.
  PERFSCOPE_COLD int start(const Plan& wanted) noexcept {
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
  PERFSCOPE_COLD void stop() noexcept {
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

  int sets_[most_events]{};
  std::size_t made_ = 0;
  std::size_t running_ = 0;
};

}  // namespace papi

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
