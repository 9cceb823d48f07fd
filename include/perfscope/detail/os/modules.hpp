// The executable and shared libraries of this process.

#ifndef PERFSCOPE_DETAIL_OS_MODULES_HPP
#define PERFSCOPE_DETAIL_OS_MODULES_HPP

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfscope/detail/os/guards.hpp>
#include <string_view>

#ifdef __ELF__
#include <link.h>
#endif

// Weak, so that no link flag is needed. Where they are missing, nothing can be unloaded.
extern "C" {
static void* perfscope_dlsym(void*, const char*) __attribute__((weakref("dlsym")));
static int perfscope_dladdr(const void*, Dl_info*) __attribute__((weakref("dladdr")));
}

PERFSCOPE_BEGIN_COLD
namespace detail {

struct ElfNote {
  std::string_view owner;
  std::uint32_t type = 0;
  std::string_view content;
  bool in_executable = false;
};

/// Visits the notes of every loaded module, the executable's first.
inline void for_each_elf_note([[maybe_unused]] void (*visit)(const ElfNote&, void*),
                              [[maybe_unused]] void* context) noexcept {
#ifdef __ELF__
  struct Walk {
    void (*visit)(const ElfNote&, void*);
    void* context;
    bool in_executable;
  } walk{visit, context, true};

  const auto visit_module = [](dl_phdr_info* module, std::size_t, void* data) {
    Walk& state = *static_cast<Walk*>(data);
    for (std::size_t i = 0; i < module->dlpi_phnum; ++i) {
      const ElfW(Phdr)& segment = module->dlpi_phdr[i];
      if (segment.p_type != PT_NOTE) continue;
      const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
      const auto padded = [alignment](std::size_t n) { return (n + alignment - 1) & -alignment; };
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const char* const start = reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
      ElfW(Nhdr) header{};
      for (std::size_t at = 0; at + sizeof header <= segment.p_memsz;) {
        std::memcpy(&header, start + at, sizeof header);
        const std::size_t content = padded(at + sizeof header + header.n_namesz);
        if (content + header.n_descsz > segment.p_memsz) break;
        const std::size_t owner_size = header.n_namesz > 0 ? header.n_namesz - 1 : 0;
        state.visit({{start + at + sizeof header, owner_size},
                     header.n_type,
                     {start + content, header.n_descsz},
                     state.in_executable},
                    state.context);
        at = padded(content + header.n_descsz);
      }
    }
    state.in_executable = false;
    return 0;
  };
  dl_iterate_phdr(visit_module, &walk);
#endif
}

/// The executable's, as raw bytes.
inline std::string_view read_build_id() noexcept {
  std::string_view id;
  for_each_elf_note(
      [](const ElfNote& note, void* found) {
        constexpr std::uint32_t gnu_build_id = 3;
        if (note.in_executable && note.owner == "GNU" && note.type == gnu_build_id) {
          *static_cast<std::string_view*>(found) = note.content;
        }
      },
      &id);
  return id;
}

/// Makes dlclose leave the shared library that holds `address` in memory.
inline void keep_loaded(const void* address) noexcept {
  if (&perfscope_dlsym == nullptr || &perfscope_dladdr == nullptr) return;
  const KeepErrno keep_errno;
  Dl_info module{};
  if (perfscope_dladdr(address, &module) == 0) return;
#ifdef __ELF__
  // The executable stays anyway, and dlopen would fail on it and leave an error for dlerror.
  Dl_info executable{};
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* headers) {
        *static_cast<const void**>(headers) = first->dlpi_phdr;
        return 1;
      },
      &address);
  if (perfscope_dladdr(address, &executable) != 0 && executable.dli_fbase == module.dli_fbase)
    return;
#endif
  // Looked up, because a static link warns of any mention of dlopen.
  const auto open = reinterpret_cast<decltype(&dlopen)>(perfscope_dlsym(RTLD_DEFAULT, "dlopen"));
  if (open != nullptr) open(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

template <class Result, class... Parameters>
void keep_loaded(Result (*function)(Parameters...)) noexcept {
  keep_loaded(reinterpret_cast<const void*>(function));
}

}  // namespace detail
PERFSCOPE_END_COLD

// Under another name, as the headers that declare it disagree on how.
extern "C" {
static int perfscope_cxa_atexit(void (*)(void*), void*, void*) noexcept
    __attribute__((weakref("__cxa_atexit")));
}

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Like atexit, but the handler belongs to no module, so that unloading one does not run it.
inline bool at_exit(void (*handler)(void*), void* argument) noexcept {
  // The argument stands in for the module too, as ThreadSanitizer drops it when there is none.
  return &perfscope_cxa_atexit != nullptr && perfscope_cxa_atexit(handler, argument, argument) == 0;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
