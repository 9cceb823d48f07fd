// What a GPU scope does as it begins and ends.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_SCOPES_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_SCOPES_HPP

#include <cstdint>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/log_writer.hpp>
#include <string_view>
#include <utility>

#include "../call.hpp"
#include "../dispatch.hpp"
#include "../transfer_content/copy.hpp"
#include "extension.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

class DeviceState;

/// The streams on which a thread has last timed work, by id. A reset destroys a device's streams,
/// so one that is met again needs no look-up of its device and no check for a reset.
class KnownStreams {
 public:
  /// Null for an unknown stream.
  [[nodiscard]] DeviceState* device_of(std::uint64_t id) const noexcept {
    for (const Entry& each : entries_) {
      if (each.id == id) return each.device;
    }
    return nullptr;
  }

  void add(std::uint64_t id, DeviceState& device) noexcept {
    entries_[added_++ % capacity] = {id, &device};
  }

 private:
  static constexpr unsigned capacity = 32;

  struct Entry {
    std::uint64_t id;
    DeviceState* device;
  };

  Entry entries_[capacity]{};
  unsigned added_ = 0;
};

inline thread_local KnownStreams known_streams;

// When the host's side of an asynchronous copy may be read.

/// Only until `copy_async` returns is a buffer sure to be alive. By then a copy to pageable memory
/// is complete. One to pinned memory is not, and waiting for it would block the program.
inline void offer_content(const Call& call) noexcept {
  Thread* const thread = cached_thread();
  Inspector* const inspector = find_inspector(thread);
  if (inspector == nullptr) return;
  Copy copy{call.copied_to, call.copied_from, call.bytes};
  const bool was_captured = call.untimed_because == &GpuCalls::skipped;
  const bool fetches = call.node->type.has(Direction::to_host);
  copy.lands_later = fetches && (call.host_memory != Memory::pageable || was_captured);
  if (call.host_memory && !was_captured && !copy.lands_later)
    copy.content = fetches ? copy.to : copy.from;
  inspector->inspect(*thread, *call.node, copy);
}

}  // namespace detail::gpu
// Defines the functions of call.hpp: what a GPU scope does as it begins and ends.

