// Counts PAPI events in every scope. -DPERFSCOPE_WITH_PAPI includes it.

#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_COUNTING_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_COUNTING_HPP

#include <papi.h>
#include <pthread.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/log_writer.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/topics/counters.hpp>
#include <string_view>

#include "counters.hpp"
#include "plan.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::papi {

class Counting final : public Extension {
 public:
  static constexpr std::string_view id = counting_extension;

  Counting() noexcept : Extension(id) {}

  PERFSCOPE_OUT_OF_LINE void thread_catches_up(Thread& thread,
                                               const Settings& settings) noexcept override {
    if (thread.in_observer || (settings.config.counters.empty() && plan_.load() == nullptr)) return;
    thread.in_observer = true;  // Planning allocates, and the program's allocator may hold a scope.
    run_guarded([&] { choose_plan(settings.config.counters); });
    thread.in_observer = false;
    observes_calls.store(plan_.load() != nullptr);
  }

  void call_begins(Thread& thread, Node& node) noexcept override {
    ThreadCounters* const counters = running_counters(thread);
    NodeCounts* const own = counters != nullptr ? counts_of(thread, node, *counters) : nullptr;
    Reading now;
    if (own == nullptr) return;
    if (PERFSCOPE_UNLIKELY(counters->needs_renewing())) renew(*counters);
    if (PERFSCOPE_UNLIKELY(node.mode.owner_read() == TimingMode::with_rusage))
      own->others_at_begin = cpu_time_of_others();
    if (!counters->is_running() || !read(*counters, now)) return;
    own->begin(*counters, now);
    if (NodeCounts* const outer = find_counts(*node.outer, *counters)) outer->open_child = own;
  }

  void call_ended(Thread& thread, Node& node, Interval call) noexcept override {
    ThreadCounters* const counters = running_counters(thread);
    NodeCounts* const own = counters != nullptr ? find_counts(node, *counters) : nullptr;
    Reading now;
    if (own == nullptr || own->open_in_run != counters->run || !read(*counters, now)) return;
    const std::uint32_t calls = stride_of(node.calls);
    own->add(own->total, calls, own->at_begin, now);
    own->calls.store(own->calls.owner_read() + calls);
    own->open_in_run = 0;
    const double nanoseconds = 1e6 * to_double(call.length()) / to_double(thread.long_call);
    if (own->plan->is_multiplexed) own->add_error(*counters, now, nanoseconds * calls * calls);
    if (PERFSCOPE_UNLIKELY(node.mode.owner_read() == TimingMode::with_rusage)) {
      own->watched_time.add(static_cast<Tick>(nanoseconds));
      own->others_time.add(Interval{own->others_at_begin, cpu_time_of_others()}.length());
    }
    if (NodeCounts* const outer = find_counts(*node.outer, *counters)) {
      outer->catch_up(registry_.epoch.load());
      outer->add(outer->in_children, calls, own->at_begin, now);
      outer->open_child = nullptr;
    }
  }

  PERFSCOPE_OUT_OF_LINE void thread_ends(Thread& thread) noexcept override {
    auto* const counters = find_attachment<ThreadCounters>(thread.root, *this);
    const KeepErrno keep_errno;
    const Lock lock(mutex_);
    if (counters == nullptr) return;
    if (!enter_library()) return counters->abandon();
    counters->stop();
    PAPI_unregister_thread();
  }

  /// Only a thread itself can read its counters, so only the caller's open calls count so far.
  PERFSCOPE_OUT_OF_LINE void before_snapshot() override {
    snapshot_plan_ = plan_.load();
    caller_ = caller_counters(snapshot_reading_);
    is_sampled_ = false;
    has_teams_ = snapshot_plan_ != nullptr &&
                 (registry_.openmp_workers.load() != nullptr || unseen_threads(registry_) > 0);
  }

