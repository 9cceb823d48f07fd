// What `diff` and `compare` share: two sides to fill, and the way to report on them.
#ifndef PERFSCOPE_TOOLS_COMMANDS_GATE_HPP
#define PERFSCOPE_TOOLS_COMMANDS_GATE_HPP

#include <vector>

#include "analysis.hpp"
#include "command.hpp"
#include "formats/diff.hpp"
#include "input/runs.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {

struct Gate {
  void add_options(std::vector<Option>& options) {
    options.insert(
        options.end(),
        {{"--fail-above", "PERCENT", "Exit with status 1 if a region got slower by more than this",
          &diff.settings.threshold},
         {"--ignore-below", "PERCENT", "Ignore changes of less than this share of the whole run",
          &diff.settings.least_share},
         outputs.path_option(),
         outputs.format_option()});
  }

  void read(const Words& files, Runs& side) {
    read_runs(files, Incomplete::refuse, [&](Profile&& profile, const std::string& path) {
      // A build with its recording off must not pass a gate.
      if (profile.regions.empty() && !detail::has_stacks(profile))
        reject_file(path, "it has no regions to compare");
      side.push_back(diff.tree.add(profile));
    });
  }

  [[nodiscard]] ExitStatus report() const {
    outputs.write(diff);
    if (!outputs.prints() && diff.settings.threshold) detail::log_line(verdict_sentence(diff));
    return diff.verdict == Verdict::fail ? regression : fine;
  }

  Diff diff;
  Outputs<Diff> outputs{{{".txt", &write_as<PlainText, &describe_diff>},
                         {".md", &write_as<Markdown, &describe_diff>},
                         {".json", &write_as_json<&fill_diff>},
                         {".html", &write_as_html<&fill_diff>}}};
};

}  // namespace perfscope::tool

#endif
