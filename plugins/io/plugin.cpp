// Counts each region's reads and writes, as the system calls that they become.

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <perfscope/analysis/merge/rules.hpp>

#include "common/interpose.hpp"
#include "common/ledger.hpp"
#include "common/private_library.hpp"
#include "common/standby.hpp"

namespace perfscope::io {
namespace {

using namespace plugin;

struct Sums {
  void start_afresh() noexcept { reads = read_bytes = writes = written_bytes = ticks = 0; }
  [[nodiscard]] bool is_empty() const noexcept { return reads + writes + ticks == 0; }

  Count reads, read_bytes, writes, written_bytes, ticks;
};

Ledger<Sums>* ledger = nullptr;
MainThread* main_thread = nullptr;
double ticks_per_ns = 0;
PERFSCOPE_THREAD_LOCAL long own_id = 0;

class IoExtension final : public Extension {
 public:
  static constexpr std::string_view id = "I/O";

  IoExtension() noexcept : Extension(id) {}

  void add_regions(RegionSink& sink) override {
    uses_.begin();
    outside_ = nullptr;
    ledger->hand_over(sink, *this, [this](const auto& account) { outside_ = &account.sums; });
  }

  void add_to_region(Region& region, const Array<Attachment*>& accounts) override {
    for (const Attachment* each : accounts)
      add(uses_.of(region), static_cast<const Ledger<Sums>::Account*>(each)->sums);
  }

  void add_notes(Profile& profile) override {
    if (outside_ != nullptr) add(uses_.whole, *outside_);
    uses_.finish(profile, [](IoUse& above, IoUse below) {
      merging::combine_fields(above, below);
      return below.reads + below.writes + below.time > 0;
    });
  }

  void add_to_process(Profile& profile) override { edit_extras(profile).io = uses_.whole; }

  void after_fork_in_child() noexcept override { own_id = 0; }

 private:
  static void add(IoUse& use, const Sums& sums) {
    const Duration time = module_registry.load()->snapshot_rate(sums.ticks.load());
    IoUse more{sums.reads, sums.read_bytes, sums.writes, sums.written_bytes,
               static_cast<std::uint64_t>(time.count())};
    merging::combine_fields(use, more);
  }

  UseOfRegions<IoUse> uses_;
  const Sums* outside_ = nullptr;
};

enum Way : std::uint8_t { reads = 1, writes = 2, copies = 3, syncs = 0 };

/// The thread can be cancelled in `call`, so nothing here has a destructor.
template <class Call>
auto count(Way way, std::size_t size, Call call) {
  Registry* const registry = module_registry.load();
  if (ledger == nullptr || !registry->settings.load()->filter.enable) return call();
  if (own_id == 0) own_id = this_thread_id();
  const bool is_main = own_id == registry->pid;
  if (is_main && main_thread->doing.load() == MainThread::Doing::naming) return call();
  Node* const node = node_of(registry->calling_thread());
  const bool is_in_summary = is_main && main_thread->is_at_work(node);
  // The CPU clock is slow to read. A small operation that takes long was blocked.
  const bool is_large = is_in_summary && size >= 1U << 16U;
  if (is_in_summary) main_thread->doing.store(MainThread::Doing::io);
  const Tick cpu_time = is_large ? nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) : 0;
  const Tick begin = registry->timebase.now();
  const auto result = call();
  const Tick ticks = Interval{begin, registry->timebase.now()}.length();

