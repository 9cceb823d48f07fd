// The kinds of core that this machine has.

#ifndef PERFSCOPE_TOOLS_PROCESS_CORES_HPP
#define PERFSCOPE_TOOLS_PROCESS_CORES_HPP

#ifdef PERFSCOPE_WITH_HWLOC
#include <hwloc.h>
#endif
#include <sched.h>

#include <cstdlib>
#include <memory>
#include <perfscope/detail/text/parse.hpp>
#include <string>

namespace perfscope::tool {

/// On a hybrid CPU, the numbers of all cores but the fastest kind, with commas. Otherwise nothing.
inline std::string efficiency_cores() {
  std::string list;
#ifdef PERFSCOPE_WITH_HWLOC
  // hwloc's own plugins look for devices, and take longer to load than all the rest.
  const bool hides_plugins =
      setenv("HWLOC_PLUGINS_PATH", "", 0) == 0 &&  // NOLINT(concurrency-mt-unsafe)
      detail::environment("HWLOC_PLUGINS_PATH").empty();
  hwloc_topology_t made = nullptr;
  const int error = hwloc_topology_init(&made);
  if (hides_plugins) unsetenv("HWLOC_PLUGINS_PATH");  // NOLINT(concurrency-mt-unsafe)
  if (error != 0) return list;
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology(
      made, &hwloc_topology_destroy);
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> cores(hwloc_bitmap_alloc(),
                                                                        &hwloc_bitmap_free);
  hwloc_topology_set_components(made, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  hwloc_topology_set_all_types_filter(made, HWLOC_TYPE_FILTER_KEEP_NONE);
  const int kinds = hwloc_topology_load(made) == 0 ? hwloc_cpukinds_get_nr(made, 0) : 0;
  // Favoured cores of one design differ by a few percent in frequency, and are no other kind.
  double top_frequency = 0;
  for (int kind = kinds; kind-- > 0;) {
    int rank = -1;
    unsigned count = 0;
    hwloc_info_s* infos = nullptr;
    hwloc_cpukinds_get_info(made, static_cast<unsigned>(kind), cores.get(), &rank, &count, &infos,
                            0);
    double frequency = 0;
    for (unsigned i = 0; i < count; ++i) {
      if (std::string_view(infos[i].name) == "FrequencyMaxMHz")
        frequency = std::strtod(infos[i].value, nullptr);
    }
    if (kind + 1 == kinds) top_frequency = frequency;
    if (kind + 1 == kinds || rank < 0 || frequency > 0.9 * top_frequency) continue;
    for (int core = -1; (core = hwloc_bitmap_next(cores.get(), core)) >= 0 && core < CPU_SETSIZE;)
      list += (list.empty() ? "" : ",") + std::to_string(core);
  }
#endif
  return list;
}

}  // namespace perfscope::tool

#endif
