#ifndef PERFSCOPE_PLUGINS_COMMON_PRIVATE_LIBRARY_HPP
#define PERFSCOPE_PLUGINS_COMMON_PRIVATE_LIBRARY_HPP

namespace perfscope::plugin {

/// Makes new and delete the program's. Call it last in start-up: the program's may not work before
/// its own initialisers have run, and what was allocated until then must never be freed.
void share_programs_allocator() noexcept;

}  // namespace perfscope::plugin

#endif
