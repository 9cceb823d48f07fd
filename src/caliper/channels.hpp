// What CALI_CONFIG and the ConfigManagers have asked for, kept in step with perfscope's settings.

#ifndef PERFSCOPE_SRC_CALIPER_CHANNELS_HPP
#define PERFSCOPE_SRC_CALIPER_CHANNELS_HPP

#include <pthread.h>

#include <algorithm>
#include <perfscope.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "configuration.hpp"

namespace perfscope::caliper {

using Outputs = std::vector<std::string>;

inline bool holds(const Outputs& outputs, const std::string& output) {
  return std::find(outputs.begin(), outputs.end(), output) != outputs.end();
}

/// Once on stderr, and as a note in the profile.
inline void remark(const std::string& message) {
  if (detail::Registry* const registry = detail::process_registry())
    registry->notes.add(message, message, true);
}

inline void report_problems(const Configuration& configuration) {
  for (const std::string& error : configuration.errors) remark(error);
  for (const std::string& each : configuration.remarks) remark(each);
}

/// Recording is on while any channel runs.
class Channels {
 public:
  template <class Work>
  static void change(Work work) noexcept {
    if (detail::process_registry() == nullptr) return;
    detail::run_guarded([&] {
      const detail::Lock lock(instance().mutex_);
      work(instance());
    });
  }

  void start(const Outputs& outputs) {
    for (const std::string& output : outputs) {
      if (!holds(due_at_exit_, output)) due_at_exit_.push_back(output);
    }
    ++running_;
    apply(due_at_exit_);
  }

  /// In Caliper, a manager sees nothing from before its start.
  void start_afresh(const Outputs& outputs) {
    if (!ever_started_) reset();
    start(outputs);
  }

  void stop() {
    running_ = std::max(running_ - 1, 0);  // A running manager may have been copied.
    apply(due_at_exit_);
  }

  /// Files are brought up to date at exit, but a report is printed only once.
  void flush(const Outputs& outputs) {
    // The MPI plugin writes them for the whole job, at MPI_Finalize.
    if (detail::process_registry()->origin.mpi_ranks.load() > 0) return;
    apply(outputs);
    perfscope::flush();
    const auto was_printed = [&outputs](const std::string& output) {
      return !detail::is_file(output) && holds(outputs, output);
    };
    due_at_exit_.erase(std::remove_if(due_at_exit_.begin(), due_at_exit_.end(), was_printed),
                       due_at_exit_.end());
    apply(due_at_exit_);
  }

 private:
  /// Never destroyed, since a static destructor may flush.
  static Channels& instance() {
    static auto* const channels = new Channels;
    return *channels;
  }

  void apply(const Outputs& outputs) {
    Config config = current_settings(*detail::process_registry()).given;
    config.enable = running_ > 0;
    config.output = outputs.empty() ? "none" : "";
    for (const std::string& output : outputs)
      config.output += config.output.empty() ? output : ',' + output;
    configure(config);
    ever_started_ = true;
  }

  pthread_mutex_t mutex_ = perfscope::detail::unlocked_mutex;
  Outputs due_at_exit_;
  int running_ = 0;
  bool ever_started_ = false;
};

/// A variable of Caliper's, from the environment or from `cali_config_set`.
inline void set_variable(std::string_view name, std::string_view value) {
  if (value.empty()) return;
  if (name != "CALI_CONFIG") {
    return remark(
        concatenate("The Caliper setting ", quoted(name), " is not supported, and is ignored."));
  }
  const Configuration configuration = parse(value);
  report_problems(configuration);
  if (configuration.outputs.empty()) return;
  Channels::change([&](Channels& channels) { channels.start(configuration.outputs); });
}

/// At first use, as in Caliper. Not a local static: the program's allocator may hold an annotation.
inline void read_environment_once() noexcept {
  static detail::SingleWriter<bool> was_read;
  if (was_read.load() || !was_read.compare_exchange(false, true)) return;
  detail::run_guarded([] {
    for (const char* name :
         {"CALI_CONFIG", "CALI_CONFIG_FILE", "CALI_CONFIG_PROFILE", "CALI_SERVICES_ENABLE"})
      set_variable(name, detail::environment(name));
  });
}

}  // namespace perfscope::caliper

#endif
