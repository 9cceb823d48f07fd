// For plugins that define a function of another library, and pass the calls on.

#ifndef PERFSCOPE_PLUGINS_COMMON_INTERPOSE_HPP
#define PERFSCOPE_PLUGINS_COMMON_INTERPOSE_HPP

#include <dlfcn.h>

#include <perfscope/detail/base/single_writer.hpp>

#define PERFSCOPE_EXPORT extern "C" __attribute__((visibility("default")))

extern "C" PERFSCOPE_PER_MODULE void perfscope_start_runtime() noexcept;

// Usable in a signal handler, and from the allocator.
#define PERFSCOPE_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

namespace perfscope::plugin {

/// The definition that the program would have called. It is found at first use, which may be before
/// this plugin's initialisers.
template <class Function>
class Next {
 public:
  constexpr explicit Next(const char* name) noexcept : name_(name) {}

  Function* get() noexcept {
    if (found_.load() == nullptr)
      found_.store(reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_)));
    return found_.load();
  }

  template <class... Arguments>
  auto operator()(Arguments... arguments) {
    return get()(arguments...);
  }

 private:
  const char* name_;
  detail::SingleWriter<Function*> found_;
};

}  // namespace perfscope::plugin

#endif
