// Counts each region's allocations, over whatever allocator the program has.
//
// Each block is a word longer than was asked for. That last word says whose it is, and how large.

#include <malloc.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <perfscope/detail/process/rescue.hpp>

#include "accounts.hpp"
#include "common/standby.hpp"

namespace perfscope::heap {
namespace {

/// The allocator that the program would have used.
struct Allocator {
  void* (*malloc)(std::size_t);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  void (*free)(void*);
  int (*posix_memalign)(void**, std::size_t, std::size_t);
  std::size_t (*usable_size)(void*);
  bool has_own_new;  // Otherwise new and delete come here by themselves, or are not its business.
} next;

Registry* registry = nullptr;  // Null until blocks are counted.
MainThread* main_thread = nullptr;
pthread_key_t thread_key;
PERFSCOPE_THREAD_LOCAL bool has_ended = false;

// dlsym may allocate before it has found the allocator.
alignas(16) char early_memory[4096];
std::size_t early_bytes = 0;

bool is_early(const void* block) noexcept {
  return block >= early_memory && block < std::end(early_memory);
}

bool has_allocator() noexcept {
  static bool is_searching = false;
  if (PERFSCOPE_LIKELY(next.usable_size != nullptr) || std::exchange(is_searching, true))
    return next.usable_size != nullptr;
  const auto find = [](auto*& function, const char* name) {
    function =
        reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(RTLD_NEXT, name));
  };
  find(next.malloc, "malloc");
  find(next.calloc, "calloc");
  find(next.realloc, "realloc");
  find(next.free, "free");
  find(next.posix_memalign, "posix_memalign");
  next.has_own_new =
      module_of(dlsym(RTLD_NEXT, "_Znwm")) == module_of(reinterpret_cast<void*>(next.malloc));
  find(next.usable_size, "malloc_usable_size");
  return true;
}

/// The thread that writes a dying process's profile must keep out of the allocator.
PERFSCOPE_ALWAYS_INLINE bool can_allocate() noexcept {
  if (PERFSCOPE_UNLIKELY(registry == nullptr)) return has_allocator();
  return PERFSCOPE_LIKELY(registry->ending_thread.load() == 0) || !is_ending_thread();
}

void* allocate_aside(std::size_t size) noexcept {
  if (registry != nullptr) return allocate(arena_apart, size + 1);
  const std::size_t start = std::exchange(early_bytes, early_bytes + (size + 15) / 16 * 16);
  return early_bytes <= sizeof early_memory ? early_memory + start : nullptr;
}

/// An account's number, the bytes that were not asked for, and a check that it is no other data.
struct Label {
  static constexpr std::uint64_t most_spare = (1U << 26U) - 1;

  static std::uint64_t check_for(const void* block) noexcept {
    return (reinterpret_cast<std::uintptr_t>(block) * 0x9e3779b97f4a7c15U >> 46U) | 1U;
  }

  /// `account` is null if the block has no label.
  explicit Label(void* block) noexcept {
    const std::size_t usable = next.usable_size(block);
    std::uint64_t bits = 0;
    place = static_cast<char*>(block) + usable - sizeof bits;
    if (registry != nullptr && usable >= sizeof bits) std::memcpy(&bits, place, sizeof bits);
    const auto number = static_cast<std::uint32_t>(bits % Ledger<Sums>::capacity);
    const std::uint64_t spare = bits >> 20U & most_spare;
    if (bits >> 46U != check_for(block) || number >= ledger->size() || spare > usable) return;
    account = &(*ledger)[number];
    size = usable - spare;
  }

  /// Returns the size that it will be read as.
  static std::size_t write(void* block, const Account& owner, std::size_t asked) noexcept {
    const std::size_t usable = next.usable_size(block);
    const std::uint64_t spare = std::min<std::uint64_t>(usable - asked, most_spare);
    const std::uint64_t bits = check_for(block) << 46U | spare << 20U | ledger->number_of(owner);
    std::memcpy(static_cast<char*>(block) + usable - sizeof bits, &bits, sizeof bits);
    return usable - spare;
  }

