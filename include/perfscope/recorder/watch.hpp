// Asks the operating system what long calls cost.
//
// A node is watched from its first call until one is short, and again once one is seen to be long.
// So a short region pays for at most one system call, and first calls in a row share that.

#ifndef PERFSCOPE_RECORDER_WATCH_HPP
#define PERFSCOPE_RECORDER_WATCH_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/backends/cpu/system_use.hpp>
#include <perfscope/recorder/extras.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A thread's watched calls that are open.
class Watch {
 public:
  PERFSCOPE_COLD void begin(const Thread& thread, const Node& node) noexcept {
    if (size_ == deepest) return;
    const Tick now = thread.registry->timebase.now();
    const bool fresh = has_reading_ && now - latest_.time < thread.long_call / 20;
    if (!fresh && !read(now)) return;
    open_[size_] = latest_;
    open_[size_++].node = &node;
  }

  PERFSCOPE_COLD void end(Thread& thread, Node& node, Interval call) noexcept {
    const bool is_long = call.length() >= thread.long_call;
    if (!is_long) node.handling.set(Handling::plain);
    if (size_ == 0 || open_[size_ - 1].node != &node) return;
    const Reading& begin = open_[--size_];
    Extras* const extras = is_long && read(call.end) ? extras_of(node, thread) : nullptr;
    if (extras == nullptr) return;

    if (extras->system.own() == nullptr) extras->system.set(create<SystemSums>(thread.arena));
    SystemSums* const sums = extras->system.own();
    if (sums == nullptr) return;
    sums->calls.add(1);
    sums->time.add(Interval{begin.time > call.begin ? begin.time : call.begin, call.end}.length());
    for (std::size_t i = 0; i < SystemCounts::size; ++i) {
      if (latest_.counts.values[i] > begin.counts.values[i])
        sums->counts[i].add(latest_.counts.values[i] - begin.counts.values[i]);
    }
  }

  /// For a new thread, and after a reset or a fork: open calls count from now.
  PERFSCOPE_COLD void start_afresh(Tick now) noexcept {
    has_reading_ = false;
    if (size_ == 0 || !read(now)) return;
    for (std::size_t i = 0; i < size_; ++i) open_[i] = {open_[i].node, now, latest_.counts};
  }

 private:
  static constexpr std::size_t deepest = 16;

  struct Reading {
    const Node* node;
    Tick time;
    SystemCounts counts;
  };

  bool read(Tick now) noexcept {
    latest_.time = now;
    return has_reading_ = latest_.counts.read();
  }

  Reading latest_{};
  bool has_reading_ = false;
  std::size_t size_ = 0;
  Reading open_[deepest]{};
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
