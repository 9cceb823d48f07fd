// Finds or makes the process's extensions.

#ifndef PERFSCOPE_RECORDER_EXTENSIONS_HPP
#define PERFSCOPE_RECORDER_EXTENSIONS_HPP

#include <new>
#include <perfscope/recorder/extension.hpp>
#include <perfscope/recorder/process.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/modules.hpp>
#include <perfscope/support/system.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// The extension called `name`, which `make` constructs if there is none yet. Two threads may both
/// construct one, and one is then destroyed. Null when out of memory.
template <class Make>
PERFSCOPE_COLD Extension* find_extension(std::string_view name, Make make) noexcept {
  Registry* const registry = process_registry();
  Extension* made = nullptr;
  while (registry != nullptr) {
    Extension* const newest = registry->extensions.get();
    for (Extension* known = newest; known != nullptr; known = known->next) {
      if (known->name != name) continue;
      delete made;
      return known;
    }
    if (made == nullptr) without_throwing([&] { made = make(); });
    if (made == nullptr) break;
    made->next = newest;
    if (!registry->extensions.replace(newest, made)) continue;

    keep_loaded(&module_registry);  // The process now relies on this module's functions.
    registry->alert_threads();
    return made;
  }
  return nullptr;
}

/// The process's one `T`, which has a `static constexpr std::string_view id`.
template <class T>
T* find_extension() noexcept {
  return static_cast<T*>(find_extension(T::id, [] { return new (std::nothrow) T; }));
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
