// Registers the hooks with the Kokkos that the program is compiled against.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_IN_PROCESS_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_IN_PROCESS_HPP

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "hooks.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::kokkos {

namespace tools = Kokkos::Tools::Experimental;
using Kokkos::Tools::SpaceHandle;

/// Kokkos has one slot for each event, so with the plugin as well nothing is counted twice.
PERFSCOPE_PER_MODULE inline bool register_hooks() noexcept {
  tools::EventSet events = tools::get_callbacks();
  if (events.begin_parallel_for != nullptr) return false;  // A tool is there already.
  keep_loaded(&module_tool);
  initialize(KOKKOSP_INTERFACE_VERSION);
  provide_fence([](std::uint32_t) { Kokkos::fence(); });

  // A tool that is loaded later takes the slots it has a use for, and may rely on fences.
  events.request_tool_settings = [](std::uint32_t, tools::ToolSettings* settings) {
    settings->requires_global_fencing =
        tools::get_callbacks().begin_parallel_for != &begin_kernel<Construct::parallel_for>;
  };
  events.finalize = &finalize;
  events.parse_args = &parse_arguments;
  events.print_help = [](char*) { print_help(); };
  events.declare_metadata = [](const char* key, const char* value) { set_metadata(key, value); };
  events.begin_parallel_for = &begin_kernel<Construct::parallel_for>;
  events.begin_parallel_reduce = &begin_kernel<Construct::parallel_reduce>;
  events.begin_parallel_scan = &begin_kernel<Construct::parallel_scan>;
  events.begin_fence = &begin_fence;
  events.end_parallel_for = events.end_parallel_reduce = events.end_parallel_scan =
      events.end_fence = &end_kernel;
  events.push_region = &push_region;
  events.pop_region = &pop_region;
  events.profile_event = &mark_event;
  events.create_profile_section = &create_section;
  events.start_profile_section = &start_section;
  events.stop_profile_section = &stop_section;
  events.destroy_profile_section = &destroy_section;
  events.allocate_data = [](SpaceHandle space, const char* label, const void* data,
                            std::uint64_t bytes) { allocate(name_of(space), label, data, bytes); };
  events.deallocate_data = [](SpaceHandle space, const char*, const void* data,
                              std::uint64_t bytes) { deallocate(name_of(space), data, bytes); };
  events.begin_deep_copy = [](SpaceHandle to, const char* to_label, const void* to_data,
                              SpaceHandle from, const char* from_label, const void* from_data,
                              std::uint64_t bytes) {
    begin_copy({name_of(to), to_label, to_data}, {name_of(from), from_label, from_data}, bytes);
  };
  events.end_deep_copy = &end_copy;
  tools::set_callbacks(events);
  return true;
}

/// Before `main`, since Kokkos asks for a tool's settings only while it initializes.
PERFSCOPE_PER_MODULE inline const bool hooks_registered = register_hooks();

#ifdef PERFSCOPE_CUDA_STREAMS
template <class Space>
PERFSCOPE_ALWAYS_INLINE auto pairing_of(const Space& space)
    -> decltype(space.cuda_stream(), Pairing{}) {
  return {tools::device_id(space), &cuda::vendor_detail::runtime, space.cuda_stream()};
}
#endif
#ifdef PERFSCOPE_HIP_STREAMS
template <class Space>
PERFSCOPE_ALWAYS_INLINE auto pairing_of(const Space& space)
    -> decltype(space.hip_stream(), Pairing{}) {
  return {tools::device_id(space), &hip::vendor_detail::runtime, space.hip_stream()};
}
#endif
/// Any other space has no stream.
template <class... Space>
Pairing pairing_of(const Space&...) {
  return {};
}

}  // namespace detail::kokkos

namespace kokkos {

/// While it exists, kernels on this execution space instance are timed with events on its stream,
/// and not fenced. The instance must outlive it. It does nothing for a host space.
class TimeWithEvents {
 public:
  template <class Space>
  PERFSCOPE_ALWAYS_INLINE explicit TimeWithEvents(const Space& space) {
    add(detail::kokkos::pairing_of(space));
  }
  TimeWithEvents(const TimeWithEvents&) = delete;
  TimeWithEvents& operator=(const TimeWithEvents&) = delete;

  ~TimeWithEvents() {
    detail::kokkos::with_tables([this](detail::kokkos::Tool::Tables& tables) {
      tables.pairings.remove_if(
          [this](const detail::kokkos::Pairing& each) { return &each == pairing_; });
    });
  }

 private:
  void add(const detail::kokkos::Pairing& pairing) noexcept {
    // Before Kokkos 3.5, every instance is number 0, so a kernel's stream cannot be told.
    constexpr std::uint32_t instance_bits = 0x1ffff;
    if (pairing.runtime == nullptr || (pairing.device & instance_bits) == 0) return;
    detail::kokkos::with_tables([&](detail::kokkos::Tool::Tables& tables) {
      pairing_ = &tables.pairings.emplace_back(pairing);
    });
  }

  const detail::kokkos::Pairing* pairing_ = nullptr;
};

}  // namespace kokkos

PERFSCOPE_END_NAMESPACE

#endif
