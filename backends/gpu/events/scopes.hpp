// What a GPU scope does as it begins and ends.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_SCOPES_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_SCOPES_HPP

#include <cstdint>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/log_writer.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <utility>

#include "../call.hpp"
#include "../dispatch.hpp"
#include "../tracer.hpp"
#include "../transfer_content/copy.hpp"
#include "endings.hpp"
#include "extension.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// Only until `copy_async` returns is a buffer sure to be alive. A copy to pageable memory is
/// allowed to block until it is done, and so is waited for. Waiting for one to pinned memory could
/// hang the program.
inline void offer_content(const Call& call) noexcept {
  Thread* const thread = cached_thread();
  Inspector* const inspector = find_inspector(thread);
  if (inspector == nullptr) return;
  Copy copy{call.copied_to, call.copied_from, call.bytes};
  const bool was_captured = call.untimed_because == &GpuCalls::skipped;
  const bool fetches = call.node->type.has(Direction::to_host);
  const auto has_landed = [&call] {
    RuntimeGuard guard(*call.runtime, call.runtime->extension.load()->health);
    return guard.call_relaxed(&Runtime::synchronize, call.stream) == success;
  };
  copy.lands_later =
      fetches && (call.host_memory != Memory::pageable || was_captured || !has_landed());
  if (call.host_memory && !was_captured && !copy.lands_later)
    copy.content = fetches ? copy.to : copy.from;
  inspector->inspect(*thread, *call.node, copy);
}

/// Null when out of memory.
inline GpuExtension* extension_of(Runtime& runtime) noexcept {
  if (PERFSCOPE_UNLIKELY(runtime.extension.load() == nullptr)) {
    runtime.extension.store(static_cast<GpuExtension*>(find_extension(
        runtime.name, [&runtime] { return new (std::nothrow) GpuExtension(runtime); })));
    keep_loaded(&runtime);
  }
  return runtime.extension.load();
}

/// Null if work can be timed on the stream, else the reason why not.
inline Cause check_stream(RuntimeGuard& guard, Queue stream) noexcept {
  bool capturing = false;
  const Code code = guard.call(&Runtime::is_capturing, stream, capturing);
  if (code == success) return capturing ? &GpuCalls::skipped : nullptr;
  if (code == capture_implicit) return &GpuCalls::skipped;
  return code == unloading ? &GpuCalls::lost : &GpuCalls::failed;
}

/// A scope's share of its stream is what the scopes inside it leave, which cannot be worked out if
/// they are sampled separately.
PERFSCOPE_OUT_OF_LINE inline void keep_nested_scopes_timed(Node& node,
                                                           const GpuExtension& extension) noexcept {
  for (const Node* outer = node.outer; outer != nullptr; outer = outer->outer) {
    if (find_attachment<DeviceStats>(*outer, extension) == nullptr) continue;
    node.annex.owner_read()->always_timed = outer->annex.owner_read()->always_timed = true;
    return;
  }
}

inline DeviceStats* find_stats(Thread& thread, Node& node, GpuExtension& extension,
                               DeviceState& device) noexcept {
  auto* const known = find_attachment<DeviceStats>(
      node, extension, [&device](const DeviceStats& each) { return each.device == &device; });
  if (known != nullptr) return known;
  return add_attachment<DeviceStats>(thread, node, extension, [&](DeviceStats& added) {
    added.device = &device;
    added.type = node.type;
    added.thread_number = thread.number;
    node.annex.owner_read()->cost_in_clock_reads = 500;  // Several calls of the runtime.
    keep_nested_scopes_timed(node, extension);
  });
}

/// The program can change a kernel's carve-out at any time, which matters only if it uses shared
/// memory. The first look-up loads the kernel, which can take long, so the mutex is not held for
/// it.
inline Configuration* find_configuration(RuntimeGuard& guard, DeviceStats& stats,
                                         const Geometry& geometry,
                                         const Timebase& timebase) noexcept {
  Configuration* const known = stats.find(geometry, nullptr);
  if (known != nullptr && known->kernel.resources.static_shared_bytes + geometry.shared_bytes == 0)
    return known;
  const bool has_room = stats.configuration_count < GpuExtension::max_configurations;
  const Tick start = timebase.now();
  KernelFacts facts;
  bool found = false;
  if (known != nullptr || has_room)
    guard.on_helper_thread([&](RuntimeGuard& own) {
      found = own.call_relaxed(&Runtime::describe_kernel, geometry.kernel, facts) == success;
    });
  if (Configuration* const same = found ? stats.find(geometry, &facts) : known) return same;
  const Lock lock(stats.device->mutex);
  if (!has_room) ++stats.unlisted_launches;
  if (!has_room || !found) return nullptr;
  stats.counts.load += timebase.rate()(Interval{start, timebase.now()}.length());
  return stats.add(geometry, facts, stats.device->arena);
}

