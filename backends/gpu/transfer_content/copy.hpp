// How a backend offers its copies to the values component, which a program may not have.

#ifndef PERFSCOPE_BACKENDS_GPU_TRANSFER_CONTENT_COPY_HPP
#define PERFSCOPE_BACKENDS_GPU_TRANSFER_CONTENT_COPY_HPP

#include <cstdint>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/detail/record/registry.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// A copy that has been made or enqueued. Its addresses may be a device's.
struct Copy {
  const void* to = nullptr;
  const void* from = nullptr;
  std::uint64_t bytes = 0;
  /// The side that is alive on the host and holds the copy's data. Null if neither may be read.
  const void* content = nullptr;
  /// It may go on writing to the host's memory for any length of time.
  bool lands_later = false;
};

class Inspector : public Extension {
 public:
  using Extension::Extension;

  /// After the call of `transfer` that made the copy has ended, and before the program goes on.
  virtual void inspect(Thread& thread, Node& transfer, const Copy& copy) noexcept = 0;
  virtual void release(const void* memory, std::uint64_t bytes) noexcept = 0;
};

/// Null unless PERFSCOPE_VALUES is on and the component is built in.
inline Inspector* find_inspector(const Thread* thread) noexcept {
  if (thread == nullptr || !thread->registry->settings.load()->config.values) return nullptr;
  return static_cast<Inspector*>(thread->registry->extension(inspecting_extension));
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
