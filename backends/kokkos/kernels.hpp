// Kernels and fences. Kokkos hands their begin's id back at their end.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_KERNELS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_KERNELS_HPP

#include <cstdint>
#include <perfscope/backends/gpu/tracer.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/base/strings.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/hindsight.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <string_view>
#include <utility>

#include "names.hpp"
#include "tool.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::kokkos {

enum class Construct : std::uint8_t { parallel_for, parallel_reduce, parallel_scan };

/// The low bits of an id. The rest is a Node's address, or a gpu::Call's for `events`.
enum class Timing : std::uint8_t { host, fenced, launch, events, traced };
inline constexpr std::uint64_t timing_bits = 7;

struct ThreadState {
  bool in_own_fence;
  Node* copy;  // The deep copy in progress. They do not nest.
  std::uint64_t copy_bytes;
  bool copy_needs_no_fence;  // To be timed: it is on the host, or a tracer sees it.
  bool copy_ran_kernel;  // As one between views that are not contiguous, or differ in layout, does.
  bool fenced;           // Since the last deep copy began.
  Node* wait_before_copy;
  Tick wait_began;
  gpu::Call call;  // Kokkos does not launch a kernel from inside a device kernel's launch.
};
inline thread_local ThreadState thread_state{};

/// Calls that differ in what they are tagged with get nodes of their own, and so are tagged once.
PERFSCOPE_ALWAYS_INLINE Name kernel_name(std::string_view text, std::uint32_t device,
                                         Construct construct, Timing timing) noexcept {
  Name name = make_name(text, Kind::kernel);
  name.key += std::uint64_t{device >> space_shift} << 16U |
              static_cast<std::uint64_t>(construct) << 24U |
              (1 + static_cast<std::uint64_t>(timing)) << 28U;
  return name;
}

PERFSCOPE_OUT_OF_LINE inline void describe_kernel(Thread& thread, Node& node, std::uint32_t device,
                                                  Construct construct, Timing timing) noexcept {
  const char* const constructs[] = {"parallel_for", "parallel_reduce", "parallel_scan"};
  const char* const timings[] = {"host", "fenced", "launch", "events", "traced"};
  run_guarded([&] {
    const bool always_mangled = tool() != nullptr && tool()->names_are_mangled.load();
    if (const auto readable = demangled(node.name(), always_mangled))
      set_alias(thread, node, *readable);
  });
  if (is_internal(shown_name(node))) add_tag(thread, node, "internal", "true");
  if (timing != Timing::host) add_tag(thread, node, "timing", timings[static_cast<int>(timing)]);
  add_tag(thread, node, "construct", constructs[static_cast<int>(construct)]);
  add_tag(thread, node, "space", execution_space(device));
}

/// Null if the kernel is not recorded.
PERFSCOPE_ALWAYS_INLINE Node* find_kernel(Thread& thread, const Name& name, std::uint32_t device,
                                          Construct construct, Timing timing) noexcept {
  Node* const node = find_child(thread, name);
  if (PERFSCOPE_UNLIKELY(node == nullptr)) return nullptr;
  if (PERFSCOPE_UNLIKELY(is_undescribed(*node)))
    describe_kernel(thread, *node, device, construct, timing);
  return node->filtered_out ? nullptr : node;
}

inline void fence_everything() noexcept {
  thread_state.in_own_fence = true;
  tool()->fence.load()(0);
  thread_state.in_own_fence = false;
}

PERFSCOPE_OUT_OF_LINE inline std::uint64_t begin_device_kernel(Thread& thread,
                                                               std::string_view text,
                                                               std::uint32_t device,
                                                               Construct construct) noexcept {
  Pairing pairing;
  with_tables([&](const Tool::Tables& tables) {
    for (const Pairing& each : tables.pairings) {
      if (each.device == device) pairing = each;
    }
  });
  gpu::Call& call = thread_state.call;
  const bool may_fence = thread.registry->settings.load()->config.kokkos_fence &&
                         tool() != nullptr && tool()->fence.load() != nullptr;
  const bool is_traced = gpu::find_tracer(*thread.registry) != nullptr &&
                         measurement_of(*thread.current.owner_read()) == nullptr;
  const Timing timing = is_traced                                            ? Timing::traced
                        : pairing.runtime != nullptr && call.node == nullptr ? Timing::events
                        : may_fence                                          ? Timing::fenced
                                                                             : Timing::launch;

  const Name name = kernel_name(text, device, construct, timing);
  Node* const node = find_kernel(thread, name, device, construct, timing);
  if (node == nullptr) return 0;
  if (timing == Timing::events) {
    call = {pairing.runtime, pairing.stream};
    gpu::begin(call, name, {});
    return reinterpret_cast<std::uintptr_t>(&call) | static_cast<std::uint64_t>(timing);
  }
  if (timing == Timing::traced) gpu::hand_to_tracer(thread, *node);
  if (timing == Timing::fenced) fence_everything();  // Earlier work is not this kernel's.
  return reinterpret_cast<std::uintptr_t>(begin_call(thread, node)) |
         static_cast<std::uint64_t>(timing);
}

