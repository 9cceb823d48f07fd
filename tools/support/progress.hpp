#ifndef PERFSCOPE_TOOLS_SUPPORT_PROGRESS_HPP
#define PERFSCOPE_TOOLS_SUPPORT_PROGRESS_HPP

#include <unistd.h>

#include <chrono>
#include <perfscope/exporters/formats.hpp>
#include <string>
#include <string_view>

namespace perfscope::tool {

inline bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1 && detail::environment("TERM") != "dumb";
}

/// Says on stderr what is under way. A terminal gets one line that changes, and a log a line at
/// times.
class Progress {
 public:
  explicit Progress(std::chrono::milliseconds log_period = std::chrono::seconds(10))
      : log_period_(log_period) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (on_terminal_) detail::write_all(STDERR_FILENO, erase_line);
  }

  void show(std::string_view activity) {
    if (Clock::now() < next_) return;
    next_ = Clock::now() + (on_terminal_ ? terminal_period : log_period_);
    const std::string line = detail::printable(activity);
    if (!on_terminal_) return detail::log_line(line);
    std::string_view rest = line;
    const std::string_view start =
        detail::take_cells(rest, detail::layout_for(STDERR_FILENO).width - 1);
    detail::write_all(STDERR_FILENO, detail::concatenate(erase_line, start));
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds terminal_period{100};
  static constexpr std::string_view erase_line = "\r\x1b[K";

  std::chrono::milliseconds log_period_;
  bool on_terminal_ = is_terminal(STDERR_FILENO);
  Clock::time_point next_ = on_terminal_ ? Clock::now() : Clock::now() + log_period_;
};

}  // namespace perfscope::tool

#endif