  PERFSCOPE_OUT_OF_LINE void add_to_region(Region& region,
                                           const Array<Attachment*>& attachments) override {
    if (snapshot_plan_ == nullptr) return;
    Reading total{};
    Reading self{};
    std::uint64_t finished = 0;
    bool has_open = false;
    for_each_current(attachments, [&](const NodeCounts& counts) {
      const bool open = counts.thread == caller_ && counts.open_in_run == caller_->run;
      const NodeCounts* const child = open ? counts.open_child : nullptr;
      finished += counts.calls.load();
      has_open = has_open || open;
      for (std::size_t i = 0; i < snapshot_plan_->size; ++i) {
        const long long own =
            counts.total[i].load() + (open ? snapshot_reading_[i] - counts.at_begin[i] : 0);
        total[i] += own;
        self[i] += own - counts.in_children[i].load() -
                   (child != nullptr ? snapshot_reading_[i] - child->at_begin[i] : 0);
      }
    });
    if (region.host.margin) {
      is_sampled_ = true;
      finished +=
          attachments.size() * 2 * Thinning::longest_stride;  // The last blocks are not whole.
    }
    // A count that lacks some finished calls would pass for the whole.
    if (finished + region.open_calls < region.calls || (finished == 0 && !has_open)) return;
    list_counters(region, snapshot_plan_->wanted);
    fill(region.counters, total);
    fill(region.self_counters, self);
    if (snapshot_plan_->is_multiplexed) drop_uncertain(region, attachments, has_open);
    if (has_teams_ && may_hold_a_team(region, attachments))
      add_to_tag(region, "counted", one_thread);
  }

  PERFSCOPE_OUT_OF_LINE void add_notes(Profile& profile) override {
    if (snapshot_plan_ == nullptr) return;
    for (Region& region : profile.regions) list_counters(region, snapshot_plan_->wanted);
    mark_parents_of_teams(profile.regions);
    for (const Group& group : snapshot_plan_->groups) {
      if (!group.multiplexed && !is_sampled_) continue;
      for (const std::string& event : group.events) profile.estimated_counters.push_back(event);
    }
  }

  /// Marks the counts as stale, for their thread to clear. Those that `forget` has already
  /// restarted are left alone.
  void forget_attachment(Attachment& attachment) noexcept override {
    static_cast<NodeCounts&>(attachment)
        .epoch.compare_exchange(registry_.epoch.load(), ~std::uint64_t{0});
  }

  /// The caller's open calls start afresh. Other threads' go uncounted.
  PERFSCOPE_OUT_OF_LINE void forget() noexcept override {
    Reading now;
    ThreadCounters* const counters = caller_counters(now);
    if (counters == nullptr) return;

    for (Node* node = registry_.calling_thread()->current.owner_read(); !node->is_root();
         node = node->outer) {
      NodeCounts* const counts = counts_of(*registry_.calling_thread(), *node, *counters);
      if (counts == nullptr || !node->calls.is_open()) continue;
      counts->catch_up(registry_.epoch.load() + 1);
      counts->begin(*counters, now);
    }
  }

  PERFSCOPE_OUT_OF_LINE void after_fork_in_child() noexcept override {
    mutex_ = unlocked_mutex;
    witness_ = PAPI_NULL;  // PAPI is started anew at the next scope.
    Thread* const thread = registry_.calling_thread();
    auto* const counters =
        thread != nullptr ? find_attachment<ThreadCounters>(thread->root, *this) : nullptr;
    if (counters != nullptr) counters->abandon();
  }

 private:
  static constexpr std::string_view one_thread = "one thread";

  template <class Visit>
  void for_each_current(const Array<Attachment*>& attachments, Visit visit) const {
    for (const Attachment* each : attachments) {
      const auto& counts = *static_cast<const NodeCounts*>(each);
      if (counts.plan == snapshot_plan_ && counts.epoch.load() == registry_.epoch.load())
        visit(counts);
    }
  }

  /// It does not if it runs inside a team, or if the other threads were seen to rest meanwhile.
  [[nodiscard]] bool may_hold_a_team(const Region& region,
                                     const Array<Attachment*>& attachments) const {
    constexpr double least_evidence = 20e6;  // Other threads' CPU time is updated only every tick.
    bool is_in_team = region.threads > 1;
    double watched = 0;
    double others = 0;
    for_each_current(attachments, [&](const NodeCounts& counts) {
      is_in_team = is_in_team || counts.is_in_team;
      watched += to_double(counts.watched_time.load());
      others += to_double(counts.others_time.load());
    });
    return !is_in_team && (watched < std::max(least_evidence, nanoseconds(region.host.total) / 2) ||
                           others > watched / 10);
  }

