// Turns a Config and the environment into the settings in force.
#ifndef PERFSCOPE_CONFIG_SETTINGS_HPP
#define PERFSCOPE_CONFIG_SETTINGS_HPP

#include <cstdint>
#include <optional>
#include <perfscope/config.hpp>
#include <perfscope/config/destination.hpp>
#include <perfscope/config/filter.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text.hpp>
#include <perfscope/support/unicode.hpp>
#include <perfscope/support/words.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Never changed once published, so that threads read it without a lock.
struct Settings {
  [[nodiscard]] PERFSCOPE_COLD bool same_as(const Settings& other) const noexcept {
    return filter.enable == other.filter.enable && filter.exclude == other.filter.exclude &&
           filter.max_depth == other.filter.max_depth && outputs == other.outputs &&
           problems == other.problems;
  }

  Filter filter;
  std::vector<std::string> outputs;
  std::vector<std::string> problems;
  const Settings* older = nullptr;
};

PERFSCOPE_COLD void reject(Settings& settings, const char* setting, std::string_view value,
                           const char* accepted, const char* consequence = "it is ignored") {
  settings.problems.push_back(concatenate(setting, " cannot be ", quoted(value), ", so ",
                                          consequence, ". It accepts ", accepted, '.'));
}

PERFSCOPE_COLD void add_output(Settings& settings, std::string_view output) {
  if (is_word(output, "stderr")) output = "stderr";
  for (const std::string& earlier : settings.outputs) {
    if (earlier == output) return;
  }
  settings.outputs.push_back(concatenate(output));
}

PERFSCOPE_COLD void read_outputs(Settings& settings, const char* setting, std::string_view list) {
  while (!list.empty()) {
    const std::string_view output = take_item(list);
    if (parse_destination(output)) {
      add_output(settings, output);
    } else if (!output.empty()) {
      reject(settings, setting, output, accepted_destinations, "the report goes to stderr");
      add_output(settings, "stderr");
    }
  }
}

PERFSCOPE_COLD void set_max_depth(Settings& settings, const char* setting, std::string_view text,
                                  std::uint64_t depth) {
  if (depth > 0) {
    settings.filter.max_depth = depth;
  } else {
    reject(settings, setting, text, "a whole number from 1 up");
  }
}

PERFSCOPE_COLD void read_settings(Settings& settings, const Config& config) {
  read_outputs(settings, "PERFSCOPE_OUTPUT", environment("PERFSCOPE_OUTPUT"));
  if (settings.outputs.empty()) read_outputs(settings, "Config::output", config.output);
  if (settings.outputs.empty()) add_output(settings, "stderr");

  const std::string_view enable = environment("PERFSCOPE_ENABLE");
  settings.filter.enable = parse_switch(enable).value_or(config.enable);
  if (!enable.empty() && !parse_switch(enable)) {
    reject(settings, "PERFSCOPE_ENABLE", enable, "0 or 1");
  }

  const std::string_view exclude = environment("PERFSCOPE_EXCLUDE");
  settings.filter.exclude = exclude.empty() ? config.exclude : exclude;

  if (config.max_depth) set_max_depth(settings, "Config::max_depth", "0", *config.max_depth);
  const std::string_view depth = environment("PERFSCOPE_MAX_DEPTH");
  if (!depth.empty())
    set_max_depth(settings, "PERFSCOPE_MAX_DEPTH", depth, parse_count(depth).value_or(0));
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
