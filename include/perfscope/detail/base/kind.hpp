// What tells regions of one name apart.

#ifndef PERFSCOPE_DETAIL_BASE_KIND_HPP
#define PERFSCOPE_DETAIL_BASE_KIND_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
enum class Kind : std::uint8_t {
  host,
  kernel,
  transfer,
  wait,      ///< A fence or a barrier.
  event,     ///< A moment, with no duration.
  section,   ///< May overlap any other region, so it is at the top level.
  parallel,  ///< An OpenMP construct.
  mpi,
  function  ///< Sampled. Only formats that have no place for stacks list these as regions.
};

constexpr std::string_view to_string(Kind kind) noexcept {
  switch (kind) {
    case Kind::host: return "host";
    case Kind::kernel: return "kernel";
    case Kind::transfer: return "transfer";
    case Kind::wait: return "wait";
    case Kind::event: return "event";
    case Kind::section: return "section";
    case Kind::parallel: return "parallel";
    case Kind::mpi: return "mpi";
    case Kind::function: return "function";
  }
  return {};
}

enum class Direction : std::uint8_t { to_device, to_host, device_to_device, host_to_host };

constexpr std::string_view to_string(Direction direction) noexcept {
  switch (direction) {
    case Direction::to_device: return "to_device";
    case Direction::to_host: return "to_host";
    case Direction::device_to_device: return "device_to_device";
    case Direction::host_to_host: return "host_to_host";
  }
  return {};
}

PERFSCOPE_END_NAMESPACE

#endif