namespace detail::gpu {

/// Null when out of memory.
inline GpuExtension* extension_of(Runtime& runtime) noexcept {
  if (PERFSCOPE_UNLIKELY(runtime.extension.load() == nullptr)) {
    runtime.extension.store(static_cast<GpuExtension*>(find_extension(
        runtime.name, [&runtime] { return new (std::nothrow) GpuExtension(runtime); })));
    keep_loaded(&runtime);
  }
  return runtime.extension.load();
}

/// Handlers run in reverse order, so one that is added once the runtime is up runs before its
/// teardown.
PERFSCOPE_OUT_OF_LINE inline void close_at_exit(GpuExtension& extension) noexcept {
  if (extension.closes_at_exit.compare_exchange(false, true))
    at_exit([](void* own) { static_cast<GpuExtension*>(own)->close(); }, &extension);
}

/// Null if work can be timed on the stream, else the reason why not.
inline Cause check_stream(RuntimeGuard& guard, Queue stream) noexcept {
  bool capturing = false;
  const Code code = guard.call(&Runtime::is_capturing, stream, capturing);
  if (code == success) return capturing ? &GpuCalls::skipped : nullptr;
  if (code == capture_implicit) return &GpuCalls::skipped;
  return code == unloading ? &GpuCalls::lost : &GpuCalls::failed;
}

inline DeviceState& find_device(GpuExtension& extension, RuntimeGuard& guard,
                                Queue stream) noexcept {
  int index = 0;
  return guard.device_of(stream, index) == success ? extension.device(index)
                                                   : extension.no_device();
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

/// The first look-up loads the kernel, which can take long, so the mutex is not held for it.
PERFSCOPE_OUT_OF_LINE inline const KernelFacts* look_up_kernel(RuntimeGuard& guard,
                                                               DeviceState& device,
                                                               const void* kernel) noexcept {
  {
    const Lock lock(device.mutex);
    for (const DeviceState::KnownKernel* each = device.kernels; each != nullptr;
         each = each->next) {
      if (each->address == kernel) return &each->facts;
    }
  }
  KernelFacts facts;
  bool found = false;
  guard.on_helper_thread([&](RuntimeGuard& own) {
    found = own.call_relaxed(&Runtime::describe_kernel, kernel, facts) == success;
  });
  if (!found) return nullptr;
  const Lock lock(device.mutex);
  auto* const added = create<DeviceState::KnownKernel>(device.arena);
  if (added == nullptr) return nullptr;
  *added = {kernel, facts, device.kernels};
  device.kernels = added;
  return &added->facts;
}

inline Configuration* find_configuration(RuntimeGuard& guard, DeviceStats& stats,
                                         const Geometry& geometry,
                                         const Timebase& timebase) noexcept {
  std::size_t count = 0;
  for (Configuration* each = stats.configurations; each != nullptr; each = each->next, ++count) {
    if (each->has(geometry)) return each;
  }
  DeviceState& device = device_of(stats);
  const bool has_room = count < DeviceStats::max_configurations;
  const Tick start = has_room ? timebase.now() : 0;
  const KernelFacts* const kernel =
      has_room ? look_up_kernel(guard, device, geometry.kernel) : nullptr;
  const Lock lock(device.mutex);
  if (!has_room) ++stats.unlisted_launches;
  if (kernel != nullptr)
    stats.counts.load += timebase.rate()(Interval{start, timebase.now()}.length());
  auto* const added = kernel != nullptr ? create<Configuration>(device.arena) : nullptr;
  if (added == nullptr) return nullptr;
  added->geometry = geometry;
  added->kernel = kernel;
  added->next = std::exchange(stats.configurations, added);
  return added;
}

/// `known` is the stream's device, if that cannot have been reset.
inline void record_start(RuntimeGuard& guard, Call& call, GpuExtension& extension, Thread& thread,
                         Node& node, const Geometry& geometry, DeviceState* known) noexcept {
  DeviceState& device = known != nullptr ? *known : find_device(extension, guard, call.stream);
  call.stats = find_stats(thread, node, extension, device);
  if (call.stats == nullptr || &device == &extension.no_device()) return;
  // Before the start is recorded, so that loading the kernel is not timed as running it.
  if (geometry.kernel != nullptr)
    call.configuration =
        find_configuration(guard, *call.stats, geometry, thread.registry->timebase);
  {
    const Lock lock(device.mutex);
    if (known != nullptr || device.check_for_reset(guard)) device.take_pair(guard, call);
  }
  if (PERFSCOPE_UNLIKELY(!extension.closes_at_exit.load())) close_at_exit(extension);
  if (call.pair == nullptr) return;

  if (guard.call(&Runtime::record, call.pair->start, call.stream) == success) {
    call.untimed_because = nullptr;
  } else {
    const Lock lock(device.mutex);
    device.hand_in(*std::exchange(call.pair, nullptr), nullptr);
  }
}

inline void start_on_stream(RuntimeGuard& guard, Call& call, GpuExtension& extension,
                            Thread& thread, Node& node, const Geometry& geometry) noexcept {
  std::uint64_t id = 0;
  if (is_created(call.stream)) guard.call(&Runtime::id_of, call.stream, id);
  DeviceState* const known = id != 0 ? known_streams.device_of(id) : nullptr;
  const auto start = [&](RuntimeGuard& own) {
    record_start(own, call, extension, thread, node, geometry, known);
  };
  if (id == 0 || known != nullptr) return start(guard);
  // An old driver fails to tell a new stream's device, and the guess may be wrong.
  guard.on_helper_thread(start);
  if (call.pair != nullptr) known_streams.add(id, device_of(*call.stats));
}

inline void start_timing(Call& call, GpuExtension& extension, Thread& thread, Node& node,
                         const Geometry& geometry) noexcept {
  RuntimeGuard guard(*call.runtime, extension.health);
  guard.allow_pending_error();
  call.earlier_error = guard.pending();
  // First, because asking a capturing stream for its id or device invalidates the capture.
  call.untimed_because = check_stream(guard, call.stream);
  if (call.untimed_because == nullptr) {
    call.untimed_because = &GpuCalls::failed;
    start_on_stream(guard, call, extension, thread, node, geometry);
  }
  if (call.stats == nullptr)
    call.stats = find_stats(thread, node, extension, extension.no_device());
}

/// Null if the stop was recorded, else the reason why not.
inline Cause stop_timing(const Call& call, GpuExtension& extension) noexcept {
  RuntimeGuard guard = call.accepted
                           ? RuntimeGuard(*call.runtime, extension.health, call.earlier_error)
                           : RuntimeGuard(*call.runtime, extension.health);
  if (call.single_call && !call.accepted) return &GpuCalls::failed;
  // Any other error comes from the scope's own work.
  if (guard.pending() == call.earlier_error) guard.allow_pending_error();
  if (!call.single_call) {
    {
      DeviceState& device = device_of(*call.stats);
      const Lock lock(device.mutex);
      if (!device.check_for_reset(guard)) return &GpuCalls::failed;
      if (!device.has_events_of(*call.pair)) return &GpuCalls::lost;
    }
    if (const auto obstacle = check_stream(guard, call.stream)) return obstacle;
  }
  return guard.call(&Runtime::record, call.pair->stop, call.stream) == success ? nullptr
                                                                               : &GpuCalls::failed;
}

inline void submit(const Call& call) noexcept {
  DeviceStats& stats = *call.stats;
  const CallLog& on_host = call.node->calls;
  const std::uint32_t stride = call.stride;
  const Lock lock(stats.device->mutex);
  if (call.pair != nullptr && call.untimed_because == nullptr &&
      !device_of(stats).has_events_of(*call.pair)) {
    stats.counts.lost += stride;
  } else {
    stats.counts.*(call.untimed_because != nullptr ? call.untimed_because : &GpuCalls::pending) +=
        stride;
  }
  if (call.host_memory) {
    (*call.host_memory == Memory::pinned ? stats.counts.pinned_bytes
                                         : stats.counts.pageable_bytes) += stride * call.bytes;
  }
  if (call.configuration != nullptr && call.untimed_because != &GpuCalls::failed)
    call.configuration->calls += stride;
  if (call.pair == nullptr) return;

  EventPair& pair = *call.pair;
  pair.use = call.untimed_because == nullptr ? EventPair::Use::call : EventPair::Use::abandoned;
  if (pair.is_wrapper) stats.counts.wrappers += stride;
  pair.resets = stats.resets;
  pair.configuration = call.configuration;
  pair.bytes = call.bytes;
  pair.stride = stride;
  pair.traced = thread_cache.thread->filter->tracing && measurement_of(*call.node) == nullptr &&
                log_size(on_host) >= 2;
  if (pair.traced) pair.launched = last_call(on_host).begin;

  const bool per_thread = reinterpret_cast<std::uintptr_t>(call.stream) == per_thread_stream;
  const void* const line = per_thread ? static_cast<void*>(thread_cache.thread) : call.stream;
  device_of(stats).hand_in(pair, &line);
}

// The host time is read inside all this, so that it is the program's own time to enqueue.

inline void begin_scope(Call& call, const Name& name, const Geometry& geometry) noexcept {
  Thread* const thread = recording_thread();
  Node* const node = thread != nullptr ? find_child(*thread, name) : nullptr;
  if (node == nullptr || node->filtered_out) return;
  if (GpuExtension* const extension = node->will_skip() ? nullptr : extension_of(*call.runtime))
    start_timing(call, *extension, *thread, *node, geometry);
  call.node = begin_call(*thread, node);
  call.stride = stride_of(node->calls);
}

inline void end_scope(Call& call) noexcept {
  leave(*call.node);
  if (call.pair != nullptr)
    call.untimed_because = stop_timing(call, *call.runtime->extension.load());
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

inline constexpr Scopes own_scopes{&begin_scope, &end_scope, &locate_copy, &finish_scopes};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

extern "C" __attribute__((weak)) PERFSCOPE_PER_MODULE const void* PERFSCOPE_GPU_SCOPES() {
  return &perfscope::detail::gpu::own_scopes;
}

#endif
