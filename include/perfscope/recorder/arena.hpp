#ifndef PERFSCOPE_RECORDER_ARENA_HPP
#define PERFSCOPE_RECORDER_ARENA_HPP

#include <cstddef>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A thread's memory, taken straight from the system so that a scope may sit inside the program's
/// own allocator. Nothing is given back, which is what lets other threads read without a lock.
struct Arena {
  static constexpr std::size_t alignment = 16;

  char* next = nullptr;
  std::size_t left = 0;
  std::size_t mapped = 0;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
