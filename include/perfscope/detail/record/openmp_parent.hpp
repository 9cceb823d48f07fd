// Finds the scope that an OpenMP worker's team was forked in, without the runtime's help.
//
// Every node knows the nesting level that it is entered at, so the scope open at a fork is the
// forking thread's innermost one of a lower level. The runtime does not say which thread that is.
// With several candidates the worker records under an undecided node that lists them, and the
// snapshot picks the one that was seen to fork a team, if there is just one.

#ifndef PERFSCOPE_DETAIL_RECORD_OPENMP_PARENT_HPP
#define PERFSCOPE_DETAIL_RECORD_OPENMP_PARENT_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/backends/cpu/openmp.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <perfscope/detail/record/node_tree.hpp>
#include <perfscope/detail/record/registry.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

PERFSCOPE_ALWAYS_INLINE Node* open_at_fork(const Thread& forker, int team_level) noexcept {
  // Reading `current` would be slow, as its owner keeps writing it, so `team_parent` is tried
  // first.
  Node* node = forker.team_parent.load();
  if (team_level == 1 && node != nullptr &&
      (node->is_root() || (node->team_level == 0 && node->calls.is_open())))
    return node;
  node = forker.current.load();
  while (node->team_level >= team_level) node = node->outer;
  return node;
}

/// The scope that the worker at `forker` had open when it forked a nested team, if any.
PERFSCOPE_OUT_OF_LINE inline Node* open_at_nested_fork(const Registry& registry,
                                                       TeamPosition forker,
                                                       int team_level) noexcept {
  for (Thread* other = registry.openmp_workers.load(); other != nullptr; other = other->next) {
    // A worker's position is up to date only while it has a scope open.
    Node* const node = open_at_fork(*other, team_level);
    if (!node->is_root() && other->team_position.load() == forker.id) return node;
  }
  return nullptr;
}

PERFSCOPE_OUT_OF_LINE inline Node* search_for_parent(Thread& worker,
                                                     TeamPosition position) noexcept {
  const Registry& registry = *worker.registry;
  constexpr std::size_t max_candidates = 64;
  const Thread* forkers[max_candidates];
  std::size_t count = 0;
  for (Thread* each = registry.program_threads.load(); each != nullptr; each = each->next) {
    if (!each->in_use.load()) continue;
    if (count == max_candidates) return undecided_parent(worker, nullptr, 0);
    forkers[count++] = each;
  }

  while (position.level > 1) {
    const TeamPosition forker = registry.openmp().position(position.level - 1);
    if (forker.level == 0) break;
    if (count > 1) return undecided_parent(worker, nullptr, 0);  // Positions repeat across teams.
    if (Node* const node = open_at_nested_fork(registry, forker, position.level)) return node;
    position = forker;
  }

  if (count == 0) return &worker.root;
  if (count == 1) return open_at_fork(*forkers[0], position.level);
  PossibleParent candidates[max_candidates];
  for (std::size_t i = 0; i < count; ++i)
    candidates[i] = PossibleParent::of(open_at_fork(*forkers[i], position.level));
  return undecided_parent(worker, candidates, count);
}

inline Node* parent_of_team(Thread& worker, TeamPosition position) noexcept {
  const Thread* const first = worker.registry->program_threads.load();
  const bool usual = position.level == 1 && first != nullptr && first->next == nullptr;
  return usual ? open_at_fork(*first, 1) : search_for_parent(worker, position);
}

inline void adopt(Thread& thread, Adoption adoption) noexcept {
  thread.adoption = adoption;
  thread.team_parent.store(adoption.outer);  // Those scopes then take the slow path.
}

/// The place of a scope that begins at OpenMP nesting `level`, and what others need to know of it.
PERFSCOPE_ALWAYS_INLINE NodePlace place_in_team(Thread& thread, int level) noexcept {
  // gcc would widen a plain read, which then has to wait for the last scope's narrower store.
  Node& outer = *thread.current.load();
  if (thread.adoption.outer == &outer) return {&outer, thread.adoption.parent, level};
  if (level <= outer.team_level) {
    if (thread.team_parent.owner_read() == &outer) thread.team_parent.store(nullptr);
    return {&outer, &outer, level};
  }
  if (thread.is_worker && outer.is_root()) {
    const TeamPosition position = thread.registry->openmp().position(level);
    thread.team_position.store(position.id);
    return {&outer, position.level > 0 ? parent_of_team(thread, position) : &outer, level};
  }
  if (!outer.forked_team.owner_read()) outer.forked_team.store(true);
  if (outer.team_level == 0 && thread.team_parent.owner_read() != &outer)
    thread.team_parent.store(&outer);
  return {&outer, &outer, level};
}

PERFSCOPE_OUT_OF_LINE inline NodePlace place_of_next_scope(Thread& thread) noexcept {
  return place_in_team(thread, thread.openmp_level != nullptr ? thread.openmp_level() : 0);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
