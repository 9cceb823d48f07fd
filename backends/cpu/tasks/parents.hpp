// Gives the scopes in an OpenMP task the parent that was open where the task was made, on a runtime
// with no OMPT tool. The calls that make tasks are redirected, and put that parent beside their
// data.

#ifndef PERFSCOPE_BACKENDS_CPU_TASKS_PARENTS_HPP
#define PERFSCOPE_BACKENDS_CPU_TASKS_PARENTS_HPP

#include <cstring>
#include <optional>
#include <perfscope/detail/os/imports.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/openmp_parent.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::tasks {

using Body = void (*)(void*);
using CopyData = void (*)(void* to, void* from);
using LlvmBody = int (*)(int thread, void* task);

inline void make_task(Body, void*, CopyData, long, long, bool, unsigned, void*, int, void*);
template <std::size_t Which>
void make_loop(Body, void*, CopyData, long, long, unsigned, unsigned long, int, long, long, long);
inline void* allocate_task(void*, int, int, std::size_t, std::size_t, LlvmBody);

inline Redirect (&redirects())[4] {
  static Redirect list[]{{"GOMP_task", &make_task},
                         {"GOMP_taskloop", &make_loop<1>},
                         {"GOMP_taskloop_ull", &make_loop<2>},
                         {"__kmpc_omp_task_alloc", &allocate_task}};
  return list;
}

/// Set by the plugin for gcc's runtime. It returns whether the thread was waiting before.
inline bool (*set_waiting)(bool) noexcept = nullptr;

/// While one exists, the thread counts as waiting, or as busy.
class Waiting {
 public:
  explicit Waiting(bool is_waiting) noexcept
      : was_waiting_(set_waiting != nullptr && set_waiting(is_waiting)) {}
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() {
    if (set_waiting != nullptr) set_waiting(was_waiting_);
  }

 private:
  bool was_waiting_;
};

/// While one exists, the scopes that open directly on this thread belong to `parent`.
class InTask {
 public:
  explicit InTask(Node* parent) noexcept
      : thread_(parent != nullptr ? recording_thread() : nullptr) {
    if (thread_ == nullptr) return;
    before_ = thread_->adoption;
    adopt(*thread_, {thread_->current.owner_read(), parent});
  }
  InTask(const InTask&) = delete;
  InTask& operator=(const InTask&) = delete;
  ~InTask() {
    if (thread_ != nullptr) adopt(*thread_, before_);
  }

 private:
  Thread* thread_;
  Adoption before_;
};

/// Goes in front of a task's data on gcc's runtime, which reads and writes the first few words.
struct Envelope {
  static void run(void* own) {
    const auto& envelope = *static_cast<Envelope*>(own);
    char* const data = static_cast<char*>(own) + envelope.offset;
    std::memcpy(data, envelope.first_words, envelope.written_bytes);
    const InTask in_task(envelope.parent);
    const Waiting busy(false);
    envelope.body(data);
  }

  static void copy(void* to, void* from) {
    const auto& envelope = *new (to) Envelope(*static_cast<Envelope*>(from));
    envelope.copy_data(static_cast<char*>(to) + envelope.offset, envelope.original);
  }

  void* first_words[3];
  std::size_t written_bytes;
  Body body;
  CopyData copy_data;
  void* original;
  Node* parent;
  std::size_t offset;  // Of the data.
};

