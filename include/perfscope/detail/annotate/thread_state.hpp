// What the hot path knows of a thread.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_THREAD_STATE_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_THREAD_STATE_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/backends/cpu/clock.hpp>
#include <perfscope/detail/annotate/name.hpp>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/base/single_writer.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// A thread's memory, taken straight from the system so that a scope may sit inside the program's
/// own allocator. Nothing is given back, which is what lets other threads read without a lock.
struct Arena {
  static constexpr std::size_t alignment = 16;

  char* next = nullptr;
  std::size_t left = 0;
  std::size_t mapped = 0;
};

struct Filter;
struct Registry;
class KeptLogs;
class RusageProbe;

/// A thread's nodes, by the node below and a key.
struct NodeTable {
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE Node*& bucket(const Node* outer,
                                                      std::uint64_t key) const noexcept {
    return buckets[(key ^ reinterpret_cast<std::uintptr_t>(outer) >> 4U) & mask];
  }

  template <class AnyName>
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE Node* find(const Node* outer, std::uint64_t key,
                                                   const AnyName& name) const noexcept {
    Node* node = bucket(outer, key);
    while (node != nullptr &&
           PERFSCOPE_UNLIKELY(node->key != key || node->outer != outer ||
                              (AnyName::compare_text && node->name() != name.text()))) {
      node = node->next_in_bucket;
    }
    return node;
  }

  Node** buckets = nullptr;
  std::size_t mask = 0;
};

/// Scopes that open directly inside `outer` belong to `parent`, as an OpenMP runtime has told.
struct Adoption {
  Node* outer = nullptr;
  Node* parent = nullptr;
};

/// What one thread records. It is never freed: when the thread ends, a later one carries on in it.
struct Thread {  // NOLINT(clang-analyzer-optin.performance.Padding): the padding is the point.
  using Probe = Tick (*)(Thread&) noexcept;
  static constexpr std::size_t cache_line = 64;

  /// Any thread adds 2 to it when the settings change, to send the owner through the slow path at
  /// its next scope.
  SingleWriter<std::uint32_t> generation;
  SingleWriter<Node*> current;
  NodeTable nodes;
  Probe probe = nullptr;  // Null for a plain read of the cycle counter.
  int (*openmp_level)() = nullptr;

  // OpenMP workers read these at every outermost scope, so they keep clear of `current`.
  alignas(cache_line) SingleWriter<Node*> team_parent;
  SingleWriter<std::uint64_t> team_position;
  SingleWriter<bool> in_use;
  bool is_worker = false;
  Thread* next = nullptr;
  Registry* registry = nullptr;
  const Filter* filter = nullptr;

  alignas(cache_line) Arena arena;
  SingleWriter<Node*> newest;
  SingleWriter<std::size_t> node_count;
  SingleWriter<std::uint64_t> epoch;  // How many resets it has carried out.
  std::uint64_t measurements = 0;     // How many calls of `measure` it has cleared its nodes for.
  std::uint32_t undecided_nodes = 0;
  std::uint32_t excluded_nodes = 0;
  std::uint32_t far_misses = 0;  // How often match_end has searched a deep stack in vain.
  bool in_observer = false;
  std::uint32_t number = 0;  // In order of creation.
  double clock_read = 0;     // In ticks, if sampling is on.
  Tick long_call = 0;        // A millisecond.
  RusageProbe* rusage_probe = nullptr;
  KeptLogs* kept_logs = nullptr;
  // See overlap.hpp.
  SingleWriter<Node*> ended_elsewhere;
  std::uintptr_t stack_bottom = 0, stack_top = 0;
  std::uint32_t disorders = 0;
  SingleWriter<bool> has_spares;
  void* signal_stack = nullptr;
  Adoption adoption;
  SingleWriter<long> system_id;
  long inherited_mark = 0;  // From the thread that started it: see measurement.hpp.
  Node root;
};

/// A module's shortcut to the calling thread's Thread. It is good while the generations agree.
struct ThreadCache {
  static constexpr std::uint32_t recording_off = 1;  // Added to the generation.

  Thread* thread;
  std::uint32_t generation;
  bool joining, attaching;  // Against re-entry from a scope in the program's allocator.
};

inline thread_local ThreadCache thread_cache{};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
