// A GPU's roofs, from its attributes. Nothing is measured.

#ifndef PERFSCOPE_TOOLS_ANALYSIS_NOMINAL_ROOFS_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_NOMINAL_ROOFS_HPP

#include <perfscope/profile/profile.hpp>
#include <string_view>

#include "analysis/machine.hpp"

namespace perfscope::tool {

/// The multiply-adds that one unit can start in a cycle, without its matrix hardware.
struct UnitWidth {
  std::string_view architecture;
  double singles, doubles;
};

inline constexpr UnitWidth unit_widths[] = {
    {"sm_60", 64, 32},  {"sm_61", 128, 4},   {"sm_70", 64, 32},  {"sm_75", 64, 2},
    {"sm_80", 64, 32},  {"sm_86", 128, 2},   {"sm_87", 128, 2},  {"sm_89", 128, 2},
    {"sm_90", 128, 64}, {"sm_100", 128, 64}, {"sm_120", 128, 2}, {"gfx906", 64, 32},
    {"gfx908", 64, 32}, {"gfx90a", 128, 64}, {"gfx942", 128, 64}};

/// It lacks the roofs that the attributes do not give.
inline Machine nominal_machine(const Device& device) {
  Machine machine{device.name, device.architecture, 1, {}};
  const auto add = [&](const char* name, Resource resource, double per_second) {
    if (per_second > 0) machine.roofs.push_back({name, resource, per_second, per_second});
  };
  const double per_lane = 2 * device.clock_hertz.value_or(0) * static_cast<double>(device.units);
  for (const UnitWidth& width : unit_widths) {
    if (width.architecture != device.architecture) continue;
    add("nominal double", Resource::double_flops, width.doubles * per_lane);
    add("nominal single", Resource::single_flops, width.singles * per_lane);
  }
  add("nominal memory", Resource::memory_bytes, device.nominal_bytes_per_second.value_or(0));
  return machine;
}

}  // namespace perfscope::tool

#endif