  /// Marks the regions that have work on other threads beneath them.
  static void mark_parents_of_teams(std::vector<Region>& regions) {
    std::vector<Duration> in_children(regions.size());
    std::vector<bool> holds_team(regions.size());
    for (auto region = regions.rbegin(); region != regions.rend(); ++region) {
      const Times& times = region->host;
      const bool has_helpers =
          holds_team[region->id] || (region->team && region->team->threads > 1) ||
          times.self + in_children[region->id] > times.total + times.total / 100 + Duration(100);
      if (has_helpers && region->calls > 0) add_to_tag(*region, "counted", one_thread);
      if (!region->parent) continue;
      in_children[*region->parent] += times.total;
      if (has_helpers) holds_team[*region->parent] = true;
    }
  }

  /// Empties the multiplexed counts that may be off by more than the stated error.
  void drop_uncertain(Region& region, const Array<Attachment*>& attachments, bool has_open) const {
    double variance[max_events]{};
    double turns = has_open ? 1 : 0;
    for_each_current(attachments, [&](const NodeCounts& counts) {
      turns += counts.turns.load();
      for (std::size_t i = 0; i < max_events; ++i) variance[i] += counts.variance[i].load();
    });
    const bool is_too_short = std::sqrt(turns) * half_round(*snapshot_plan_) >
                              multiplexing_error * nanoseconds(region.host.total);
    for_each_event(region.counters, [&](const Group& group, std::size_t event, std::size_t listed) {
      if (!group.multiplexed) return;
      std::optional<std::int64_t>& count = region.counters[listed].count;
      if (is_too_short ||
          std::sqrt(variance[event]) > multiplexing_error * static_cast<double>(*count))
        count.reset();
      // A difference of two such counts has no known error.
      if (region.self_counters[listed].count != count) region.self_counters[listed].count.reset();
    });
  }

  PERFSCOPE_OUT_OF_LINE void renew(ThreadCounters& counters) noexcept {
    run_guarded([&] {
      const Lock lock(mutex_);
      if (enter_library()) counters.renew();
    });
  }

  PERFSCOPE_OUT_OF_LINE ThreadCounters* caller_counters(Reading& now) noexcept {
    Thread* const thread = registry_.calling_thread();
    auto* const counters =
        thread != nullptr ? find_attachment<ThreadCounters>(thread->root, *this) : nullptr;
    return counters != nullptr && counters->is_running() && read(*counters, now) ? counters
                                                                                 : nullptr;
  }

  /// Needs the mutex. Empty if PAPI can be used, else the cause.
  PERFSCOPE_OUT_OF_LINE std::string use_library() {
    if (witness_ == PAPI_NULL && !shut_down_.load()) {
      if (std::string cause = start_library(); !cause.empty()) return cause;
      witness_ = make_set();
    }
    return enter_library() ? "" : "the program has shut PAPI down";
  }

  /// False after a shutdown. PAPI 7.0 crashes in a thread that looks up an event unregistered.
  [[nodiscard]] bool enter_library() const noexcept {
    return !shut_down_.load() && PAPI_is_initialized() != PAPI_NOT_INITED &&
           PAPI_num_events(witness_) >= 0 && PAPI_register_thread() == PAPI_OK;
  }

  PERFSCOPE_OUT_OF_LINE void choose_plan(const std::string& list) {
    const Lock lock(mutex_);
    if (list.empty()) return plan_.store(nullptr);
    for (const Plan& known : plans_) {
      if (known.list == list) return plan_.store(&known);
    }
    Plan plan;
    plan.list = list;
    if (witness_ == PAPI_NULL)
      gives_way_ = PAPI_is_initialized() != PAPI_NOT_INITED || program_uses_papi();
    const std::string failure = use_library();
    Planner planner(plan, witness_, gives_way_);
    for (const std::string& wanted : counter_list(list)) {
      if (failure.empty()) {
        for (const std::string& event : members_of(name_for_papi(wanted))) planner.add(event);
      } else {
        plan.wanted.push_back(spell_event(wanted));
        plan.refusals.push_back({plan.wanted.back(), failure});
      }
    }
    for (const Refusal& each : plan.refusals)
      refuse_counter(registry_.notes, each.event, each.cause);
    plan_.store(&plans_.emplace_front(std::move(plan)));
  }

