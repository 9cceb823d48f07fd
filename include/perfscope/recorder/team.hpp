// Finds the scope that an OpenMP worker's team was forked in, without the runtime's help.
//
// Every node knows the nesting level that it is entered at, so the scope open at a fork is the
// forking thread's innermost one of a lower level. The runtime does not say which thread that is.
// With several candidates the worker records under an undecided node that lists them, and the
// snapshot picks the one that was seen to fork a team, if there is just one.
#ifndef PERFSCOPE_RECORDER_TEAM_HPP
#define PERFSCOPE_RECORDER_TEAM_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfscope/backends/cpu/openmp.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/recorder/thread.hpp>
#include <perfscope/recorder/tree.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

PERFSCOPE_HOT Node* open_at_fork(const Thread& forker, int team_level) noexcept {
  // The hint spares the workers from reading `current`, which its owner keeps writing.
  Node* node = forker.team_parent.get();
  if (team_level == 1 && node != nullptr && (node->is_root() || node->calls.is_open())) return node;
  node = forker.current.get();
  while (node->team_level >= team_level) node = node->outer;
  return node;
}

/// Its "name" is the array of candidates.
PERFSCOPE_COLD Node* undecided_parent(Thread& worker, Node* const* candidates,
                                      std::size_t count) noexcept {
  // Busy threads that fork nothing could otherwise make new combinations without end.
  constexpr std::uint32_t most_undecided = 1024;
  const Name name =
      make_name({reinterpret_cast<const char*>(candidates), count * sizeof(void*)}, Kind::host);
  if (Node* const known = worker.nodes.find(nullptr, name.key, name)) return known;
  if (count > 0 && worker.undecided_nodes == most_undecided) {
    return undecided_parent(worker, candidates, 0);
  }

  // The depth limit applies as if the shallowest candidate were the parent.
  Node* shallowest = count > 0 ? candidates[0] : &worker.root;
  for (std::size_t i = 1; i < count; ++i) {
    if (candidates[i]->depth < shallowest->depth) shallowest = candidates[i];
  }
  Node* const node = add_node(worker, {nullptr, shallowest, 0}, name);
  if (node == nullptr) return &worker.root;
  node->depth = shallowest->depth;
  worker.undecided_nodes += count > 0 ? 1 : 0;
  return node;
}

/// The parent that an undecided node stands for, or null if it cannot be known.
PERFSCOPE_COLD Node* decide(const Node& undecided) noexcept {
  Node* chosen = nullptr;
  for (std::size_t at = 0; at < undecided.name_size; at += sizeof(void*)) {
    Node* candidate = nullptr;
    std::memcpy(&candidate, undecided.name().data() + at, sizeof(void*));
    if (!candidate->forked_team.get()) continue;
    if (chosen != nullptr) return nullptr;
    chosen = candidate;
  }
  return chosen;
}

/// The scope that the worker at `forker` had open when it forked a nested team, if any.
PERFSCOPE_COLD Node* open_at_nested_fork(const Registry& registry, TeamPosition forker,
                                         int team_level) noexcept {
  for (Thread* other = registry.openmp_workers.get(); other != nullptr; other = other->next) {
    // A worker's position is up to date only while it has a scope open.
    Node* const node = open_at_fork(*other, team_level);
    if (!node->is_root() && other->team_position.get() == forker.id) return node;
  }
  return nullptr;
}

PERFSCOPE_OUT_OF_LINE inline Node* search_for_parent(Thread& worker,
                                                     TeamPosition position) noexcept {
  const Registry& registry = *worker.registry;
  constexpr std::size_t most_candidates = 64;
  const Thread* forkers[most_candidates];
  std::size_t count = 0;
  for (Thread* each = registry.program_threads.get(); each != nullptr; each = each->next) {
    if (!each->in_use.get()) continue;
    if (count == most_candidates) return undecided_parent(worker, nullptr, 0);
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
  Node* candidates[most_candidates];
  for (std::size_t i = 0; i < count; ++i) candidates[i] = open_at_fork(*forkers[i], position.level);
  return undecided_parent(worker, candidates, count);
}

inline Node* parent_of_team(Thread& worker, TeamPosition position) noexcept {
  const Thread* const first = worker.registry->program_threads.get();
  const bool usual = position.level == 1 && first != nullptr && first->next == nullptr;
  return usual ? open_at_fork(*first, 1) : search_for_parent(worker, position);
}

inline void adopt(Thread& thread, Adoption adoption) noexcept {
  thread.adoption = adoption;
  thread.team_parent.set(adoption.outer);  // Sends those scopes off the hot path.
}

/// The place of a scope that begins at OpenMP nesting `level`, and what others need to know of it.
PERFSCOPE_HOT Place place_in_team(Thread& thread, int level) noexcept {
  Node& outer = *thread.current.own();
  if (thread.adoption.outer == &outer) return {&outer, thread.adoption.parent, level};
  if (level <= outer.team_level) {
    if (thread.team_parent.own() == &outer) thread.team_parent.set(nullptr);
    return {&outer, &outer, level};
  }
  if (thread.is_worker && outer.is_root()) {
    const TeamPosition position = thread.registry->openmp().position(level);
    thread.team_position.set(position.id);
    return {&outer, position.level > 0 ? parent_of_team(thread, position) : &outer, level};
  }
  if (!outer.forked_team.own()) outer.forked_team.set(true);
  if (outer.team_level == 0 && thread.team_parent.own() != &outer) thread.team_parent.set(&outer);
  return {&outer, &outer, level};
}

inline Place place_of_next_scope(Thread& thread) noexcept {
  return place_in_team(thread, thread.openmp_level != nullptr ? thread.openmp_level() : 0);
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
