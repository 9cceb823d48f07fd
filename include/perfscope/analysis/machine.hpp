// The roofs of a CPU or a GPU, as machine.json holds them.

#ifndef PERFSCOPE_ANALYSIS_MACHINE_HPP
#define PERFSCOPE_ANALYSIS_MACHINE_HPP

#include <cstdint>
#include <perfscope/analysis/gpu/architectures.hpp>
#include <perfscope/profile/fields.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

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

/// A GPU's roofs from its attributes, with nothing measured. Those that they do not give are left
/// out.
inline Machine nominal_machine(const Device& device) {
  Machine machine{device.name, device.architecture, 1, {}};
  const auto add = [&](const char* name, Resource resource, double per_second) {
    if (per_second > 0) machine.roofs.push_back({name, resource, per_second, per_second});
  };
  const double per_lane = 2 * device.clock_hertz.value_or(0) * static_cast<double>(device.units);
  const detail::Architecture* const known = detail::find_architecture(device.architecture);
  if (known != nullptr && known->name == device.architecture) {
    add("nominal double", Resource::double_flops, known->doubles * per_lane);
    add("nominal single", Resource::single_flops, known->singles * per_lane);
  }
  add("nominal memory", Resource::memory_bytes, device.nominal_bytes_per_second.value_or(0));
  return machine;
}

}  // namespace analysis

template <>
struct detail::Fields<analysis::Roof> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... roof) {
    visit("name", roof.name...);
    visit("resource", roof.resource...);
    visit("one_thread_per_second", roof.one_thread...);
    visit("all_threads_per_second", roof.all_threads...);
  }
};

template <>
struct detail::Fields<analysis::Machine> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... machine) {
    visit("cpu", machine.name...);
    visit("instructions", machine.instructions...);
    visit("threads", machine.threads...);
    visit("roofs", machine.roofs...);
  }
};

PERFSCOPE_END_NAMESPACE

#endif
