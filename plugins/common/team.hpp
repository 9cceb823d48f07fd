// How the threads of one call of a parallel construct spend it, and the sums over its calls.

#ifndef PERFSCOPE_PLUGINS_COMMON_TEAM_HPP
#define PERFSCOPE_PLUGINS_COMMON_TEAM_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <perfscope/profile/extras.hpp>

#include "reporting.hpp"

namespace perfscope::plugin {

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
  Tick begin = 0;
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

/// What a thread did before it switched to an explicit task.
struct Suspended {
  const void* task = nullptr;
  Adoption adoption;
  bool was_waiting = false;
  Suspended* outer = nullptr;
  Suspended* inner = nullptr;
};

/// It hangs on the Thread and not in thread-local storage, so that later threads reuse it. Both
/// stacks start at a frame that stands for nothing, and keep the frames that they have had.
struct TeamThread : Attachment {
  Member* member = nullptr;
  Tick asked_for_lock = 0;
  Fork no_fork;
  Fork* fork = &no_fork;
  Suspended no_task;
  Suspended* suspended = &no_task;
};

/// Null when out of memory.
template <class Frame>
Frame* push(Frame*& top, Arena& arena) noexcept {
  if (top->inner == nullptr && (top->inner = create<Frame>(arena)) != nullptr)
    top->inner->outer = top;
  return top->inner != nullptr ? top = top->inner : nullptr;
}

/// What the plugins for LLVM's and gcc's runtimes share.
class Teams final : public Extension {
 public:
  static constexpr std::string_view id = teams_extension;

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
    for (const Tick busy : by_number)
      edit_extras(region).busy_by_thread.push_back(in_nanoseconds(busy));
  }

  /// Null for a null `thread`, or when out of memory.
  TeamThread* state_of(Thread* thread) noexcept {
    if (thread == nullptr) return nullptr;
    auto* const known = find_attachment<TeamThread>(thread->root, *this);
    return known != nullptr
               ? known
               : add_attachment<TeamThread>(*thread, thread->root, *this, [](TeamThread&) {});
  }

  /// Begins a call of the construct that `key` stands for. `give_name()` is asked once for each
  /// place in the tree. Null if the team is not followed.
  template <class GiveName>
  Fork* fork(const void* key, unsigned most_threads, GiveName give_name) noexcept {
    Thread* const thread = recording_thread();
    TeamThread* const state = state_of(thread);
    Fork* const fork = state != nullptr ? push(state->fork, thread->arena) : nullptr;
    if (fork == nullptr) return nullptr;
    if (most_threads > fork->capacity) {
      fork->members = create_array<Member>(thread->arena, 2 * std::size_t{most_threads});
      fork->capacity = fork->members != nullptr ? 2 * std::size_t{most_threads} : 0;
    }
    fork->size = 0;
    fork->outer_member = state->member;
    fork->node = begin_call(*thread, find_construct(*thread, key, give_name));
    Node* const parent = fork->node != nullptr ? fork->node : innermost_node();
    if (fork->parent != parent) fork->parent = parent;  // A write would cost every worker a miss.
    const bool is_timed = fork->node != nullptr && fork->node->calls.is_open();
    fork->begin = is_timed ? fork->node->calls.cursor.owner_read()[-1].owner_read() : now(*thread);
    return fork;
  }

  /// The calling thread starts its part as thread `number` of `size`. A null `fork` is not
  /// followed.
  void enter(Fork* fork, unsigned size, unsigned number) noexcept {
    Thread* const thread = fork != nullptr ? this_thread() : known_thread();
    TeamThread* const state = state_of(thread);
    if (state == nullptr || (fork == nullptr && number == 0)) return;
    if (number > 0)
      adopt(*thread, fork != nullptr ? Adoption{&thread->root, fork->parent} : Adoption{});
    state->member = fork != nullptr && size <= fork->capacity && number < size
                        ? &fork->members[number]
                        : nullptr;
    if (state->member == nullptr) return;
    state->member->join(now(*thread));
    if (number == 0) fork->size = size;
  }

  /// Returns whether the calling thread was waiting before. A `since` of 0 is now.
  bool set_waiting(bool waiting, Tick since = 0) noexcept {
    Thread* const thread = known_thread();
    const TeamThread* const state = state_of(thread);
    if (state == nullptr || state->member == nullptr) return false;
    if (MainThread::is(*thread))
      main_thread_.doing.store(waiting ? MainThread::Doing::waiting_in_openmp
                                       : MainThread::Doing::as_its_region_says);
    return state->member->set_waiting(waiting, since != 0 ? since : now(*thread));
  }

  void join(const Fork& fork) noexcept {
    Thread* const thread = this_thread();
    TeamThread* const state = state_of(thread);
    if (state == nullptr) return;
    const Tick end = now(*thread);
    if (MainThread::is(*thread) && fork.size > 0) {
      main_thread_.doing.store(MainThread::Doing::as_its_region_says);
      const Tick begin = std::max(fork.begin, thread->registry->epoch_start.load());
      const Tick waited = Interval{begin + fork.members[0].busy_until(end), end}.length();
      main_thread_.openmp_wait.store(main_thread_.openmp_wait.load() + waited);
    }
    state->fork = fork.outer;
    state->member = fork.outer_member;
    if (fork.node == nullptr) return;
    auto* sums = find_attachment<TeamSums>(*fork.node, *this);
    if (sums == nullptr)
      sums = add_attachment<TeamSums>(*thread, *fork.node, *this, [](TeamSums&) {});
    if (sums != nullptr) sums->add(fork, end, *thread);
    leave(*fork.node);
  }

  /// Null for a thread that has not been in a team that is followed.
  static Thread* known_thread() noexcept {
    return thread_cache.thread != nullptr ? this_thread() : nullptr;
  }

  /// Without the probe, which is for the begins and ends of nodes.
  static Tick now(const Thread& thread) noexcept { return thread.registry->timebase.now(); }

 private:
  template <class GiveName>
  Node* find_construct(Thread& thread, const void* key, GiveName give_name) noexcept {
    const ConstantName by_key{
        {"", 0, mix(reinterpret_cast<std::uintptr_t>(key), 0), Kind::parallel}};
    Node* const node = find_child(thread, by_key);
    if (node == nullptr || !is_undescribed(*node)) return node;
    const Tick start = now(thread);
    main_thread_.while_naming(thread, [&] { set_alias(thread, *node, give_name()); });
    main_thread_.naming.add(thread, {start, now(thread)}, "(naming constructs)");
    return node;
  }

  MainThread& main_thread_ = *report_in_full();
};

}  // namespace perfscope::plugin

#endif
