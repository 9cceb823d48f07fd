// How the threads of one call of a parallel construct spend it, and the sums over its calls.

#ifndef PERFSCOPE_PLUGINS_OMPT_TEAM_HPP
#define PERFSCOPE_PLUGINS_OMPT_TEAM_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/begin_end.hpp>
#include <perfscope/detail/record/registry.hpp>

namespace perfscope::ompt {

using namespace detail;

/// One thread's part in a call. It writes here, and the forking thread reads once the team has
/// joined.
struct Member {
  void join(Tick now) noexcept {
    busy_since.store(now);
    busy.store(0);
    joined.store(now);
  }

  /// Returns whether it was waiting before.
  bool set_waiting(bool waiting, Tick now) noexcept {
    const bool was_waiting = busy_since.owner_read() == 0;
    if (waiting && !was_waiting) busy.store(busy_until(now));
    if (waiting != was_waiting) busy_since.store(waiting ? 0 : now);
    return was_waiting;
  }

  [[nodiscard]] Tick busy_until(Tick now) const noexcept {
    const Tick since = busy_since.load();
    return busy.load() + (since != 0 ? Interval{since, now}.length() : 0);
  }

  SingleWriter<Tick> joined;
  SingleWriter<Tick> busy_since;  // 0 while it waits.
  SingleWriter<Tick> busy;        // Before `busy_since`.
  char rest_of_cache_line[Thread::cache_line - 3 * sizeof(Tick)];
};

/// A call in progress. Its forking thread reuses it for later ones.
struct Fork {
  Node* parent = nullptr;  // Of its threads' scopes.
  Member* members = nullptr;
  std::size_t capacity = 0;

  // The workers read the above, so what the forking thread writes keeps clear of it.
  char padding[Thread::cache_line];
  Node* node = nullptr;  // Null if the construct is not recorded.
  std::size_t size = 0;
  Member* outer_member = nullptr;
  Fork* outer = nullptr;
  Fork* inner = nullptr;
};

/// The sums of one construct's node. Only the forking thread writes them.
struct TeamSums : Attachment {
  /// A wait that has not ended ends `now`: a worker hears of that only at the next fork.
  void add(const Fork& fork, Tick now, Thread& thread) noexcept {
    const std::size_t size = fork.size;
    // Of a call that a reset cut in two, the threads' times are not known.
    if (size == 0 || fork.members[0].joined.load() < thread.registry->epoch_start.load() ||
        !make_ready(size, thread))
      return;
    SingleWriter<Tick>* const sums = by_number.owner_read();
    Tick all = 0;
    Tick most = 0;
    Tick present = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const Tick busy = fork.members[i].busy_until(now);
      sums[i].store(sums[i].owner_read() + busy);
      all += busy;
      most = std::max(most, busy);
      present += Interval{fork.members[i].joined.load(), now}.length();
    }
    waiting.store(waiting.owner_read() + Interval{all, present}.length());
    imbalance.store(imbalance.owner_read() + (most - all / size));
  }

  SingleWriter<bool> is_stale;  // Since a reset.
  SingleWriter<std::size_t> threads;
  SingleWriter<SingleWriter<Tick>*> by_number;  // Busy time.
  SingleWriter<Tick> waiting;
  SingleWriter<Tick> imbalance;

 private:
  bool make_ready(std::size_t size, Thread& thread) noexcept {
    if (is_stale.load()) {
      for (std::size_t i = 0; i < threads.owner_read(); ++i) by_number.owner_read()[i].store(0);
      threads.store(0);
      waiting.store(0);
      imbalance.store(0);
      is_stale.store(false);
    }
    if (size > capacity_) {
      auto* const larger = create_array<SingleWriter<Tick>>(thread.arena, 2 * size);
      if (larger == nullptr) return false;
      for (std::size_t i = 0; i < threads.owner_read(); ++i)
        larger[i].store(by_number.owner_read()[i].owner_read());
      by_number.store(larger);
      capacity_ = 2 * size;
    }
    if (size > threads.owner_read()) threads.store(size);
    return true;
  }

  std::size_t capacity_ = 0;
};

class Teams final : public Extension {
 public:
  static constexpr std::string_view id = "OMPT";

  Teams() noexcept : Extension(id) {}

  void forget_attachment(Attachment& attachment) noexcept override {
    static_cast<TeamSums&>(attachment).is_stale.store(true);
  }

  void add_to_region(Region& region, const Array<Attachment*>& attachments) override {
    const TickRate in_nanoseconds = process_registry()->snapshot_rate;
    std::vector<Tick> by_number;
    Team team;
    for (const Attachment* each : attachments) {
      const auto& sums = *static_cast<const TeamSums*>(each);
      if (sums.is_stale.load()) continue;
      const std::size_t threads = sums.threads.load();
      if (threads > by_number.size()) by_number.resize(threads);
      for (std::size_t i = 0; i < threads; ++i) by_number[i] += sums.by_number.load()[i].load();
      team.waiting += in_nanoseconds(sums.waiting.load());
      team.imbalance += in_nanoseconds(sums.imbalance.load());
    }
    if (by_number.empty()) return;
    team.threads = by_number.size();
    for (const Tick busy : by_number) team.busy += in_nanoseconds(busy);
    team.least_busy = in_nanoseconds(*std::min_element(by_number.begin(), by_number.end()));
    team.most_busy = in_nanoseconds(*std::max_element(by_number.begin(), by_number.end()));
    region.team = team;
  }

  void add_to_process(Profile& profile) override {
    naming.take_out_of(profile, process_registry()->snapshot_rate);
  }

  void forget() noexcept override { naming.forget(); }

  ToolOverhead naming;  // Spent looking up the names of constructs.
};

}  // namespace perfscope::ompt

#endif
