// Asks the operating system what long calls cost.
//
// It asks from a node's first call until one is short, and again once one is seen to be long. So a
// short region pays for at most one system call, and first calls in a row share that.

#ifndef PERFSCOPE_DETAIL_RECORD_RUSAGE_HPP
#define PERFSCOPE_DETAIL_RECORD_RUSAGE_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/registry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Keeps the counts at the begin of each long call that is open on a thread.
class RusageProbe {
 public:
  void begin(const Thread& thread, const Node& node) noexcept {
    if (size_ == deepest) return;
    const Tick now = thread.registry->timebase.now();
    const bool fresh = has_reading_ && now - latest_.time < thread.long_call / 20;
    if (!fresh && !read(now)) return;
    open_[size_] = latest_;
    open_[size_++].node = &node;
  }

  void end(Thread& thread, Node& node, Interval call) noexcept {
    const bool is_long = call.length() >= thread.long_call;
    if (!is_long) node.mode.store(TimingMode::plain);
    if (size_ == 0 || open_[size_ - 1].node != &node) return;
    const Counts& begin = open_[--size_];
    NodeAnnex* const annex = is_long && read(call.end) ? annex_of(node, thread) : nullptr;
    if (annex == nullptr) return;

    if (annex->system.owner_read() == nullptr)
      annex->system.store(create<RusageSums>(thread.arena));
    RusageSums* const sums = annex->system.owner_read();
    if (sums == nullptr) return;
    sums->calls.add(1);
    sums->time.add(Interval{begin.time > call.begin ? begin.time : call.begin, call.end}.length());
    for (std::size_t i = 0; i < SystemCounts::size; ++i) {
      if (latest_.counts.values[i] > begin.counts.values[i])
        sums->counts[i].add(latest_.counts.values[i] - begin.counts.values[i]);
    }
  }

  /// For a call that will not end in its turn.
  void forget(const Node& node) noexcept {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      if (open_[i].node != &node) open_[kept++] = open_[i];
    }
    size_ = kept;
  }

  /// For a new thread, and after a reset or a fork: open calls count from now.
  void start_afresh(Tick now) noexcept {
    has_reading_ = false;
    if (size_ == 0 || !read(now)) return;
    for (std::size_t i = 0; i < size_; ++i) open_[i] = {open_[i].node, now, latest_.counts};
  }

 private:
  static constexpr std::size_t deepest = 16;

  struct Counts {
    const Node* node;
    Tick time;
    SystemCounts counts;
  };

  bool read(Tick now) noexcept {
    latest_.time = now;
    return has_reading_ = latest_.counts.read(has_reading_);
  }

  Counts latest_{};
  bool has_reading_ = false;
  std::size_t size_ = 0;
  Counts open_[deepest]{};
};

inline void add_rusage(Region& region, const RusageSums& sums, TickRate in_nanoseconds) noexcept {
  if (sums.calls.load() == 0) return;
  SystemUse& use = region.system ? *region.system : region.system.emplace();
  use.calls += sums.calls.load();
  use.time += in_nanoseconds(sums.time.load());
  SystemCounts counts{};
  for (std::size_t i = 0; i < SystemCounts::size; ++i) counts.values[i] = sums.counts[i].load();
  counts.add_to(use);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