template <Construct Which>
void begin_kernel(const char* label, std::uint32_t device, std::uint64_t* id) noexcept {
  Thread* const thread = recording_thread();
  *id = 0;
  if (thread == nullptr) return;
  const std::string_view text = TextView(label).text;
  if (PERFSCOPE_UNLIKELY(thread_state.copy != nullptr) && text.substr(0, 12) == "Kokkos::View")
    thread_state.copy_ran_kernel = true;
  if (runs_on_device(device)) {
    *id = begin_device_kernel(*thread, text, device, Which);
  } else {
    const Name name = kernel_name(text, device, Which, Timing::host);
    *id = reinterpret_cast<std::uintptr_t>(
        begin_call(*thread, find_kernel(*thread, name, device, Which, Timing::host)));
  }
}

/// A blocking deep copy first waits for all earlier work, in a fence that Kokkos names so.
inline bool precedes_copy(std::string_view fence) noexcept {
  return thread_state.copy != nullptr && !thread_state.fenced &&
         (matches("* pre *", fence) || matches("* before *", fence));
}

/// That wait is no part of the copy, so it goes beside it, and the copy begins when it ends.
PERFSCOPE_OUT_OF_LINE inline void begin_wait_before_copy(std::string_view text,
                                                         std::uint64_t& id) noexcept {
  thread_state.fenced = true;
  Thread* const thread = recording_thread();
  if (thread == nullptr) return;
  const Node& copy = *thread_state.copy;
  thread_state.wait_before_copy =
      find_or_add(*thread, {copy.outer, copy.parent, copy.team_level}, make_name(text, Kind::wait));
  thread_state.wait_began = thread->registry->timebase.now();
  id = reinterpret_cast<std::uintptr_t>(thread_state.wait_before_copy);
}

PERFSCOPE_OUT_OF_LINE inline void end_wait_before_copy() noexcept {
  Node* const wait = std::exchange(thread_state.wait_before_copy, nullptr);
  Thread* const thread = this_thread();
  if (thread == nullptr || thread_state.copy == nullptr) return;
  const Interval call{thread_state.wait_began, thread->registry->timebase.now()};
  add_finished_call(*thread, wait, call);
  delay_begin(thread_state.copy->calls, call.length());
}

/// Also ends a fence.
inline void end_kernel(std::uint64_t id) noexcept {
  const auto timing = static_cast<Timing>(id & timing_bits);
  void* const address =
      reinterpret_cast<void*>(id & ~timing_bits);  // NOLINT(performance-no-int-to-ptr)
  if (address == nullptr) return;
  if (PERFSCOPE_UNLIKELY(address == thread_state.wait_before_copy)) return end_wait_before_copy();
  if (timing == Timing::fenced) fence_everything();
  if (timing != Timing::events) return leave(*static_cast<Node*>(address));
  gpu::Call& call = *static_cast<gpu::Call*>(address);
  gpu::end(call);
  call.node = nullptr;
}

inline void begin_fence(const char* label, std::uint32_t, std::uint64_t* id) noexcept {
  const std::string_view text = TextView(label).text;
  const bool for_a_tool = thread_state.in_own_fence || text.substr(0, 15) == "Kokkos::Tools::";
  *id = 0;
  // A reduction waits for its own result. Other fences inside a kernel can come before its launch.
  if (thread_state.call.node != nullptr &&
      (matches("*ParallelReduce*", text) || matches("*ParallelScan*", text)))
    gpu::stop(thread_state.call);
  if (!for_a_tool && precedes_copy(text)) return begin_wait_before_copy(text, *id);
  if (!for_a_tool) *id = reinterpret_cast<std::uintptr_t>(enter_by_text(text, Kind::wait));
  thread_state.fenced = thread_state.fenced || !for_a_tool;
}

}  // namespace detail::kokkos
PERFSCOPE_END_PRIVATE

#endif