  const KeepErrno keep_errno;
  Sums& sums = ledger->open(node).sums;
  const auto add = [result](Count& operations, Count& bytes) {
    operations.fetch_add(1, std::memory_order_relaxed);
    bytes.fetch_add(result > 0 ? static_cast<std::uint64_t>(result) : 0, std::memory_order_relaxed);
  };
  if ((way & reads) != 0) add(sums.reads, sums.read_bytes);
  if ((way & writes) != 0) add(sums.writes, sums.written_bytes);
  sums.ticks.fetch_add(ticks, std::memory_order_relaxed);
  if (!is_in_summary) return result;
  const double running =
      is_large ? to_double(nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_time) : 50e3;
  main_thread->doing.store(MainThread::Doing::as_its_region_says);
  main_thread->io.store(main_thread->io.load() + ticks);
  main_thread->io_running.store(main_thread->io_running.load() +
                                std::min(ticks, static_cast<Tick>(running * ticks_per_ns)));
  return result;
}

constexpr std::size_t unknown_size = ~std::size_t{0};

std::size_t size_of(std::size_t size) noexcept { return size; }
std::size_t size_of(int) noexcept { return unknown_size; }  // A number of buffers.

// stdio calls the system from inside the C library, through tables that point to these two.

using Transfer = ssize_t(FILE*, void*, ssize_t);
Transfer* real_transfers[3];

template <Way Which>
ssize_t transfer(FILE* file, void* data, ssize_t size) {
  return count(Which, static_cast<std::size_t>(size),
               [&] { return real_transfers[Which](file, data, size); });
}

struct Stdio {
  const void* tables;
  int memory;  // The tables are read-only.
};

int redirect_stdio(dl_phdr_info* module, std::size_t, void* file) noexcept {
  const auto holds = [module](const ElfW(Phdr) & segment, const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - module->dlpi_addr - segment.p_vaddr <
           segment.p_filesz;
  };
  for (const ElfW(Phdr)* segment = module->dlpi_phdr;
       segment != module->dlpi_phdr + module->dlpi_phnum; ++segment) {
    if (segment->p_type != PT_LOAD || !holds(*segment, static_cast<Stdio*>(file)->tables)) continue;
    const std::uintptr_t first = (module->dlpi_addr + segment->p_vaddr + 7) / 8 * 8;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    for (const auto* slot = reinterpret_cast<Transfer* const*>(first); holds(*segment, slot + 1);
         ++slot) {
      Transfer* const by = *slot == real_transfers[reads]    ? &transfer<reads>
                           : *slot == real_transfers[writes] ? &transfer<writes>
                                                             : nullptr;
      if (by != nullptr)
        syscall(SYS_pwrite64, static_cast<Stdio*>(file)->memory, &by, sizeof by, slot);
    }
  }
  return 0;
}

void initialise() noexcept {
  const KeepErrno keep_errno;
  Standby* const standby = Standby::join();
  Ledger<Sums>* const made = standby != nullptr ? Ledger<Sums>::create() : nullptr;
  if (made != nullptr && find_extension<IoExtension>() != nullptr) {
    main_thread = &standby->main_thread;
    ticks_per_ns = 1 / module_registry.load()->timebase.rate().nanoseconds_per_tick;
    ledger = made;
    real_transfers[reads] = reinterpret_cast<Transfer*>(dlsym(RTLD_NEXT, "_IO_file_read"));
    real_transfers[writes] = reinterpret_cast<Transfer*>(dlsym(RTLD_NEXT, "_IO_file_write"));
    Stdio stdio{dlsym(RTLD_NEXT, "_IO_file_jumps"), open("/proc/self/mem", O_WRONLY | O_CLOEXEC)};
    if (real_transfers[reads] != nullptr && real_transfers[writes] != nullptr)
      dl_iterate_phdr(&redirect_stdio, &stdio);
    close(stdio.memory);
  }
  share_programs_allocator();
}

[[maybe_unused]] const bool is_initialised = (initialise(), true);

}  // namespace
}  // namespace perfscope::io

// Under other names, since headers and fortified builds disagree on how these are declared.
#define PERFSCOPE_COUNT(name, way, size, result, parameters, arguments) \
  PERFSCOPE_EXPORT result perfscope_##name parameters __asm__(#name);   \
  result perfscope_##name parameters {                                  \
    using namespace perfscope::io;                                      \
    static perfscope::plugin::Next<result parameters> next(#name);      \
    return count(way, size, [&] { return next arguments; });            \
  }
#define PERFSCOPE_COUNT_TRANSFER(name, way, Size)    \
  PERFSCOPE_COUNT(name, way, size_of(size), ssize_t, \
                  (int file, void* data, Size size, long a, long b), (file, data, size, a, b))

// What follows the size, such as an offset, is passed on in its registers.
PERFSCOPE_COUNT_TRANSFER(read, reads, size_t)
PERFSCOPE_COUNT_TRANSFER(pread, reads, size_t)
PERFSCOPE_COUNT_TRANSFER(pread64, reads, size_t)
PERFSCOPE_COUNT_TRANSFER(__read_chk, reads, size_t)
PERFSCOPE_COUNT_TRANSFER(__pread_chk, reads, size_t)
PERFSCOPE_COUNT_TRANSFER(__pread64_chk, reads, size_t)
PERFSCOPE_COUNT_TRANSFER(readv, reads, int)
PERFSCOPE_COUNT_TRANSFER(preadv, reads, int)
PERFSCOPE_COUNT_TRANSFER(preadv64, reads, int)
PERFSCOPE_COUNT_TRANSFER(preadv2, reads, int)
PERFSCOPE_COUNT_TRANSFER(preadv64v2, reads, int)
PERFSCOPE_COUNT_TRANSFER(write, writes, size_t)
PERFSCOPE_COUNT_TRANSFER(pwrite, writes, size_t)
PERFSCOPE_COUNT_TRANSFER(pwrite64, writes, size_t)
PERFSCOPE_COUNT_TRANSFER(writev, writes, int)
PERFSCOPE_COUNT_TRANSFER(pwritev, writes, int)
PERFSCOPE_COUNT_TRANSFER(pwritev64, writes, int)
PERFSCOPE_COUNT_TRANSFER(pwritev2, writes, int)
PERFSCOPE_COUNT_TRANSFER(pwritev64v2, writes, int)
PERFSCOPE_COUNT(sendfile, copies, size, ssize_t, (int to, int from, void* at, size_t size),
                (to, from, at, size))
PERFSCOPE_COUNT(sendfile64, copies, size, ssize_t, (int to, int from, void* at, size_t size),
                (to, from, at, size))
PERFSCOPE_COUNT(copy_file_range, copies, size, ssize_t,
                (int from, void* a, int to, void* b, size_t size, unsigned flags),
                (from, a, to, b, size, flags))
PERFSCOPE_COUNT(fsync, syncs, unknown_size, int, (int file), (file))
PERFSCOPE_COUNT(fdatasync, syncs, unknown_size, int, (int file), (file))
