// Reads memory that may not be there, from a signal handler.

#ifndef PERFSCOPE_PLUGINS_STACKS_MEMORY_HPP
#define PERFSCOPE_PLUGINS_STACKS_MEMORY_HPP

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

namespace perfscope::stacks {

using Address = std::uintptr_t;

/// Remembers the last pages that it found, so one must not outlive a sample.
class Memory {
 public:
  template <class T>
  bool read(Address address, T& value) noexcept {
    if (!has(address) || !has(address + sizeof value - 1)) return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
    return true;
  }

 private:
  static constexpr Address page_size = 4096;  // The smallest there is.

  /// The system reads the signal set before it looks at what to do with it.
  bool has(Address address) noexcept {
    const Address page = address / page_size;
    Address& known = pages_[page % 8];
    if (page == 0) return false;
    if (known == page) return true;
    if (syscall(SYS_rt_sigprocmask, ~0, page * page_size, nullptr, 8) != 0 && errno == EFAULT)
      return false;
    known = page;
    return true;
  }

  Address pages_[8]{};
};

}  // namespace perfscope::stacks

#endif
