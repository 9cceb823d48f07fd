#ifndef PERFSCOPE_RECORDER_THREAD_TOTALS_HPP
#define PERFSCOPE_RECORDER_THREAD_TOTALS_HPP

#include <cstdint>
#include <perfscope/recorder/extras.hpp>
#include <perfscope/recorder/moments.hpp>
#include <perfscope/recorder/thread.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// How many threads ran a region, and the least and most time that any spent in it.
class ThreadTotals {
 public:
  /// One Thread can have several nodes in a region; they must come one after another.
  PERFSCOPE_COLD void add(const Thread& thread, const PastThreads* past, std::uint64_t calls,
                          Tick time) noexcept {
    if (last_ != &thread) close();
    last_ = &thread;
    const std::uint64_t ended = past != nullptr ? past->count.get() : 0;
    if (ended > 0) {
      if (ended > ended_) ended_ = ended;
      include(past->least.get());
      include(past->most.get());
      if (calls == past->calls.get()) return;
      time = Interval{past->time.get(), time}.length();
    }
    running_ = true;
    running_time_ += time;
  }

  /// Must follow the last `add`.
  PERFSCOPE_COLD void close() noexcept {
    if (running_) include(running_time_);
    count += ended_ + (running_ ? 1 : 0);
    ended_ = running_time_ = 0;
    running_ = false;
  }

  std::uint64_t count = 0;
  Tick least = ~Tick{0};
  Tick most = 0;

 private:
  void include(Tick time) noexcept {
    if (time < least) least = time;
    if (time > most) most = time;
  }

  const Thread* last_ = nullptr;
  std::uint64_t ended_ = 0;
  Tick running_time_ = 0;
  bool running_ = false;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
