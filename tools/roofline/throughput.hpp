// The best rate that some threads reach together, in any of a few short windows of time.

#ifndef PERFSCOPE_TOOLS_ROOFLINE_THROUGHPUT_HPP
#define PERFSCOPE_TOOLS_ROOFLINE_THROUGHPUT_HPP

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <thread>

namespace perfscope::tool {

/// Windows are short, so that some escape the interruptions of a busy machine. All threads share
/// them, so that threads which only take turns do not add up.
class Throughput {
 public:
  static constexpr std::size_t windows = 6;
  static constexpr double window_seconds = 0.004;

  /// The work done in each window. Times are in windows since the start.
  struct WorkByWindow {
    void add(double work, double begin, double end) {
      for (auto i = static_cast<std::size_t>(begin); i < windows; ++i) {
        const auto opens = static_cast<double>(i);
        if (opens >= end) break;
        in_window[i] += work * (std::min(end, opens + 1) - std::max(begin, opens)) / (end - begin);
      }
    }

    std::array<double, windows> in_window{};
  };

  explicit Throughput(std::size_t threads) : absent_(threads) {}

  /// Each thread calls this once. `step` does a little work and returns how much.
  template <class Step>
  void take_part(Step step) {
    wait_for_all();
    WorkByWindow own;
    for (double begin = now(); begin < windows;) {
      const double work = step();
      const double end = now();
      if (end > begin) own.add(work, begin, end);
      begin = end;
    }
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < windows; ++i) all_.in_window[i] += own.in_window[i];
  }

  [[nodiscard]] double best_per_second() const {
    return *std::max_element(all_.in_window.begin(), all_.in_window.end()) / window_seconds;
  }

 private:
  void wait_for_all() {
    if (--absent_ == 0) {
      start_ = std::chrono::steady_clock::now();
      started_ = true;
    }
    while (!started_) std::this_thread::yield();
  }

  [[nodiscard]] double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() /
           window_seconds;
  }

  std::atomic<std::size_t> absent_;
  std::atomic<bool> started_{false};
  std::chrono::steady_clock::time_point start_;
  std::mutex mutex_;
  WorkByWindow all_;
};

}  // namespace perfscope::tool

#endif
