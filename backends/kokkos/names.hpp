// What Kokkos's numbers and names mean.

#ifndef PERFSCOPE_BACKENDS_KOKKOS_NAMES_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_NAMES_HPP

#include <cstdint>
#include <cstring>
#include <optional>
#include <perfscope/detail/os/symbols.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::kokkos {

inline constexpr unsigned space_shift = 24;  // A device id has its execution space in the top byte.

inline bool runs_on_device(std::uint32_t device) noexcept {
  constexpr std::uint32_t cuda_hip_target_sycl_openacc = 0b110011100;
  const std::uint32_t space = device >> space_shift;
  return space < 32 && (cuda_hip_target_sycl_openacc >> space & 1U) != 0;
}

PERFSCOPE_OUT_OF_LINE inline const char* execution_space(std::uint32_t device) noexcept {
  const char* const names[] = {"Serial", "OpenMP",  "Cuda", "HIP",    "OpenMPTarget",
                               "HPX",    "Threads", "SYCL", "OpenACC"};
  return device >> space_shift < std::size(names) ? names[device >> space_shift] : "Unknown";
}

/// Kokkos leaves the last byte of a handle unset.
template <class SpaceHandle>
std::string_view name_of(const SpaceHandle& space) noexcept {
  return {space.name, strnlen(space.name, sizeof space.name - 1)};
}

/// Such as Host, CudaHostPinned and SYCLHostUSM.
inline bool is_host_memory(std::string_view space) noexcept {
  return space.find("Host") != std::string_view::npos || space == "HBW";
}

inline bool is_internal(std::string_view name) noexcept { return name.substr(0, 8) == "Kokkos::"; }

/// A kernel with no label is named after its functor's type, and its tag's after a slash. Before
/// Kokkos 4.5 these are `always_mangled`. Empty if `name` is a label.
PERFSCOPE_OUT_OF_LINE inline std::optional<std::string> demangled(std::string_view name,
                                                                  bool always_mangled) {
  Text readable;
  while (!name.empty()) {
    std::string_view type = take_item(name, '/');
    if (!type.empty() && type[0] == '*') type.remove_prefix(1);  // gcc marks local types so.
    // Labels such as "f" and "1D" are mangled types too, but hardly a functor's.
    const bool plain_class =
        always_mangled && !type.empty() && type[0] >= '1' && type[0] <= '9' && type != "1D";
    if (!plain_class && (type.empty() || (type[0] != 'N' && type[0] != 'Z'))) return std::nullopt;
    const std::optional<std::string> text = demangle(concatenate(type));
    if (!text) return std::nullopt;
    readable << *text << (name.empty() ? "" : "/");
  }
  return readable.view().empty() ? std::nullopt : std::optional(readable.take());
}

}  // namespace detail::kokkos
PERFSCOPE_END_PRIVATE

#endif