inline void record_start(RuntimeGuard& guard, Call& call, GpuExtension& extension, Thread& thread,
                         Node& node, const Geometry& geometry) noexcept {
  EventPool* const pool = extension.pool_of(guard, call.stream);
  if (pool == nullptr) return;
  call.stats = find_stats(thread, node, extension, pool->device);
  if (call.stats == nullptr) return;
  if (PERFSCOPE_UNLIKELY(!extension.watches_for_endings.load())) watch_for_endings(extension);
  // Before the start is recorded, so that loading the kernel is not timed as running it.
  if (geometry.kernel != nullptr && !call.is_traced)
    call.configuration =
        find_configuration(guard, *call.stats, geometry, thread.registry->timebase);
  {
    const Lock lock(pool->device.mutex);
    pool->take_pair(guard, call);
  }
  if (call.pair == nullptr) return;

  if (guard.call(&Runtime::record, call.pair->start, call.stream) == success) {
    call.untimed_because = nullptr;
  } else {
    const Lock lock(pool->device.mutex);
    pool->hand_in(*std::exchange(call.pair, nullptr), nullptr);
  }
}

inline void start_timing(Call& call, GpuExtension& extension, Thread& thread, Node& node,
                         const Geometry& geometry) noexcept {
  RuntimeGuard guard(*call.runtime, extension.health);
  guard.allow_pending_error();
  call.earlier_error = guard.pending();
  // First, because asking a capturing stream for its context may invalidate the capture. If it is
  // the program's first call, it also starts the driver, and with it any tracer.
  call.untimed_because = check_stream(guard, call.stream);
  call.is_traced = hand_to_tracer(thread, node);
  if (call.untimed_because == nullptr) {
    call.untimed_because = &GpuCalls::failed;
    record_start(guard, call, extension, thread, node, geometry);
  }
  if (call.stats == nullptr)
    call.stats = find_stats(thread, node, extension, extension.no_device());
}

/// Null if the scope's work was accepted and not captured.
inline Cause check_work(const Call& call, Health& health) noexcept {
  RuntimeGuard guard(*call.runtime, health);
  // Any other error comes from the scope's own work.
  if (guard.pending() == call.earlier_error) guard.allow_pending_error();
  return check_stream(guard, call.stream);
}

/// Null if the stop was recorded, else the reason why not. On an idle stream, whatever the host
/// does before the record counts as the work's time. So the work is checked afterwards, unless a
/// record could erase the program's error, or break a capture that has begun on another stream.
inline Cause record_stop(const Call& call, Health& health) noexcept {
  if (call.single_call && !call.accepted) return &GpuCalls::failed;
  if (!call.pair->pool->has_events_of(*call.pair)) return &GpuCalls::lost;
  const bool checks_first = !call.runtime->keeps_errors || is_legacy(call.stream);
  if (const Cause obstacle = !call.single_call && checks_first ? check_work(call, health) : nullptr)
    return obstacle;
  {
    RuntimeGuard guard(*call.runtime, health, call.earlier_error);
    guard.allow_pending_error();
    if (guard.call(&Runtime::record, call.pair->stop, call.stream) != success)
      return &GpuCalls::failed;
  }
  return call.single_call || checks_first ? nullptr : check_work(call, health);
}

inline void stop_scope(Call& call) noexcept {
  if (call.pair == nullptr || call.stopped_at != 0) return;
  call.stopped_at = process_registry()->timebase.now();
  call.untimed_because = record_stop(call, call.runtime->extension.load()->health);
}

inline void count_submitted(const Call& call, GpuCalls& counts) noexcept {
  const bool is_lost = call.pair != nullptr && !call.pair->pool->has_events_of(*call.pair);
  counts.*(call.untimed_because != nullptr ? call.untimed_because
           : is_lost                       ? &GpuCalls::lost
                                           : &GpuCalls::pending) += call.stride;
  if (call.host_memory)
    (*call.host_memory == Memory::pinned ? counts.pinned_bytes : counts.pageable_bytes) +=
        call.stride * call.bytes;
  if (call.configuration != nullptr && call.untimed_because != &GpuCalls::failed)
    call.configuration->calls += call.stride;
  if (call.pair != nullptr && call.pair->is_wrapper) counts.wrappers += call.stride;
}