  void erase() const noexcept { std::memset(place, 0, sizeof(std::uint64_t)); }

  char* place;
  Account* account = nullptr;
  std::size_t size = 0;
};

constexpr std::size_t with_label(std::size_t size) noexcept {
  return std::max(size + sizeof(std::uint64_t), size);
}

void end_thread(void* own) noexcept {
  has_ended = true;
  HeapThread::own = nullptr;
  static_cast<HeapThread*>(own)->settle();
  static_cast<HeapThread*>(own)->in_use.store(false);
}

template <class Change>
PERFSCOPE_ALWAYS_INLINE void change(Change apply) noexcept {
  if (PERFSCOPE_UNLIKELY(HeapThread::own == nullptr && !has_ended)) {
    HeapThread::own = HeapThread::take();
    pthread_setspecific(thread_key, HeapThread::own);
  }
  if (PERFSCOPE_LIKELY(HeapThread::own != nullptr)) return apply(*HeapThread::own);
  Pending once;
  apply(once);
  once.settle();
}

PERFSCOPE_ALWAYS_INLINE void* counted(void* block, std::size_t size) noexcept {
  if (block == nullptr || registry == nullptr || is_in_snapshot) return block;
  const auto* const thread = registry->calling_thread();
  if (PERFSCOPE_UNLIKELY(main_thread->doing.load() == MainThread::Doing::naming &&
                         thread != nullptr && MainThread::is(*thread)))
    return block;
  change([&](Pending& pending) {
    pending.turn_to(node_of(thread), Ledger<Sums>::changes(*registry));
    pending.add(Label::write(block, *pending.account, size));
  });
  return block;
}

PERFSCOPE_ALWAYS_INLINE void uncount(const Label& label) noexcept {
  if (label.account != nullptr)
    change([&label](Pending& pending) { pending.remove(*label.account, label.size); });
}

void* allocate_aligned(std::size_t alignment, std::size_t size) noexcept {
  void* block = nullptr;
  std::size_t power = sizeof block;
  while (power != 0 && power < alignment) power *= 2;
  if (const int error = ::posix_memalign(&block, power, size)) errno = error;
  return block;
}

/// An allocator's own new would not leave room for the label, and its sized delete would trust a
/// size that is no longer right. Only a failure goes on to it, for the handler and the exception.
template <class Real, class... Rest>
void* make(Next<Real>& real, std::size_t alignment, std::size_t size, Rest... rest) {
  void* const block = !has_allocator() || !next.has_own_new ? nullptr
                      : alignment > 0                       ? allocate_aligned(alignment, size)
                                                            : ::malloc(size);
  return block != nullptr ? block : real(size, rest...);
}

template <class Real, class... Rest>
void destroy(Next<Real>& real, void* block, Rest... rest) noexcept {
  has_allocator() && next.has_own_new ? ::free(block) : real(block, rest...);
}

void initialise() noexcept {
  const KeepErrno keep_errno;
  Standby* const standby = Standby::join();
  if (standby == nullptr || !has_allocator()) return;
  if (module_of(dlsym(RTLD_DEFAULT, "malloc")) != module_of(&registry)) {
    run_guarded([] {
      module_registry.load()->notes.add("heap",
                                        "Allocations are not counted, since the program has its "
                                        "own malloc, which the plugin cannot replace.",
                                        true);
    });
  } else if ((ledger = Ledger<Sums>::create()) != nullptr &&
             pthread_key_create(&thread_key, &end_thread) == 0 &&
             find_extension<HeapExtension>() != nullptr) {
    main_thread = &standby->main_thread;
    registry = module_registry.load();
  }
}

[[maybe_unused]] const bool is_initialised = (initialise(), true);

}  // namespace
}  // namespace perfscope::heap

using namespace perfscope::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

