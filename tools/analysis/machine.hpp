// The roofs of a CPU or a GPU, as machine.json holds them.

#ifndef PERFSCOPE_TOOLS_ANALYSIS_MACHINE_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_MACHINE_HPP

#include <cstdint>
#include <perfscope/profile/fields.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope::tool {

enum class Resource : std::uint8_t { double_flops, single_flops, cache_bytes, memory_bytes };

constexpr std::string_view to_string(Resource resource) noexcept {
  switch (resource) {
    case Resource::double_flops: return "double_flops";
    case Resource::single_flops: return "single_flops";
    case Resource::cache_bytes: return "cache_bytes";
    case Resource::memory_bytes: return "memory_bytes";
  }
  return {};
}

constexpr bool is_bandwidth(Resource resource) { return resource >= Resource::cache_bytes; }

struct Roof {
  std::string name;
  Resource resource = Resource::double_flops;
  // Per second.
  double one_thread = 0;
  double all_threads = 0;
};

inline constexpr std::string_view machine_format = "perfscope-machine";

struct Machine {
  std::string name;
  std::string instructions;
  std::uint64_t threads = 1;
  std::vector<Roof> roofs;
};

}  // namespace perfscope::tool

template <>
struct perfscope::detail::Fields<perfscope::tool::Roof> {
  template <class T, class Visit>
  static void each(T& roof, Visit& visit) {
    visit("name", roof.name);
    visit("resource", roof.resource);
    visit("one_thread_per_second", roof.one_thread);
    visit("all_threads_per_second", roof.all_threads);
  }
};

template <>
struct perfscope::detail::Fields<perfscope::tool::Machine> {
  template <class T, class Visit>
  static void each(T& machine, Visit& visit) {
    visit("cpu", machine.name);
    visit("instructions", machine.instructions);
    visit("threads", machine.threads);
    visit("roofs", machine.roofs);
  }
};

#endif