inline void submit(const Call& call) noexcept {
  DeviceStats& stats = *call.stats;
  const CallLog& on_host = call.node->calls;
  const Lock lock(stats.device->mutex);
  if (!call.is_traced) count_submitted(call, stats.counts);
  if (call.pair == nullptr) return;

  EventPair& pair = *call.pair;
  pair.use = call.untimed_because != nullptr ? EventPair::Use::abandoned
             : call.is_traced                ? EventPair::Use::waiting
                                             : EventPair::Use::call;
  pair.resets = stats.resets;
  pair.configuration = call.configuration;
  pair.bytes = call.bytes;
  pair.stride = call.stride;
  pair.stopped = call.stopped_at;
  pair.traced = thread_cache.thread->filter->tracing && measurement_of(*call.node) == nullptr &&
                log_size(on_host) >= 2;
  if (pair.traced) pair.launched = last_call(on_host).begin;

  const bool per_thread = reinterpret_cast<std::uintptr_t>(call.stream) == per_thread_stream;
  const void* const line = per_thread ? static_cast<void*>(thread_cache.thread) : call.stream;
  pair.pool->hand_in(pair, &line);
}

// The host time leaves all this out, so that it is the program's own time to enqueue.

inline void begin_scope(Call& call, const Name& name, const Geometry& geometry) noexcept {
  Thread* const thread = recording_thread();
  Node* const node = thread != nullptr ? find_child(*thread, name) : nullptr;
  if (node == nullptr || node->filtered_out) return;
  if (GpuExtension* const extension = node->will_skip() ? nullptr : extension_of(*call.runtime))
    start_timing(call, *extension, *thread, *node, geometry);
  call.node = begin_call(*thread, node);
  call.stride = stride_of(node->calls);
}

/// Moves the end of a call that has just ended back to `tick`.
inline void end_at(CallLog& calls, Tick tick) noexcept {
  if (calls.is_open() || log_size(calls) < 2) return;
  const Interval call = last_call(calls);
  if (tick < call.begin || tick >= call.end) return;
  const SeqlockWriter writer(calls.version);
  calls.cursor.owner_read()[-1].store(tick);
}

inline void end_scope(Call& call) noexcept {
  const bool stops_now = call.pair != nullptr && call.stopped_at == 0;
  stop_scope(call);
  const Thread* const thread = this_thread();
  const bool is_innermost = thread != nullptr && thread->current.owner_read() == call.node;
  leave(*call.node);
  if (stops_now && is_innermost) end_at(call.node->calls, call.stopped_at);
  if (call.stats != nullptr) submit(call);
  if (call.node->type.kind == Kind::transfer)
    add_amount(*call.node, Amount::bytes, static_cast<double>(call.bytes));
  // Of a call that sampling skipped, it is not known whether it was only captured.
  if (call.copied_to != nullptr && call.stats != nullptr) offer_content(call);
}

inline CopyPath locate_copy(Runtime& runtime, const void* to, const void* from) noexcept {
  GpuExtension* const extension = recording_thread() != nullptr ? extension_of(runtime) : nullptr;
  if (extension == nullptr) return {};
  RuntimeGuard guard(runtime, extension->health);
  guard.allow_pending_error();
  const std::optional<Memory> target = guard.locate(to);
  const std::optional<Memory> source = guard.locate(from);
  if (!target || !source) return {};
  if (*target == Memory::device) {
    return *source == Memory::device ? CopyPath{Direction::device_to_device, {}}
                                     : CopyPath{Direction::to_device, source};
  }
  if (*source == Memory::device) return {Direction::to_host, target};
  return {Direction::host_to_host, *target == Memory::pageable ? target : source};
}

inline void finish_scopes(Runtime& runtime) noexcept {
  if (GpuExtension* const extension = extension_of(runtime))
    extension->collect(runtime, Collection::Goal::all_and_release);
}

inline constexpr Scopes own_scopes{&begin_scope, &stop_scope,    &end_scope,
                                   &locate_copy, &finish_scopes, &read_before_reset};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

extern "C" __attribute__((weak)) PERFSCOPE_PER_MODULE const void* PERFSCOPE_GPU_SCOPES() {
  return &perfscope::detail::gpu::own_scopes;
}

#endif
