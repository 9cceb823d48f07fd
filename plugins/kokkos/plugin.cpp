// The symbols that Kokkos looks up in a tool. Their types are frozen, so no Kokkos header is
// needed.
#include <cstdint>
#include <perfscope.hpp>
#include <perfscope/backends/kokkos/hooks.hpp>

namespace hooks = perfscope::detail::kokkos;
using hooks::Construct;
using std::uint32_t;
using std::uint64_t;

struct SpaceHandle {
  char name[64];
};

struct ToolSettings {
  bool requires_global_fencing;
  bool padding[255];
};

struct ToolProgrammingInterface {
  void (*fence)(uint32_t);
  void (*padding[31])();
};

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int, uint64_t version, uint32_t, void*) { hooks::initialize(version); }
void kokkosp_finalize_library() { hooks::finalize(); }
void kokkosp_parse_args(int count, char** arguments) { hooks::parse_arguments(count, arguments); }
void kokkosp_print_help(char*) { hooks::print_help(); }
void kokkosp_declare_metadata(const char* key, const char* value) {
  perfscope::set_metadata(key, value);
}

void kokkosp_request_tool_settings(uint32_t, ToolSettings* settings) {
  settings->requires_global_fencing = false;
}
void kokkosp_provide_tool_programming_interface(uint32_t, ToolProgrammingInterface actions) {
  hooks::provide_fence(actions.fence);
}

void kokkosp_begin_parallel_for(const char* name, uint32_t device, uint64_t* id) {
  hooks::begin_kernel<Construct::parallel_for>(name, device, id);
}
void kokkosp_begin_parallel_reduce(const char* name, uint32_t device, uint64_t* id) {
  hooks::begin_kernel<Construct::parallel_reduce>(name, device, id);
}
void kokkosp_begin_parallel_scan(const char* name, uint32_t device, uint64_t* id) {
  hooks::begin_kernel<Construct::parallel_scan>(name, device, id);
}
void kokkosp_end_parallel_for(uint64_t id) { hooks::end_kernel(id); }
void kokkosp_end_parallel_reduce(uint64_t id) { hooks::end_kernel(id); }
void kokkosp_end_parallel_scan(uint64_t id) { hooks::end_kernel(id); }

void kokkosp_begin_fence(const char* name, uint32_t device, uint64_t* id) {
  hooks::begin_fence(name, device, id);
}
void kokkosp_end_fence(uint64_t id) { hooks::end_kernel(id); }

void kokkosp_push_profile_region(const char* name) { hooks::push_region(name); }
void kokkosp_pop_profile_region() { hooks::pop_region(); }
void kokkosp_profile_event(const char* name) { hooks::mark_event(name); }

void kokkosp_create_profile_section(const char* name, uint32_t* id) {
  hooks::create_section(name, id);
}
void kokkosp_start_profile_section(uint32_t id) { hooks::start_section(id); }
void kokkosp_stop_profile_section(uint32_t id) { hooks::stop_section(id); }
void kokkosp_destroy_profile_section(uint32_t id) { hooks::destroy_section(id); }

void kokkosp_allocate_data(SpaceHandle space, const char* label, const void* data, uint64_t bytes) {
  hooks::allocate(hooks::name_of(space), label, data, bytes);
}
void kokkosp_deallocate_data(SpaceHandle space, const char*, const void* data, uint64_t bytes) {
  hooks::deallocate(hooks::name_of(space), data, bytes);
}

void kokkosp_begin_deep_copy(SpaceHandle to, const char* to_label, const void* to_data,
                             SpaceHandle from, const char* from_label, const void* from_data,
                             uint64_t bytes) {
  hooks::begin_copy({hooks::name_of(to), to_label, to_data},
                    {hooks::name_of(from), from_label, from_data}, bytes);
}
void kokkosp_end_deep_copy() { hooks::end_copy(); }

}  // extern "C"
#pragma GCC visibility pop
