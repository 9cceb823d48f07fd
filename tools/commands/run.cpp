#include <perfscope/exporters/formats.hpp>

#include "command.hpp"
#include "process/child.hpp"
#include "process/recording.hpp"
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
    if (!outputs_.empty()) set_variable("PERFSCOPE_OUTPUT", output_list());
    become(program_);
  }

 private:
  [[nodiscard]] std::string output_list() const {
    std::string list;
    for (const std::string& given : outputs_) {
      for (std::string_view rest = given; !rest.empty();)
        list += (list.empty() ? "" : ",") + resolve(std::string(detail::take_item(rest)));
    }
    return list;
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
      folder.start_run();
      const int status = supervisor.run(program_);
      if (status != 0 || supervisor.is_stopping()) {
        // A run that was cut short would look like a fast one.
        folder.discard_run();
        return supervisor.end_like(status);
      }
      folder.expect_profile(program_);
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