  ThreadCounters* running_counters(Thread& thread) noexcept {
    auto* counters = find_attachment<ThreadCounters>(thread.root, *this);
    const Plan* const plan = plan_.load();
    if (PERFSCOPE_UNLIKELY(counters == nullptr || counters->plan != plan))
      counters = start_counters(thread, counters, plan);
    return counters != nullptr && counters->is_running() ? counters : nullptr;
  }

  PERFSCOPE_OUT_OF_LINE ThreadCounters* start_counters(Thread& thread, ThreadCounters* counters,
                                                       const Plan* plan) noexcept {
    if (counters == nullptr)
      counters = add_attachment<ThreadCounters>(thread, thread.root, *this, [](ThreadCounters&) {});
    if (counters == nullptr || plan == nullptr) return nullptr;
    run_guarded([&] {
      const Lock lock(mutex_);
      if (!use_library().empty()) {
        counters->abandon();
        counters->plan = plan;
      } else if (const int code = counters->start(*plan); code != PAPI_OK) {
        registry_.notes.add(
            "PAPI thread",
            concatenate("A thread cannot start its counters, so its regions have none: ",
                        PAPI_strerror(code), '.'),
            true);
      } else {
        counters->measure_reading(registry_.timebase);
      }
    });
    return counters;
  }

  bool read(const ThreadCounters& counters, Reading& now) noexcept {
    const KeepErrno keep_errno;
    if (shut_down_.load()) return false;
    // After a shutdown, PAPI_read would crash.
    if (PAPI_is_initialized() != PAPI_NOT_INITED && counters.read(now)) return true;
    shut_down_.store(true);
    run_guarded([this] {
      registry_.notes.add(
          "PAPI shutdown",
          "The program has shut PAPI down, so regions that ran on after that have no counters.",
          true);
    });
    return false;
  }

  [[nodiscard]] NodeCounts* find_counts(const Node& node,
                                        const ThreadCounters& counters) const noexcept {
    if (node.is_root()) return nullptr;
    return find_attachment<NodeCounts>(
        node, *this, [&counters](const NodeCounts& each) { return each.plan == counters.plan; });
  }

  NodeCounts* counts_of(Thread& thread, Node& node, const ThreadCounters& counters) noexcept {
    NodeCounts* counts = find_counts(node, counters);
    if (counts == nullptr) {
      counts = add_attachment<NodeCounts>(thread, node, *this, [&](NodeCounts& added) {
        node.annex.owner_read()->observers_cost.store(2 * counters.cost_of_reading);
        added.is_in_team = node.team_level > 0;
        added.plan = counters.plan;
        added.thread = &counters;
      });
    }
    if (counts != nullptr) counts->catch_up(registry_.epoch.load());
    return counts;
  }

  /// Calls `visit(group, index in a reading, index in listed)` for each event that is counted.
  template <class Visit>
  void for_each_event(const std::vector<Counter>& listed, Visit visit) const {
    std::size_t index = 0;
    for (const Group& group : snapshot_plan_->groups) {
      for (const std::string& event : group.events) {
        for (std::size_t i = 0; i < listed.size(); ++i) {
          if (listed[i].event == event) visit(group, index, i);
        }
        ++index;
      }
    }
  }

  PERFSCOPE_OUT_OF_LINE void fill(std::vector<Counter>& listed, const Reading& sums) const {
    for_each_event(listed, [&](const Group&, std::size_t event, std::size_t i) {
      listed[i].count = std::max(sums[event], 0LL);
    });
  }

  Registry& registry_ = *process_registry();
  SingleWriter<const Plan*> plan_;
  SingleWriter<bool> shut_down_;

  pthread_mutex_t mutex_ = unlocked_mutex;  // For all calls of PAPI but reads.
  std::forward_list<Plan> plans_;
  int witness_ = PAPI_NULL;  // An empty set, which a shutdown destroys.
  bool gives_way_ = false;

  // Of the snapshot in progress.
  const Plan* snapshot_plan_ = nullptr;
  const ThreadCounters* caller_ = nullptr;
  Reading snapshot_reading_{};
  bool is_sampled_ = false;
  bool has_teams_ = false;
};

/// PAPI itself is not started until counters are asked for.
inline const bool registered = find_extension<Counting>() != nullptr;

}  // namespace detail::papi
PERFSCOPE_END_PRIVATE

#endif
