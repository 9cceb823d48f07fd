// Regions, deep copies and events. Kokkos's ends do not say what they end.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_REGIONS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_REGIONS_HPP

#include <cstdint>
#include <cstring>
#include <perfscope/recorder/attach.hpp>
#include <perfscope/recorder/team.hpp>
#include <perfscope/recorder/unscoped.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text_view.hpp>
#include <string_view>

#include "content.hpp"
#include "kernels.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace kokkos {

PERFSCOPE_PER_MODULE inline void push_region(const char* label) noexcept {
  Thread* const thread = this_thread();
  if (thread == nullptr) return;
  Node* const node = thread->filter->enable
                         ? find_child(*thread, make_name(TextView(label).text, Kind::host))
                         : nullptr;
  begin_unscoped(*thread, node, Opener::plugin);
}

/// Ends only the innermost call, and only if Kokkos began it. Returns its node.
PERFSCOPE_PER_MODULE inline Node* end_own(Thread& thread) noexcept {
  const Match match = match_end(thread, Opener::plugin, [](const Node&) { return true; });
  if (match.node == thread.current.own()) {
    end_innermost(thread);
    return match.node;
  }
  if (match.unrecorded || !thread.filter->enable) return nullptr;
  shielded([&] {
    const Node& innermost = *thread.current.own();
    const std::string where =
        innermost.is_root() ? "" : concatenate(" in ", quoted(shown_name(innermost)));
    thread.registry->notes.add(
        "popRegion",
        concatenate("A Kokkos popRegion", where, " has no pushRegion there; it is ignored."));
  });
  return nullptr;
}

PERFSCOPE_PER_MODULE inline void pop_region() noexcept {
  if (Thread* const thread = this_thread()) end_own(*thread);
}

/// The program's own scopes stay open, and so do the regions around them.
PERFSCOPE_COLD void end_regions_left_open() noexcept {
  Thread* const thread = this_thread();
  while (thread != nullptr && thread->current.own()->opener == Opener::plugin) {
    const Node& node = *thread->current.own();
    end_innermost(*thread);
    thread->registry->warn(node.name(),
                           "was pushed but never popped, and ends at Kokkos::finalize");
  }
}

PERFSCOPE_PER_MODULE inline void mark_event(const char* label) noexcept {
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

PERFSCOPE_PER_MODULE inline void begin_copy(const CopySide& to, CopySide from,
                                            std::uint64_t bytes) noexcept {
  Thread* const thread = this_thread();
  if (thread == nullptr) return;
  if (from.label.text == "Scalar") from.space = to.space;  // A fill: the bytes cross no link.

  Node* node = nullptr;
  if (thread->filter->enable) {
    // The key tells the rest, so that no name is put together at every call.
    Name name = make_name(to.label.text, Sort(direction_of(to, from)));
    name.key ^= mix(hash(from.label.text), mix(hash(to.space), hash(from.space)));
    node = find_child(*thread, name);
  }
  if (node != nullptr && is_undescribed(*node)) {
    shielded(
        [&] { set_alias(*thread, *node, concatenate(to.label.text, " <- ", from.label.text)); });
    add_tag(*thread, *node, "to", to.space);
    add_tag(*thread, *node, "from", from.space);
  }
  if (node != nullptr && !node->filtered_out)
    add_amount(*node, Amount::bytes, static_cast<double>(bytes));
  thread_state.fenced = false;
  copy_under_way = {to.data, from.label.text == "Scalar" ? nullptr : from.data, bytes};
  begin_unscoped(*thread, node, Opener::plugin);
}

PERFSCOPE_PER_MODULE inline void end_copy() noexcept {
  Thread* const thread = this_thread();
  Node* const node = thread != nullptr ? end_own(*thread) : nullptr;
  if (node != nullptr) offer_content(*thread, *node);
  if (node == nullptr || node->sort.direction() == Direction::host_to_host || thread_state.fenced)
    return;
  // With no fence in it, the copy may still be under way.
  const Extras* const extras = node->extras.own();
  const Tag* const newest = extras != nullptr ? extras->tags.own() : nullptr;
  if (newest != nullptr && newest->key != "timing") add_tag(*thread, *node, "timing", "launch");
}

}  // namespace kokkos

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
