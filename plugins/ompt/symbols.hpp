#ifndef PERFSCOPE_PLUGINS_OMPT_SYMBOLS_HPP
#define PERFSCOPE_PLUGINS_OMPT_SYMBOLS_HPP

#include <string>

namespace perfscope::ompt {

/// The name of the parallel construct whose call of the runtime returns to `address`: its function,
/// with a number from the second construct in it on; without symbols, its file and offset.
std::string construct_name(const void* address);

}  // namespace perfscope::ompt

#endif
