// What inspecting the content of transfers found.

#ifndef PERFSCOPE_EXPORTERS_TEXT_WASTE_HPP
#define PERFSCOPE_EXPORTERS_TEXT_WASTE_HPP

#include <cstdint>
#include <perfscope/profile/profile.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace column {

inline void bytes_if_any(Text& out, std::uint64_t bytes) {
  if (bytes > 0) write_quantity(out, static_cast<double>(bytes), byte_unit);
}

template <std::uint64_t Waste::*Count>
void waste_bytes(Text& out, const Row& row, const Profile&) {
  bytes_if_any(out, *row.region->waste.*Count);
}

inline void wasted(Text& out, const Row& row, const Profile&) {
  write_quantity(out, static_cast<double>(row.region->waste->bytes()), byte_unit);
}

inline void wasted_time(Text& out, const Row& row, const Profile&) {
  const Waste& waste = *row.region->waste;
  if (waste.time && waste.bytes() > 0) write_duration(out << estimate_mark, *waste.time);
}

inline constexpr Column waste[] = {
    {"wasted", &wasted},
    {"time", &wasted_time},
    {"resent", &waste_bytes<&Waste::resent_bytes>},
    {"duplicate", &waste_bytes<&Waste::duplicate_bytes>},
    {"returned", &waste_bytes<&Waste::returned_bytes>},
    {"constant", &waste_bytes<&Waste::constant_bytes>},
    {"inspected", &waste_bytes<&Waste::inspected_bytes>},
};

}  // namespace column

inline void write_waste(Page& page) {
  page.write_topic("content of transfers", column::waste,
                   [](const Region& region) { return region.waste.has_value(); });
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
