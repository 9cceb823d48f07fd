// Declared work and its rates.

#ifndef PERFSCOPE_EXPORTERS_TEXT_WORK_HPP
#define PERFSCOPE_EXPORTERS_TEXT_WORK_HPP

#include <perfscope/profile/profile.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace column {

inline constexpr Column work[] = {
    {"flop rate", &rate<&Region::flops, flop_unit>},
    {"bandwidth", &rate<&Region::bytes, byte_unit>},
    {"item rate", &rate<&Region::items, item_unit>},
    {"flops", &amount<&Region::flops, flop_unit>},
    {"bytes", &amount<&Region::bytes, byte_unit>},
    {"items", &count<&Region::items>},
};

}  // namespace column

inline void write_work(Page& page) {
  page.write_topic("declared work", column::work, [](const Region& region) {
    return region.kind != Kind::transfer && (region.flops || region.bytes || region.items);
  });
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
