#include <chrono>
#include <perfscope/exporters/formats.hpp>
#include <thread>

#include "command.hpp"
#include "process/child.hpp"
#include "process/recording.hpp"
#include "process/run_outputs.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {
namespace {

class RunCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{"run",
                "Run a program with perfscope's settings and plugins",
                R"(
  perfscope run -- ./app input.dat
  perfscope run -o run.json -o run.cali -- ./app
  perfscope run --repeat 10 -o base/ -- ./app
  mpirun -n 4 perfscope run -o job.json -- ./app)",
                {{"-o,--output", "WHERE",
                  "A file, stdout or stderr; may be repeated. With --repeat, a folder", &outputs_},
                 {"--repeat", "N", "Run N times, and keep a profile of each run", &repeat_}},
                &program_};
    recording_.add_options(usage.options);
    return usage;
  }

  ExitStatus run() override {
    if (program_.empty()) fail("Name the program after --, as in `perfscope run -- ./app`.");
    recording_.prepare(program_);
    if (repeat_) return static_cast<ExitStatus>(run_repeatedly());
    const Words outputs = list_outputs();
    if (is_a_rank()) become_a_rank(outputs);
    return static_cast<ExitStatus>(run_once(outputs));
  }

 private:
  /// Those of the options, or else of the environment. The program may have its own if there are
  /// none.
  [[nodiscard]] Words list_outputs() const {
    const detail::Formats formats;
    Words list;
    const bool is_inherited = outputs_.empty();
    for (const std::string& given :
         is_inherited ? Words{std::string(detail::environment("PERFSCOPE_OUTPUT"))} : outputs_) {
      for (std::string_view rest = given; !rest.empty();) {
        const std::string output(detail::take_item(rest));
        if (!output.empty())
          list.push_back(is_inherited && !formats.accepts(output) ? output : resolve(output));
      }
    }
    return list;
  }

  /// The job's ranks merge their profiles themselves, and get their signals from the launcher.
  [[noreturn]] void become_a_rank(const Words& outputs) const {
    if (!outputs.empty())
      set_variable("PERFSCOPE_OUTPUT", fmt::format("{}", fmt::join(outputs, ",")));
    if (detail::launcher_rank()->number == 0) watch_for_silence();
    become(program_);
  }

  /// Leaves a process behind that is no child of the program's, until that records or ends.
  void watch_for_silence() const {
    const pid_t program = getpid();
    auto* const collection = new Collection(std::filesystem::temp_directory_path());
    const pid_t child = fork();
    if (child != 0) return static_cast<void>(waitpid(child, nullptr, 0));
    if (fork() != 0) _exit(0);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    while (!collection->has_begun() && kill(program, 0) == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (!collection->has_begun()) detail::log_line(explain_silence(program_, *collection));
    delete collection;
    _exit(0);
  }

  [[nodiscard]] int run_once(const Words& outputs) const {
    Supervisor supervisor;
    Collection collection(home_for_parts(program_));
    RunOutputs combined(outputs, collection);
    Config config;
    detail::read_flush_every(config, detail::environment("PERFSCOPE_FLUSH_EVERY"));
    const bool is_asked_to_flush = config.flush_every.count() > 0;
    if (is_asked_to_flush)
      supervisor.period = std::clamp<Duration>(config.flush_every / 2,
                                               std::chrono::milliseconds(10), supervisor.period);
    supervisor.meanwhile = [&] {
      try {
        if (collection.has_changed()) combined.write(std::nullopt, is_asked_to_flush);
      } catch (const std::exception&) {
        return;  // A job has just removed a file. The next look will do.
      }
    };
    const int status = supervisor.run(program_);
    if (!combined.write(status, true)) detail::log_line(explain_silence(program_, collection));
    return supervisor.end_like(status, false);
  }

  /// Makes a relative path absolute, since the program may change its directory.
  static std::string resolve(const std::string& output) {
    const detail::Formats formats;
    if (!formats.accepts(output))
      fail("--output takes {}, not {}. `perfscope report` makes other formats from JSON.",
           formats.accepted(), detail::quoted(output));
    if (!detail::is_file(output) || output.rfind("~/", 0) == 0) return output;
    const std::filesystem::path path = output;
    const std::filesystem::path folder = path.parent_path();
    if (!folder.empty() && folder.native().find('%') == std::string::npos &&
        !is_directory(folder)) {
      detail::log_line(
          fmt::format("The folder of {} does not exist. Unless the program makes it, the report "
                      "goes to stderr.",
                      detail::quoted(output)));
    }
    const std::string here = literal_path(std::filesystem::current_path().native());
    // The variable cannot hold a path with a comma.
    return here.find(',') == std::string::npos ? (here / path).native() : output;
  }

  int run_repeatedly() {
    if (*repeat_ == 0) fail("--repeat must be at least 1.");
    const std::string path = outputs_.empty() ? "perfscope-runs" : outputs_.front();
    if (outputs_.size() > 1 || path.empty() || detail::Formats().accepts(path))
      fail("With --repeat, --output takes one folder.");
    Supervisor supervisor;
    RunFolder folder(path);
    for (std::uint64_t count = 1; count <= *repeat_; ++count) {
      detail::log_line(fmt::format("run {} of {}", count, *repeat_));
      const int status = folder.record(supervisor, program_);
      if (status != 0 || supervisor.is_stopping()) return supervisor.end_like(status);
    }
    detail::log_line(fmt::format("The profiles are in {}.", detail::printable(path)));
    return fine;
  }

  Words program_;
  Words outputs_;
  std::optional<std::uint64_t> repeat_;
  Recording recording_;
};

const Registration<RunCommand> run_command;

}  // namespace
}  // namespace perfscope::tool
