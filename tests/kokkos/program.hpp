// What tells the three test programs apart.

#ifndef PERFSCOPE_TESTS_KOKKOS_PROGRAM_HPP
#define PERFSCOPE_TESTS_KOKKOS_PROGRAM_HPP

#include <cstdint>
#include <functional>

inline constexpr std::uint32_t cuda_instance = 0x02000001;

/// Runs `work` in a scope of the program's own, if it has perfscope.
void in_own_scope(const char* name, const std::function<void()>& work);

/// A scenario that only this program has.
void special_scenario();

/// Tells the tool of a kernel on any device, as a Kokkos with that backend would.
void report_kernel(const char* name, std::uint32_t device, const std::function<void()>& launch);

#endif
