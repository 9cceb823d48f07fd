// Each kernel's launch configurations and their occupancy.

#ifndef PERFSCOPE_EXPORTERS_TEXT_LAUNCHES_HPP
#define PERFSCOPE_EXPORTERS_TEXT_LAUNCHES_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/profile/occupancy.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline std::string bytes_if_any(std::uint64_t bytes) {
  Text text;
  if (bytes > 0) write_quantity(text, static_cast<double>(bytes), "B");
  return text.take();
}

inline void add_launch(Table& table, const Launch& launch) {
  Text percent;
  if (launch.occupancy) write_percent(percent, launch.occupancy->fraction);
  table.add(percent.view());
  table.add(launch.occupancy ? in_words(launch.occupancy->limiter) : "");
  table.add(launch.waves ? concatenate(three_digits(*launch.waves)) : "");
  table.add(concatenate(launch.blocks, 'x', launch.threads_per_block));
  table.add(concatenate(launch.registers_per_thread));
  table.add(bytes_if_any(launch.local_bytes));
  table.add(bytes_if_any(launch.static_shared_bytes + launch.dynamic_shared_bytes));
  table.add(concatenate(launch.calls));
}

inline void write_launches(Page& page) {
  constexpr std::size_t max_for_a_kernel = 4;
  Table table(8);
  for (const char* heading :
       {"launches", "occupancy", "limiter", "waves", "grid", "regs", "local", "shared", "calls"}) {
    table.add(heading);
  }
  for (const Row& row : page.rows) {
    if (row.region == nullptr || !row.region->gpu) continue;
    const std::vector<Launch>& launches = row.region->gpu->launches;
    for (std::size_t i = 0; i < launches.size() && i < max_for_a_kernel; ++i) {
      table.add(i == 0 ? page.label(*row.region) : "");
      add_launch(table, launches[i]);
    }
  }
  page.write(table);
  for (const Row& row : page.rows) {
    if (row.region == nullptr || !row.region->occupancy) continue;
    const std::string remedy = advice(*row.region->occupancy);
    if (!remedy.empty()) page.write_wrapped(2, concatenate(page.label(*row.region), ": ", remedy));
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
