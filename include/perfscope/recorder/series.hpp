#ifndef PERFSCOPE_RECORDER_SERIES_HPP
#define PERFSCOPE_RECORDER_SERIES_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/backends/cpu/clock.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

struct Tally;

/// The writer's side of a sequence lock. While one exists, readers know that what they copy may not
/// fit together.
class Rearranging {
 public:
  explicit Rearranging(Shared<std::uint32_t>& version) noexcept : version_(version) { advance(); }
  Rearranging(const Rearranging&) = delete;
  Rearranging& operator=(const Rearranging&) = delete;
  ~Rearranging() { advance(); }

 private:
  void advance() noexcept { version_.set(version_.own() + 1); }

  Shared<std::uint32_t>& version_;
};

/// The calls of one region on one thread. The hot path only appends raw ticks to a log: a begin,
/// then an end. A full log grows or is folded into a Tally (series_writer.hpp), under a sequence
/// lock that lets other threads read without ever making the owner wait (series_reader.hpp).
struct Series {
  static constexpr std::size_t first_log_size = 6;
  static constexpr std::size_t last_log_size = 128;

  Series() noexcept {
    cursor.set(first_log);
    log.set(first_log);
  }

  PERFSCOPE_HOT void append(Tick tick) noexcept {
    Shared<Tick>* const slot = cursor.own();
    slot->set(tick);
    cursor.set(slot + 1);
  }

  [[nodiscard]] PERFSCOPE_HOT bool is_full() const noexcept { return cursor.own() == limit; }

  /// True between a begin and its end. Every log starts on a pair boundary.
  [[nodiscard]] bool is_open() const noexcept {
    return reinterpret_cast<std::uintptr_t>(cursor.get()) % (2 * sizeof(Tick)) != 0;
  }

  Shared<Shared<Tick>*> cursor;
  Shared<Tick>* limit = &first_log[0] + first_log_size;
  Shared<Shared<Tick>*> log;
  Shared<Tally*> tally;
  Shared<std::uint32_t> version;     // Odd while the owner rearranges the rest.
  Shared<std::uint32_t> lost;        // Calls dropped for want of memory.
  Shared<std::uint32_t> skips_left;  // Before the next call that is timed: see sampling.hpp.
  alignas(2 * sizeof(Tick)) Shared<Tick> first_log[first_log_size];
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
