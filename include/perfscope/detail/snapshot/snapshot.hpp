// Merges the threads' nodes into a Profile while they go on recording.

#ifndef PERFSCOPE_DETAIL_SNAPSHOT_SNAPSHOT_HPP
#define PERFSCOPE_DETAIL_SNAPSHOT_SNAPSHOT_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/record/log_reader.hpp>
#include <perfscope/detail/record/overlap.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/record/rusage.hpp>
#include <perfscope/detail/record/trend.hpp>
#include <perfscope/detail/snapshot/imbalance.hpp>
#include <perfscope/detail/snapshot/region_tree.hpp>
#include <perfscope/detail/snapshot/timeline_builder.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void fill_work(Region& region, const Array<const NodeAnnex*>& annexes) noexcept {
  const auto sum = [&annexes](Amount amount) {
    std::optional<double> all;
    for (const NodeAnnex* each : annexes) {
      if (const std::optional<double> own = each->work.get(amount)) all = all.value_or(0) + *own;
    }
    return all;
  };
  const auto whole = [](std::optional<double> real) -> std::optional<std::uint64_t> {
    if (!real || *real >= 0x1p64) return std::nullopt;
    return static_cast<std::uint64_t>(__builtin_round(*real));
  };
  region.flops = sum(Amount::flops);
  region.bytes = whole(sum(Amount::bytes));
  region.items = whole(sum(Amount::items));
}

/// The registry's mutex must be held while one exists.
class Snapshot final : RegionSink {
 public:
  /// `top` is a measurement's node, or null for the process.
  Snapshot(Registry& registry, const Node* top)
      : registry_(registry), top_(top), tree_(top, top != nullptr ? 0 : largest_thread(registry)) {}

  void take(Profile& profile) {
    for (Extension& each : registry_.all_extensions()) each.before_snapshot();
    for (const Thread& thread : registry_.threads()) read(thread);
    for (Extension& each : registry_.all_extensions()) each.add_regions(*this);
    if (top_ == nullptr)
      elapsed_ = Interval{registry_.epoch_start.load(), registry_.timebase.now()}.length();
    const TickRate in_nanoseconds = registry_.snapshot_rate = registry_.timebase.rate();
    profile.elapsed = in_nanoseconds(elapsed_);
    tree_.end_lookups();
    tree_.close(busy_times_);
    const Tick grown = tree_.fit_estimates(elapsed_);
    if (const std::optional<double> wall = tree_[0].wall.of(tree_[0].host.total())) {
      // Sampled calls are placed only roughly in time, but those of one thread cannot overlap.
      const double inside = *wall > to_double(busiest_) ? *wall : to_double(busiest_);
      const double outside = to_double(elapsed_) - inside - to_double(grown);
      profile.outside = in_nanoseconds(outside > 0 ? outside : 0.0);
    }

    tree_.sum_overheads();
    find_doubts(tree_, busy_times_);
    BusyTimes(std::move(busy_times_)).clear();  // A large profile needs the room.
    Array<std::uint32_t> places;
    profile.regions.reserve(tree_.find_places(places));
    tree_.drain(places, [&](const RegionSums& sums) {
      add_region(profile.regions, places[sums.parent], sums, in_nanoseconds);
    });
    if (is_tracing_) timeline_.fill(profile, registry_, places, in_nanoseconds);
    if (costs_.clock_read > 0) {
      profile.scope_cost = in_nanoseconds(2 * costs_.clock_read);
      profile.overhead = in_nanoseconds(std::min(most_overhead_, to_double(elapsed_)));
    }
    if (costs_.untimed_call > 0)
      profile.untimed_call_cost = costs_.untimed_call * in_nanoseconds.nanoseconds_per_tick;
    fill_unattributed(profile);
    profile.unoptimised_files = registry_.unoptimised_files.load();
    add_notes(profile.notes);
    for (Extension& each : registry_.all_extensions()) {
      each.add_notes(profile);
      if (top_ == nullptr) each.add_to_process(profile);
    }
  }

 private:
  Id region_of(Node* scope) override {
    return scope != nullptr ? tree_.region_of(*scope) : tree_.top_level();
  }

  Id child(Id parent, std::string_view name, RegionType type) override {
    return tree_.child(parent, name, type);
  }

