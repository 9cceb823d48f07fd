// What few nodes have, kept apart so that the others stay small.

#ifndef PERFSCOPE_DETAIL_RECORD_ANNEX_HPP
#define PERFSCOPE_DETAIL_RECORD_ANNEX_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/config/settings.hpp>
#include <perfscope/detail/record/arena.hpp>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/detail/record/moments.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// A node's flops, bytes and items. A team may add to its forker's scope, so any thread writes
/// here.
class DeclaredWork {
 public:
  DeclaredWork() noexcept { clear(); }

  void add(Amount amount, double value) noexcept {
    SingleWriter<double>& sum = sums_[static_cast<std::size_t>(amount)];
    double seen = sum.load();
    while (!sum.compare_exchange(seen, seen < 0 ? value : seen + value)) seen = sum.load();
  }

  [[nodiscard]] std::optional<double> get(Amount amount) const noexcept {
    const double sum = sums_[static_cast<std::size_t>(amount)].load();
    return sum < 0 ? std::nullopt : std::optional(sum);
  }

  void move_to(DeclaredWork& other) noexcept {
    for (std::size_t i = 0; i < 3; ++i) {
      if (sums_[i].load() >= 0) other.add(static_cast<Amount>(i), sums_[i].load());
    }
    clear();
  }

  void clear() noexcept {
    for (SingleWriter<double>& sum : sums_) sum.store(undeclared);
  }

 private:
  static constexpr double undeclared = -1;
  SingleWriter<double> sums_[3];
};

struct Tag {
  std::string_view key;
  std::string_view value;
  const Tag* next = nullptr;
};

/// A later thread takes over the nodes of one that has ended. This sums up a node's earlier
/// threads, so that each still counts as one.
struct PastThreads {
  void add(std::uint64_t all_calls, Tick all_time) noexcept {
    const Tick own = Interval{time.owner_read(), all_time}.length();  // An estimate can fall.
    if (count.owner_read() == 0 || own < least.owner_read()) least.store(own);
    if (count.owner_read() == 0 || own > most.owner_read()) most.store(own);
    count.store(count.owner_read() + 1);
    calls.store(all_calls);
    time.store(all_time);
  }

  void clear() noexcept {
    count.store(0);
    calls.store(0);
    time.store(0);
  }

  SingleWriter<std::uint64_t> count, calls;
  SingleWriter<Tick> time, least, most;
};

/// What the operating system counted in a node's long calls.
struct RusageSums {
  void clear() noexcept {
    calls.store(0);
    time.store(0);
    for (SingleWriter<std::int64_t>& count : counts) count.store(0);
  }

  SingleWriter<std::uint64_t> calls;
  SingleWriter<Tick> time;
  SingleWriter<std::int64_t> counts[SystemCounts::size];
};

/// What a node needs once scopes have ended out of order: see overlap.hpp.
struct Overlap {
  enum class Fate : std::uint8_t { stays, is_parked, ends, is_gone };

  SingleWriter<Node*> moved_to;  // The node that has taken over its open call.
  SingleWriter<Node*> origin;    // The other way round.
  SingleWriter<Tick> ended_at;   // On another thread.
  Node* next = nullptr;          // Among those that ended so, or in a ring of spares.
  Node* above = nullptr;         // On the stack, while that is rearranged.
  Fate fate = Fate::stays;
};

struct TrendSeries;

struct NodeAnnex {
  DeclaredWork work;
  PastThreads past;
  Overlap overlap;
  SingleWriter<const Tag*> tags;
  SingleWriter<const Tag*> alias;  // Its value is shown in place of the name that finds the node.
  SingleWriter<Attachment*> attachments;
  SingleWriter<RusageSums*> system;
  SingleWriter<TrendSeries*> series;
  SingleWriter<std::uint64_t> path;       // A hash of the names above it: see node_tree.hpp.
  SingleWriter<const Node*> measurement;  // The top node of the measurement that it is in.
  SingleWriter<std::uint64_t> run;        // Which call of `measure` its calls are from.
  SingleWriter<long>
      thread_mark;  // Of a measurement's top node while it is open: see measurement.hpp.
  SingleWriter<double>
      observers_cost;  // The ticks that observers were measured to add to a timed call.
  std::uint32_t cost_in_clock_reads =
      0;                      // What another extension is taken to add, for choosing a stride.
  bool always_timed = false;  // An extension needs every call.
};

/// `thread` is the caller's, and need not own the node. Null when out of memory.
inline NodeAnnex* annex_of(Node& node, Thread& thread) noexcept {
  if (PERFSCOPE_UNLIKELY(node.annex.load() == nullptr)) {
    node.annex.compare_exchange(nullptr, create<NodeAnnex>(thread.arena));
  }
  return node.annex.load();
}

inline const Node* measurement_of(const Node& node) noexcept {
  const NodeAnnex* const annex = node.annex.load();
  return annex != nullptr ? annex->measurement.load() : nullptr;
}

/// A measurement's nodes are used again by the next one from the same place.
inline bool is_of_earlier_measurement(const Node& node) noexcept {
  const Node* const top = measurement_of(node);
  return top != nullptr && node.annex.load()->run.load() != top->annex.load()->run.load();
}

inline std::optional<Direction> direction_of(RegionType type) noexcept {
  if (type.direction_code == 0) return std::nullopt;
  return static_cast<Direction>(type.direction_code - 1);
}

inline std::string_view shown_name(const Node& node) noexcept {
  const NodeAnnex* const annex = node.annex.load();
  const Tag* const alias = annex != nullptr ? annex->alias.load() : nullptr;
  return alias != nullptr ? alias->value : node.name();
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
