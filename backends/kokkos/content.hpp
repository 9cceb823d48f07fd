// When the host's side of a deep copy may be read.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_CONTENT_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_CONTENT_HPP

#include <perfscope/backends/values/copy.hpp>
#include <perfscope/support/macros.hpp>
#include <utility>

#include "kernels.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::kokkos {

/// A fill has no `from`.
PERFSCOPE_PER_MODULE inline thread_local Copy copy_under_way;

/// The size that Kokkos reports fits neither side of a strided or converting copy, so it is
/// trusted only where it is that of the allocation.
PERFSCOPE_PER_MODULE inline bool is_whole_host_view(const void* data,
                                                    std::uint64_t bytes) noexcept {
  bool whole = false;
  with_tables([&](const Tool::Tables& tables) {
    for (const SpaceLedger& each : tables.ledgers)
      whole = whole || (is_host_memory(each.name) && each.is_whole_allocation(data, bytes));
  });
  return whole;
}

/// At the end of a deep copy, while its views are still alive.
PERFSCOPE_PER_MODULE inline void offer_content(Thread& thread, Node& node) noexcept {
  Inspector* const inspector = find_inspector(&thread);
  Copy copy = std::exchange(copy_under_way, {});
  if (inspector == nullptr || copy.to == nullptr || copy.to == copy.from) return;
  const bool fetches = node.sort.direction() == Direction::to_host;
  const void* const side = fetches ? copy.to : copy.from;
  copy.lands_later = fetches && !thread_state.fenced;
  if (side != nullptr && !copy.lands_later && is_whole_host_view(side, copy.bytes))
    copy.content = side;
  inspector->inspect(thread, node, copy);
}

}  // namespace detail::kokkos
PERFSCOPE_END_NAMESPACE

#endif