  void add_calls(Id region, const Thread& thread, const CallLog& calls) override {
    if (region == RegionTree::elsewhere) return;
    if (!copy_.read(calls)) ++interrupted_;
    lost_ += copy_.lost;
    if (copy_.calls() == 0) return;
    const Tick now = registry_.timebase.now();
    tree_[region].threads.add(thread, nullptr, copy_.calls(),
                              tree_[region].add(copy_, now, busy_times_));
    if (tree_[region].parent == 0) tree_[0].add(copy_, now, busy_times_);
    if (is_tracing_) timeline_.add(thread.number, region, copy_, now);
  }

  void attach(Id region, Attachment& data) override {
    if (region != RegionTree::elsewhere) tree_[region].attachments.push_back(&data);
  }

  static std::size_t largest_thread(const Registry& registry) noexcept {
    std::size_t most = 0;
    for (const Thread& each : registry.threads()) most = std::max(most, each.node_count.load());
    return most;
  }

  /// Newest first, so children are read before their parents and never appear to outlast them.
  void read(const Thread& thread) {
    const bool awaits_reset = thread.epoch.load() != registry_.epoch.load();
    busy_ = 0;
    overhead_ = 0;
    for (Node* node = thread.newest.load(); node != nullptr; node = node->older) {
      const bool is_stale = awaits_reset || is_of_earlier_measurement(*node);
      const Tick now = registry_.timebase.now();
      if (!copy_.read(node->calls, &thread == own_thread_)) ++interrupted_;
      if (const Tick end = copy_.open_since ? end_elsewhere(*node) : 0) copy_.end_open_call(end);
      if (node->mode.load() == TimingMode::skipping && !copy_.open_since)
        copy_.in_watched_call = true;
      if (is_stale) {
        copy_.forget_finished();
        const Tick start = registry_.epoch_start.load();
        if (copy_.open_since && *copy_.open_since < start) copy_.open_since = start;
      } else {
        lost_ += copy_.lost;
      }
      if (node == top_) {
        elapsed_ = copy_.finished.sums.moments.total;
        return;  // No older node can be under it.
      }
      if (copy_.calls() > 0 && node->role != Role::relay) add(thread, *node, is_stale, now);
    }
  }

  void add(const Thread& thread, Node& node, bool is_stale, Tick now) {
    const std::uint32_t index = tree_.region_of(node);
    if (index == RegionTree::elsewhere) {
      if (top_ != nullptr && may_be_measured(thread, node)) unattributed_.push_back(&node);
      return;
    }
    RegionSums& region = tree_[index];
    RegionSums& parent = tree_[region.parent];
    const NodeAnnex* const annex = node.annex.load();
    const PastThreads* const past = annex != nullptr && !is_stale ? &annex->past : nullptr;

    const Tick total = region.add(copy_, now, busy_times_);
    region.threads.add(thread, past, copy_.calls(), total);

    const Node* outer = node.outer;
    while (outer->role == Role::relay) outer = outer->outer;
    const bool is_outermost = outer->is_root() || outer == top_;
    if (is_outermost && !thread.has_spares.load()) busy_ += total;
    if (busy_ > busiest_) busiest_ = busy_;
    if (parent.is_group) {
      parent.add(copy_, now, busy_times_);
      parent.threads.add(thread, past, copy_.calls(), total);
    } else if (outer->is_root() && !thread.is_worker) {
      tree_[0].add(copy_, now, busy_times_);  // A task may outlast the parent that it was handed.
    }
    if (region.parent == 0 ? is_outermost : parent.is_group || node.parent == outer) {
      parent.in_children += total;
      region.calls_in_parent += copy_.calls();
      if (copy_.finished.sums.untimed > 0) parent.estimated_in_children += total;
    }
    const Overhead overhead = costs_.of(node, copy_);
    region.overhead.inside += overhead.inside;
    region.overhead.around += overhead.around;
    overhead_ += overhead.inside + overhead.around;
    most_overhead_ = std::max(most_overhead_, overhead_);
    ++region.nodes;
    if (is_tracing_) timeline_.add(thread.number, index, copy_, now);
    region.iteration = region.iteration || node.iteration.load();
    if (annex == nullptr) return;
    region.annexes.push_back(annex);
    for (Attachment* each = annex->attachments.load(); each != nullptr; each = each->next)
      attach(index, *each);
  }

  /// Was the node, which is in no measurement, called during this one?
  [[nodiscard]] bool may_be_measured(const Thread& thread, const Node& node) const noexcept {
    if (measurement_of(node) != nullptr) return false;
    const bool may_have_skipped =
        node.mode.load() >= TimingMode::sampled && thread.in_use.load() && &thread != own_thread_;
    return may_have_skipped || copy_.last_begin >= top_->calls.log.load()[0].load();
  }

