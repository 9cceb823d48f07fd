// Compares tools that cannot share a process. Each side is a child, and they take turns.

#ifndef PERFSCOPE_BENCHMARKS_SIDES_HPP
#define PERFSCOPE_BENCHMARKS_SIDES_HPP

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <memory>
#include <vector>

#include "compare.hpp"

/// Prepares in the child, and gives what times one block there.
using Workload = std::function<std::function<double()>()>;

class Side {
 public:
  explicit Side(const Workload& workload) {
    if (pipe(requests_) != 0 || pipe(answers_) != 0 || (child_ = fork()) < 0) std::abort();
    if (child_ > 0) return;
    const std::function<double()> block = workload();
    for (char request = 0; read(requests_[0], &request, 1) == 1;) {
      const double time = block();
      if (write(answers_[1], &time, sizeof time) < 0) break;
    }
    _exit(0);
  }
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;

  ~Side() {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
    for (const int end : {requests_[0], requests_[1], answers_[0], answers_[1]}) close(end);
  }

  [[nodiscard]] double time_a_block() const {
    double time = 0;
    if (write(requests_[1], "", 1) != 1 || read(answers_[0], &time, sizeof time) <= 0) std::abort();
    return time;
  }

 private:
  int requests_[2]{};
  int answers_[2]{};
  pid_t child_ = 0;
};

/// What `ours` and `peer`, which may be empty, add to `bare`.
inline void compare_added_time(benchmark::State& state, const Workload& bare, const Workload& ours,
                               const Workload& peer) {
  const Side bare_side(bare);
  const Side our_side(ours);
  const auto peer_side = peer ? std::make_unique<Side>(peer) : nullptr;
  std::vector<double> our_times;
  std::vector<double> peer_times;
  for ([[maybe_unused]] auto iteration : state) {
    const double base = bare_side.time_a_block();
    our_times.push_back(our_side.time_a_block() - base);
    if (peer) peer_times.push_back(peer_side->time_a_block() - base);
  }
  state.counters["ns"] = median(our_times);
  if (!peer) return;
  state.counters["peer_ns"] = median(peer_times);
  state.counters["peer_over_ours"] = median(peer_times) / median(our_times);
}

#endif
