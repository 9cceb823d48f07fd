// Each memory space's peak, and what was never freed.

#ifndef PERFSCOPE_EXPORTERS_TEXT_MEMORY_HPP
#define PERFSCOPE_EXPORTERS_TEXT_MEMORY_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_allocations(Page& page, const char* title, const std::vector<Allocations>& list) {
  constexpr std::size_t most = 5;
  if (list.empty()) return;
  Text text;
  text << title;
  for (std::size_t i = 0; i < list.size() && i < most; ++i) {
    text << (i == 0 ? ": " : ", ") << page.name(list[i].label) << " (";
    write_quantity(text, static_cast<double>(list[i].bytes), "B");
    if (list[i].count > 1) text << " in " << list[i].count;
    text << ')';
  }
  if (list.size() > most) text << " and " << list.size() - most << " more";
  page.write_wrapped(2, text.view());
}

inline void write_memory(Page& page) {
  for (const MemorySpace& space : page.profile.memory) {
    Text text;
    write_quantity(text << page.name(space.name) << " memory: peak ",
                   static_cast<double>(space.peak_bytes), "B");
    for (const std::string& name : space.peak_region) {
      text << (&name == space.peak_region.data() ? " in " : " > ") << page.name(name);
    }
    text << "; " << space.allocations << " allocations, ";
    write_quantity(text, static_cast<double>(space.allocated_bytes), "B in all");
    page.out << '\n';
    page.write_wrapped(0, text.view());
    write_allocations(page, "at the peak", space.at_peak);
    write_allocations(page, "not freed", space.not_freed);
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
