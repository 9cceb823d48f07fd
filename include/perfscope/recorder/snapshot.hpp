// Merges the threads' nodes into a Profile while they go on recording.
#ifndef PERFSCOPE_RECORDER_SNAPSHOT_HPP
#define PERFSCOPE_RECORDER_SNAPSHOT_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/recorder/declared_work.hpp>
#include <perfscope/recorder/region_tree.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/recorder/series_reader.hpp>
#include <perfscope/support/array.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// The registry's mutex must be held while one exists.
class Snapshot {
 public:
  explicit Snapshot(const Registry& registry)
      : registry_(registry), tree_(largest_thread(registry)) {}

  PERFSCOPE_COLD void take(Profile& profile) {
    registry_.for_each_thread([this](const Thread& thread) { read(thread); });
    const Interval run{registry_.epoch_start.get(), registry_.timebase.now()};
    const TickRate in_nanoseconds = registry_.timebase.rate();

    profile.elapsed = in_nanoseconds(run.length());
    if (const std::optional<double> inside = tree_[0].host.wall()) {
      const double outside = to_double(run.length()) - *inside;
      profile.outside = in_nanoseconds(outside > 0 ? outside : 0.0);
    }

    Array<std::size_t> places;
    tree_.find_places(places);
    std::size_t count = 0;
    for (std::size_t i = 1; i < places.size(); ++i)
      count += places[i] != RegionTree::absent ? 1U : 0U;
    profile.regions = std::vector<Region>(count);
    for (std::size_t i = 1; i < places.size(); ++i) {
      if (places[i] == RegionTree::absent) continue;
      Region& region = profile.regions[places[i] - 1];
      region.id = places[i] - 1;
      if (tree_[i].parent != 0) region.parent = places[tree_[i].parent] - 1;
      fill(region, tree_[i], in_nanoseconds);
    }

    const std::uint64_t lost = lost_ + registry_.lost_calls.get();
    if (lost > 0)
      profile.notes.push_back(concatenate("Memory ran out, and ", lost, " calls were lost."));
    if (unread_ > 0) {
      profile.notes.push_back(concatenate(
          unread_, " regions lack the calls of a thread that was stopped in mid-update."));
    }
  }

 private:
  PERFSCOPE_COLD static std::size_t largest_thread(const Registry& registry) noexcept {
    std::size_t nodes = 0;
    registry.for_each_thread([&nodes](const Thread& thread) {
      if (thread.node_count.get() > nodes) nodes = thread.node_count.get();
    });
    return nodes;
  }

  /// Newest first, so children are read before their parents and never appear to outlast them.
  PERFSCOPE_COLD void read(const Thread& thread) {
    const bool awaits_reset = thread.epoch.get() != registry_.epoch.get();
    for (Node* node = thread.newest.get(); node != nullptr; node = node->older) {
      const Tick now = registry_.timebase.now();
      if (!copy_series(node->calls, copy_)) {
        ++unread_;
        continue;
      }
      std::uint64_t threads = 1;
      if (awaits_reset) {
        copy_.finished.clear();
        const Tick start = registry_.epoch_start.get();
        if (copy_.open_since && *copy_.open_since < start) copy_.open_since = start;
      } else {
        lost_ += copy_.lost;
        const bool in_use =
            copy_.open_since ||
            static_cast<std::uint32_t>(copy_.finished.moments.count) != node->past_calls.get();
        threads = node->past_threads.get() + (in_use ? 1U : 0U);
      }
      if (copy_.finished.moments.count > 0 || copy_.open_since) add(thread, *node, threads, now);
    }
  }

  PERFSCOPE_COLD void add(const Thread& thread, Node& node, std::uint64_t threads, Tick now) {
    const std::uint32_t index = tree_.region_of(node);
    RegionSums& region = tree_[index];
    RegionSums& parent = tree_[region.parent];
    const Tick total = region.host.add(copy_, now);
    count_threads(region, thread, threads);
    if (parent.is_group) {
      parent.host.add(copy_, now);
      count_threads(parent, thread, threads);
    }
    if (parent.is_group || node.parent == node.outer) parent.in_children += total;

    region.iteration = region.iteration || node.iteration.get();
    const DeclaredWork* const work = node.work.get();
    for (std::size_t i = 0; work != nullptr && i < 3; ++i) {
      if (const std::optional<double> amount = work->get(static_cast<Amount>(i))) {
        region.work[i] = region.work[i].value_or(0) + *amount;
      }
    }
  }

  /// One Thread can have several nodes in a region. Its threads count once.
  static void count_threads(RegionSums& region, const Thread& thread,
                            std::uint64_t threads) noexcept {
    if (region.last_thread != &thread) region.threads_in_last = 0;
    region.last_thread = &thread;
    if (threads <= region.threads_in_last) return;
    region.threads += threads - region.threads_in_last;
    region.threads_in_last = threads;
  }

  PERFSCOPE_COLD static void fill(Region& region, RegionSums& sums, TickRate in_nanoseconds) {
    region.name = sums.name;
    region.kind = sums.kind;
    region.iteration = sums.iteration;
    region.calls = sums.host.calls();
    region.open_calls = sums.host.open_calls();
    region.threads = sums.threads;
    sums.host.fill(region.host, in_nanoseconds);
    region.host.self = in_nanoseconds(Interval{sums.in_children, sums.host.total()}.length());

    const auto whole = [&sums](Amount amount) -> std::optional<std::uint64_t> {
      const std::optional<double> sum = sums.work[static_cast<std::size_t>(amount)];
      if (!sum || *sum >= 0x1p64) return std::nullopt;
      return static_cast<std::uint64_t>(__builtin_round(*sum));
    };
    region.flops = sums.work[static_cast<std::size_t>(Amount::flops)];
    region.bytes = whole(Amount::bytes);
    region.items = whole(Amount::items);
  }

  const Registry& registry_;
  RegionTree tree_;
  SeriesCopy copy_;
  std::uint64_t lost_ = 0;
  std::uint64_t unread_ = 0;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
