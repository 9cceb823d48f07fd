// When the host's side of an asynchronous copy may be read.

#ifndef PERFSCOPE_BACKENDS_GPU_CONTENT_HPP
#define PERFSCOPE_BACKENDS_GPU_CONTENT_HPP

#include <perfscope/backends/values/copy.hpp>
#include <perfscope/recorder/hot_path.hpp>
#include <perfscope/support/macros.hpp>

#include "call.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::gpu {

/// Only until `copy_async` returns is a buffer sure to be alive. By then a copy to pageable memory
/// is complete. One to pinned memory is not, and waiting for it would block the program.
inline void offer_content(const Call& call) noexcept {
  Thread* const thread = cached_thread();
  Inspector* const inspector = find_inspector(thread);
  if (inspector == nullptr) return;
  Copy copy{call.copied_to, call.copied_from, call.bytes};
  const bool was_captured = call.untimed_because == &GpuCalls::skipped;
  const bool fetches = call.node->sort.direction() == Direction::to_host;
  copy.lands_later = fetches && (call.host_memory != Memory::pageable || was_captured);
  if (call.host_memory && !was_captured && !copy.lands_later)
    copy.content = fetches ? copy.to : copy.from;
  inspector->inspect(*thread, *call.node, copy);
}

}  // namespace detail::gpu
PERFSCOPE_END_NAMESPACE

#endif
