// A summary of each GPU.

#ifndef PERFSCOPE_EXPORTERS_TEXT_DEVICES_HPP
#define PERFSCOPE_EXPORTERS_TEXT_DEVICES_HPP

#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string_view>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_device(Page& page, const Device& device) {
  Table table(5);
  table.add(
      concatenate(printable(device.runtime), ' ', device.index, ": ", page.name(device.name)));
  for (const char* heading : {"time", "of span", "calls", "bytes", "bandwidth"}) table.add(heading);

  const auto add = [&](std::string_view label, Duration time, const Activity& activity,
                       bool is_estimate) {
    Text cells[5];
    if (is_estimate) cells[0] << column::estimate_mark;
    write_duration(cells[0], time);
    if (device.span.count() > 0) write_percent(cells[1], seconds(time) / seconds(device.span));
    if (activity.calls > 0) write_count(cells[2], activity.calls);
    const auto bytes = static_cast<double>(activity.bytes);
    if (bytes > 0) write_quantity(cells[3], bytes, "B");
    if (bytes > 0 && time.count() > 0) write_quantity(cells[4], bytes / seconds(time), "B/s");
    table.add(concatenate("  ", label));
    for (const Text& cell : cells) page.add_cell(table, cell.view());
  };

  Duration in_turn{};
  for (const Activity& activity : device.activity) {
    in_turn += activity.time;
    const std::string way = activity.direction ? in_words(*activity.direction) : "";
    add(activity.is_transfer ? concatenate("transfers ", way) : "kernels", activity.time, activity,
        false);
  }
  if (device.activity.empty()) return;
  add("hidden by overlap", in_turn > device.busy ? in_turn - device.busy : Duration{}, {},
      device.busy_is_estimate);
  if (device.busy_with_kernels.count() > 0 && device.busy_with_transfers.count() > 0) {
    add("kernel and transfer at once", device.overlap(), {}, device.busy_is_estimate);
  }
  add("unobserved", device.span - device.busy, {}, device.busy_is_estimate);
  page.write(table);
}

inline void write_devices(Page& page) {
  for (const Device& device : page.profile.devices) write_device(page, device);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