/// Calls `make(body, data, copy, size, alignment)` with the data in an envelope.
template <class Make>
void make_in_envelope(Body body, void* data, CopyData copy, long size, long alignment,
                      std::size_t written_bytes, Make make) {
  const auto bytes = static_cast<std::size_t>(size);
  const std::size_t step = std::max(static_cast<std::size_t>(alignment), alignof(Envelope));
  const std::size_t offset = (sizeof(Envelope) + step - 1) / step * step;
  char* memory =
      static_cast<char*>(__builtin_alloca(step + offset + (copy == nullptr ? bytes : 0)));
  memory += -reinterpret_cast<std::uintptr_t>(memory) % step;
  auto* const envelope = new (memory)
      Envelope{{}, std::min(written_bytes, bytes), body, copy, data, innermost_node(), offset};
  if (bytes > 0 && copy == nullptr) std::memcpy(memory + offset, data, bytes);
  // What a copy function reads is laid out otherwise, but a loop's starts with the same words.
  if (written_bytes > 0)
    std::memcpy(envelope->first_words, data, std::min(bytes, sizeof envelope->first_words));
  make(&Envelope::run, envelope, copy != nullptr ? &Envelope::copy : nullptr,
       static_cast<long>(offset + bytes), static_cast<long>(step));
}

inline void make_task(Body body, void* data, CopyData copy, long size, long alignment,
                      bool is_deferred, unsigned flags, void* dependences, int priority,
                      void* event) {
  constexpr unsigned depends = 1U << 3U;
  constexpr unsigned detaches = 1U << 13U;
  const auto make = [&](Body own_body, void* own_data, CopyData own_copy, long own_size,
                        long own_alignment) {
    redirects()[0].real<decltype(make_task)>()(own_body, own_data, own_copy, own_size,
                                               own_alignment, is_deferred, flags, dependences,
                                               priority, event);
  };
  if (!is_deferred && (flags & depends) == 0) return make(body, data, copy, size, alignment);
  std::optional<Waiting> for_dependences;
  if (!is_deferred) for_dependences.emplace(true);
  make_in_envelope(body, data, copy, size, alignment, (flags & detaches) != 0 ? sizeof(void*) : 0,
                   make);
}

template <std::size_t Which>
void make_loop(Body body, void* data, CopyData copy, long size, long alignment, unsigned flags,
               unsigned long tasks, int priority, long start, long end, long step) {
  const Waiting for_its_tasks(true);
  make_in_envelope(
      body, data, copy, size, alignment, 2 * sizeof(long),
      [&](Body own_body, void* own_data, CopyData own_copy, long own_size, long own_alignment) {
        redirects()[Which].real<decltype(make_loop<Which>)>()(own_body, own_data, own_copy,
                                                              own_size, own_alignment, flags, tasks,
                                                              priority, start, end, step);
      });
}

/// Goes in front of a task's shared variables on LLVM's runtime. A task starts with their address.
struct LlvmEnvelope {
  static int run(int thread, void* task) {
    const LlvmEnvelope& envelope = (*static_cast<LlvmEnvelope**>(task))[-1];
    const InTask in_task(envelope.parent);
    return envelope.body(thread, task);
  }

  LlvmBody body;
  Node* parent;
};

inline void* allocate_task(void* place, int thread, int flags, std::size_t size,
                           std::size_t shared_size, LlvmBody body) {
  void* const task = redirects()[3].real<decltype(allocate_task)>()(
      place, thread, flags, size, shared_size + sizeof(LlvmEnvelope), &LlvmEnvelope::run);
  *(*static_cast<LlvmEnvelope**>(task))++ = {body, innermost_node()};
  return task;
}

class TaskParents final : public Extension {
 public:
  static constexpr std::string_view id = "OpenMP tasks";

  TaskParents() noexcept : Extension(id) {}

  void thread_catches_up(Thread& thread, const Settings& settings) noexcept override {
    const Registry& registry = *thread.registry;
    if (thread.openmp_level == nullptr || !settings.filter.enable ||
        !is_done_.compare_exchange(false, true))
      return;
    // In a forked child, another thread may have held the loader's lock.
    if (registry.extension(teams_extension) != nullptr || getpid() != registry.origin.pid) return;
    Redirects(redirects()).find_originals();
    Redirects(redirects()).apply();
  }

 private:
  SingleWriter<bool> is_done_;
};

inline const bool registered = find_extension<TaskParents>() != nullptr;

}  // namespace detail::tasks
PERFSCOPE_END_PRIVATE

#endif
