// Redirects the calls that the loaded modules make to a function of another module. Unlike defining
// that function, this also works from a library that is loaded late, and exports nothing.

#ifndef PERFSCOPE_DETAIL_OS_IMPORTS_HPP
#define PERFSCOPE_DETAIL_OS_IMPORTS_HPP

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <perfscope/detail/os/modules.hpp>

extern "C" {
static char* perfscope_dlerror() __attribute__((weakref("dlerror")));
}

PERFSCOPE_BEGIN_COLD
namespace detail {

/// What a module's dynamic section says of its symbols and relocations.
struct DynamicSection {
  enum Tag : std::uint8_t {
    jumps_size = 2,
    strings = 5,
    symbols = 6,
    data = 7,
    data_size = 8,
    strings_size = 10,
    jumps = 23
  };

  explicit DynamicSection(const perfscope_loaded_module& loaded) noexcept : base(loaded.base) {
    constexpr std::uint32_t dynamic_segment = 2;
    for (std::size_t i = 0; i < loaded.segment_count; ++i) {
      const perfscope_segment& segment = loaded.segments[i];
      end = std::max(end, base + segment.address + segment.size);
      if (segment.type != dynamic_segment) continue;
      for (const auto* entry = at<std::uintptr_t>(segment.address); entry[0] != 0; entry += 2) {
        if (entry[0] <= jumps) values[entry[0]] = entry[1];
      }
    }
  }

  /// The loader adds the base to some addresses and not to others.
  template <class T>
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE T* at(std::uintptr_t address) const noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(address < base ? base + address : address);
  }

  /// Calls `visit(name, slot)` for each place that holds the address of a function that is called.
  template <class Visit>
  PERFSCOPE_ALWAYS_INLINE void for_each_import(Visit visit) const {
    struct Relocation {
      std::uintptr_t offset;
      std::uint64_t symbol_and_type, addend;
    };
    struct Symbol {
      std::uint32_t name;
      std::uint16_t kind, section;
      std::uint64_t value, size;
    };
    for (int table = 0; table < 2; ++table) {  // -fno-plt puts them in the second.
      const Relocation* const all = at<Relocation>(values[table == 0 ? jumps : data]);
      for (std::size_t i = 0; i < values[table == 0 ? jumps_size : data_size] / sizeof *all; ++i) {
        if (all[i].symbol_and_type >> 32U == 0) continue;
        const Symbol& symbol = at<Symbol>(values[symbols])[all[i].symbol_and_type >> 32U];
        // An undefined symbol with a value stands for the function itself in the whole process.
        if (symbol.section != 0 || symbol.value == 0)
          visit(at<char>(values[strings]) + symbol.name, at<std::uintptr_t>(all[i].offset));
      }
    }
  }

  std::uintptr_t base;
  std::uintptr_t end = 0;
  std::uintptr_t values[jumps + 1]{};
};

/// A function, and the one that is to be called in its place.
struct Redirect {
  template <class Function>
  PERFSCOPE_ALWAYS_INLINE Redirect(const char* symbol, Function* by) noexcept
      : name(symbol), replacement(reinterpret_cast<void*>(by)) {}

  template <class Function>
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE Function* real() const noexcept {
    return reinterpret_cast<Function*>(original);
  }

  const char* name;
  void* replacement;
  void* original = nullptr;  // Null in a static program, where nothing is redirected.
};

class Redirects {
 public:
  template <std::size_t Count>
  PERFSCOPE_ALWAYS_INLINE explicit Redirects(Redirect (&list)[Count]) noexcept
      : list_(list), count_(Count) {}

  /// A function of this module is left alone, since the module calls it directly.
  void find_originals() const noexcept {
    for (std::size_t i = 0; i < count_ && &perfscope_dlsym != nullptr; ++i) {
      void* const found = perfscope_dlsym(nullptr, list_[i].name);
      if (list_[i].original == nullptr && module_of(found) != module_of(list_[i].replacement))
        list_[i].original = found;
      if (found == nullptr && &perfscope_dlerror != nullptr)
        perfscope_dlerror();  // Or the program would get it.
    }
  }

  /// Writes through /proc, which reaches read-only tables and cannot crash. With `only_at`, it
  /// takes only the module at that address, whatever that calls now.
  void apply(std::uintptr_t only_at = 0) noexcept {
    const KeepErrno keep_errno;
    only_at_ = only_at;
    memory_ = ::open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    if (memory_ < 0) return;
    perfscope_for_each_module(&visit, this);
    ::close(memory_);
  }

 private:
  static int visit(perfscope_loaded_module* loaded, std::size_t, void* own) noexcept {
    const auto& redirects = *static_cast<const Redirects*>(own);
    const DynamicSection dynamic(*loaded);
    const std::uintptr_t only_at = redirects.only_at_;
    if (only_at != 0 && (only_at < dynamic.base || only_at >= dynamic.end)) return 0;
    dynamic.for_each_import([&](const char* name, std::uintptr_t* slot) {
      for (const Redirect* each = redirects.list_; each != redirects.list_ + redirects.count_;
           ++each) {
        if (*name != *each->name || each->original == nullptr || std::strcmp(name, each->name) != 0)
          continue;
        // Anything but the function, or the module's own stub that looks it up, is another tool's
        // or not yet relocated.
        if (only_at == 0 && *slot != reinterpret_cast<std::uintptr_t>(each->original) &&
            (*slot < dynamic.base || *slot >= dynamic.end))
          continue;
        if (syscall(SYS_pwrite64, redirects.memory_, &each->replacement, sizeof *slot, slot) < 0)
          return;
      }
    });
    return 0;
  }

  Redirect* list_;
  std::size_t count_;
  int memory_ = -1;
  std::uintptr_t only_at_ = 0;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
