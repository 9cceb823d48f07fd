// Regions, deep copies and events. Kokkos's ends do not say what they end.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_REGIONS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_REGIONS_HPP

#include <cstdint>
#include <perfscope/backends/gpu/transfer_content/copy.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/base/strings.hpp>
#include <perfscope/detail/record/begin_end.hpp>
#include <perfscope/detail/record/hindsight.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <string_view>
#include <utility>

#include "kernels.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::kokkos {

/// A fill has no `from`.
inline thread_local Copy copy_under_way;

/// The size that Kokkos reports fits neither side of a strided or converting copy, so it is
/// trusted only where it is that of the allocation.
inline bool is_whole_host_view(const void* data, std::uint64_t bytes) noexcept {
  bool whole = false;
  with_tables([&](const Tool::Tables& tables) {
    for (const SpaceLedger& each : tables.ledgers)
      whole = whole || (is_host_memory(each.name) && each.is_whole_allocation(data, bytes));
  });
  return whole;
}

/// At the end of a deep copy, while its views are still alive.
inline void offer_content(Thread& thread, Node& node) noexcept {
  Inspector* const inspector = find_inspector(&thread);
  Copy copy = std::exchange(copy_under_way, {});
  if (inspector == nullptr || copy.to == nullptr || copy.to == copy.from) return;
  const bool fetches = node.type.has(Direction::to_host);
  const void* const side = fetches ? copy.to : copy.from;
  copy.lands_later = fetches && !thread_state.fenced;
  if (side != nullptr && !copy.lands_later && is_whole_host_view(side, copy.bytes))
    copy.content = side;
  inspector->inspect(thread, node, copy);
}

/// The calling thread, with no deep copy left open. Kokkos does not end one that throws.
inline Thread* thread_outside_copies() noexcept {
  Thread* const thread = this_thread();
  const Node* const failed = std::exchange(thread_state.copy, nullptr);
  if (thread != nullptr && thread->current.owner_read() == failed) end_innermost(*thread);
  return thread;
}

inline void push_region(const char* label) noexcept {
  Thread* const thread = thread_outside_copies();
  if (thread == nullptr) return;
  Node* const node = thread->filter->enable
                         ? find_child(*thread, make_name(TextView(label).text, Kind::host))
                         : nullptr;
  begin_unscoped(*thread, node, OpenedBy::plugin);
}

/// Ends only the innermost call, and only if it was pushed.
inline void pop_region() noexcept {
  Thread* const thread = thread_outside_copies();
  if (thread == nullptr) return;
  const Node& innermost = *thread->current.owner_read();
  const Match match = match_end(*thread, OpenedBy::plugin);
  if (match.node == &innermost) return end_innermost(*thread);
  if (match.unrecorded || !thread->filter->enable) return;
  run_guarded([&] {
    const std::string where =
        innermost.is_root() ? "" : concatenate(" in ", quoted(shown_name(innermost)));
    thread->registry->notes.add(
        "popRegion",
        concatenate("A Kokkos popRegion", where, " has no pushRegion there; it is ignored."));
  });
}

/// The program's own scopes stay open, and so do the regions around them.
PERFSCOPE_OUT_OF_LINE inline void end_regions_left_open() noexcept {
  Thread* const thread = thread_outside_copies();
  while (thread != nullptr && thread->current.owner_read()->opened_by == OpenedBy::plugin) {
    const Node& node = *thread->current.owner_read();
    end_innermost(*thread);
    thread->registry->warn(node.name(),
                           "was pushed but never popped, and ends at Kokkos::finalize");
  }
}

inline void mark_event(const char* label) noexcept {
  Thread* const thread = recording_thread();
  if (thread == nullptr) return;
  const Tick now = thread->registry->timebase.now();
  add_finished_call(*thread, find_child(*thread, make_name(TextView(label).text, Kind::event)),
                    {now, now});
}

struct CopySide {
  std::string_view space;
  TextView label;
  const void* data;
};

inline Direction direction_of(const CopySide& to, const CopySide& from) noexcept {
  if (is_host_memory(to.space))
    return is_host_memory(from.space) ? Direction::host_to_host : Direction::to_host;
  return is_host_memory(from.space) ? Direction::to_device : Direction::device_to_device;
}

inline void begin_copy(const CopySide& to, CopySide from, std::uint64_t bytes) noexcept {
  Thread* const thread = thread_outside_copies();
  if (thread == nullptr) return;
  // Kokkos reports a fill as a copy from the host, under one of these labels.
  const bool is_fill = from.label.text == "Scalar" || from.label.text == "(none)";
  if (is_fill) from.space = to.space;
  const Direction direction = direction_of(to, from);

  Node* node = nullptr;
  if (thread->filter->enable) {
    // The key tells the rest, so that no name is put together at every call.
    Name name = make_name(to.label.text, is_fill ? Kind::kernel : RegionType(direction));
    name.key ^= mix(hash(from.label.text), mix(hash(to.space), hash(from.space)));
    node = find_child(*thread, name);
  }
  if (node != nullptr && is_undescribed(*node)) {
    run_guarded(
        [&] { set_alias(*thread, *node, concatenate(to.label.text, " <- ", from.label.text)); });
    add_tag(*thread, *node, "to", to.space);
    if (!is_fill) add_tag(*thread, *node, "from", from.space);
  }
  // A view and its mirror are one on a host space. Kokkos reports that copy, but does not make it.
  thread_state.copy_bytes = to.data != nullptr && to.data == from.data ? 0 : bytes;
  thread_state.fenced = thread_state.copy_ran_kernel = false;
  thread_state.copy_needs_no_fence = direction == Direction::host_to_host ||
                                     (node != nullptr && gpu::hand_to_tracer(*thread, *node));
  copy_under_way = {to.data, is_fill ? nullptr : from.data, bytes};
  thread_state.copy = begin_call(*thread, node);
}

/// Kokkos reports a view's span, which for a strided one is far more than its elements.
inline bool has_true_size() noexcept {
  if (!thread_state.copy_ran_kernel) return true;
  const Copy& copy = copy_under_way;
  bool is_whole[2]{};
  with_tables([&](const Tool::Tables& tables) {
    for (const SpaceLedger& each : tables.ledgers) {
      is_whole[0] = is_whole[0] || each.is_whole_allocation(copy.to, copy.bytes);
      is_whole[1] =
          is_whole[1] || (copy.from != nullptr && each.is_whole_allocation(copy.from, copy.bytes));
    }
  });
  return is_whole[0] && is_whole[1];
}

inline void tag_once(Thread& thread, Node& node, std::string_view key,
                     std::string_view value) noexcept {
  const NodeAnnex* const annex = node.annex.owner_read();
  const Tag* tag = annex != nullptr ? annex->tags.owner_read() : nullptr;
  while (tag != nullptr && tag->key != key) tag = tag->next;
  if (tag == nullptr) add_tag(thread, node, key, value);
}

inline void end_copy() noexcept {
  Node* const node = std::exchange(thread_state.copy, nullptr);
  Thread* const thread = node != nullptr ? this_thread() : nullptr;
  if (thread == nullptr) return;
  leave(*node);
  add_amount(*node, Amount::bytes, static_cast<double>(thread_state.copy_bytes));
  if (!has_true_size()) tag_once(*thread, *node, "size", "unknown");
  offer_content(*thread, *node);
  if (thread_state.copy_needs_no_fence || thread_state.fenced) return;
  // With no fence in it, the copy may still be under way.
  tag_once(*thread, *node, "timing", "launch");
}

}  // namespace detail::kokkos
PERFSCOPE_END_PRIVATE

#endif