  void fill_unattributed(Profile& profile) const {
    for (const Node* node : unattributed_) {
      profile.unattributed.push_back(concatenate(shown_name(*node)));
      if (node->type.kind == Kind::kernel || node->type.kind == Kind::transfer)
        profile.has_unattributed_gpu_work = true;
    }
  }

  void add_region(std::vector<Region>& regions, std::size_t parents_place, const RegionSums& sums,
                  TickRate in_nanoseconds) {
    Region& region = regions.emplace_back();
    region.id = regions.size() - 1;
    if (parents_place > 0) region.parent = parents_place - 1;
    fill(region, sums, in_nanoseconds);
    if (!sums.annexes.empty()) fill_from_annexes(region, sums, in_nanoseconds);
    if (!sums.attachments.empty()) fill_from_extensions(region, sums.attachments);
    if (sums.starts_team)
      fill_imbalance(region, sums, region.parent ? regions[*region.parent].calls : 1,
                     in_nanoseconds);
  }

  void fill(Region& region, const RegionSums& sums, TickRate in_nanoseconds) const {
    region.name = sums.name;
    region.kind = sums.type.kind;
    region.direction = direction_of(sums.type);
    region.iteration = sums.iteration;
    region.calls = sums.host.calls();
    region.open_calls = sums.host.open_calls();
    Times& host = region.host;
    sums.host.fill(host, in_nanoseconds);
    host.self = in_nanoseconds(Interval{sums.in_children, sums.host.total()}.length());
    const std::optional<double> wall = sums.wall.of(sums.host.total());
    if (wall && region.calls > 0) {
      host.wall = in_nanoseconds(*wall);
      host.wall_is_estimate =
          host.margin || (sums.wall.is_on_a_coarse_grid() && *host.wall != host.total);
    }

    if (costs_.clock_read > 0 && sums.nodes > 0)
      region.overhead =
          in_nanoseconds(std::min(sums.overhead.inside, to_double(sums.host.total())));
    region.threads = sums.threads.count;
    if (region.threads < 2) return;
    const double mean = to_double(sums.host.total()) / static_cast<double>(region.threads);
    region.per_thread = {in_nanoseconds(sums.threads.least), in_nanoseconds(mean),
                         in_nanoseconds(sums.threads.most)};
  }

  void fill_from_annexes(Region& region, const RegionSums& sums, TickRate in_nanoseconds) const {
    fill_work(region, sums.annexes);
    for (const NodeAnnex* annex : sums.annexes) {
      for (const Tag* tag = annex->tags.load(); tag != nullptr; tag = tag->next)
        add_to_tag(region, tag->key, tag->value);
      if (const RusageSums* const rusage = annex->system.load())
        add_rusage(region, *rusage, in_nanoseconds);
    }
    if (sums.annexes.size() == sums.nodes)
      fill_trend(region, sums.annexes, registry_.epoch.load(), in_nanoseconds);
  }

  void fill_from_extensions(Region& region, const Array<Attachment*>& all) {
    for (Extension& owner : registry_.all_extensions()) {
      attachments_.clear();
      for (Attachment* const& each : all) {
        if (each->owner == &owner) attachments_.push_back(each);
      }
      if (!attachments_.empty()) owner.add_to_region(region, attachments_);
    }
  }

  void add_notes(std::vector<std::string>& notes) const {
    if (const std::uint64_t lost = lost_ + registry_.lost_calls.load()) {
      notes.push_back(concatenate("Memory ran out, and ", lost, " calls were lost."));
    }
    if (interrupted_ > 0) {
      notes.push_back(concatenate("A thread was stopped in mid-update, as by a signal, so ",
                                  interrupted_, " of the regions may lack their last few calls."));
    }
  }

  Registry& registry_;
  const Node* top_;
  const void* own_thread_ = registry_.calling_thread();
  RegionTree tree_;
  bool is_tracing_ = top_ == nullptr && registry_.settings.load()->filter.tracing;
  TimelineBuilder timeline_;
  LogCopy copy_;
  BusyTimes busy_times_;
  Array<Attachment*> attachments_;
  Tick elapsed_ = 0;
  Tick busy_ = 0;  // In the outermost calls of the thread being read.
  Tick busiest_ = 0;
  ScopeCosts costs_{registry_.timebase};
  double overhead_ = 0;  // Of the thread being read.
  double most_overhead_ = 0;
  Array<const Node*> unattributed_;
  std::uint64_t lost_ = 0;
  std::uint64_t interrupted_ = 0;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