PERFSCOPE_EXPORT void* malloc(std::size_t size) noexcept {
  return can_allocate() ? counted(next.malloc(with_label(size)), size) : allocate_aside(size);
}

PERFSCOPE_EXPORT void* calloc(std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size)) size = ~std::size_t{0} / 2;
  return can_allocate() ? counted(next.calloc(1, with_label(size)), size) : allocate_aside(size);
}

PERFSCOPE_EXPORT void free(void* block) noexcept {
  if (block == nullptr || is_early(block) || !can_allocate()) return;
  const Label label(block);
  if (label.account != nullptr) label.erase();
  uncount(label);
  next.free(block);
}

PERFSCOPE_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  if (block == nullptr) return malloc(size);
  const Label label(block);
  if (label.account != nullptr) label.erase();
  void* const moved = next.realloc(block, size > 0 ? with_label(size) : 0);
  if (moved != nullptr || size == 0) {
    uncount(label);
  } else if (label.account != nullptr) {
    Label::write(block, *label.account, label.size);
  }
  return size > 0 ? counted(moved, size) : moved;
}

PERFSCOPE_EXPORT int posix_memalign(void** block, std::size_t alignment,
                                    std::size_t size) noexcept {
  const int error =
      has_allocator() ? next.posix_memalign(block, alignment, with_label(size)) : ENOMEM;
  if (error == 0) counted(*block, size);
  return error;
}

PERFSCOPE_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate_aligned(alignment, size);
}
PERFSCOPE_EXPORT void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate_aligned(alignment, size);
}
PERFSCOPE_EXPORT void* valloc(std::size_t size) noexcept {
  return allocate_aligned(static_cast<std::size_t>(getpagesize()), size);
}

PERFSCOPE_EXPORT std::size_t malloc_usable_size(void* block) noexcept {
  if (block == nullptr || !has_allocator()) return 0;
  return next.usable_size(block) - (Label(block).account != nullptr ? sizeof(std::uint64_t) : 0);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// By their symbols. An alignment is the second argument, and a reference is passed like a size.
#define PERFSCOPE_NEW(symbol, is_aligned)                                            \
  PERFSCOPE_EXPORT void* perfscope##symbol(std::size_t, std::size_t,                 \
                                           std::size_t) __asm__(#symbol);            \
  void* perfscope##symbol(std::size_t size, std::size_t second, std::size_t third) { \
    static Next<void*(std::size_t, std::size_t, std::size_t)> real(#symbol);         \
    return make(real, (is_aligned) ? second : 0, size, second, third);               \
  }
#define PERFSCOPE_DELETE(symbol)                                                             \
  PERFSCOPE_EXPORT void perfscope##symbol(void*, std::size_t, std::size_t) __asm__(#symbol); \
  void perfscope##symbol(void* block, std::size_t second, std::size_t third) {               \
    static Next<void(void*, std::size_t, std::size_t)> real(#symbol);                        \
    destroy(real, block, second, third);                                                     \
  }
#define PERFSCOPE_NEW_AND_DELETE(make, destroy)            \
  PERFSCOPE_NEW(make, false)                               \
  PERFSCOPE_NEW(make##RKSt9nothrow_t, false)               \
  PERFSCOPE_NEW(make##St11align_val_t, true)               \
  PERFSCOPE_NEW(make##St11align_val_tRKSt9nothrow_t, true) \
  PERFSCOPE_DELETE(destroy)                                \
  PERFSCOPE_DELETE(destroy##m)                             \
  PERFSCOPE_DELETE(destroy##RKSt9nothrow_t)                \
  PERFSCOPE_DELETE(destroy##St11align_val_t)               \
  PERFSCOPE_DELETE(destroy##mSt11align_val_t)              \
  PERFSCOPE_DELETE(destroy##St11align_val_tRKSt9nothrow_t)

PERFSCOPE_NEW_AND_DELETE(_Znwm, _ZdlPv)
PERFSCOPE_NEW_AND_DELETE(_Znam, _ZdaPv)
