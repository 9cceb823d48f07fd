// The variables, and how each is read into a Config.

#ifndef PERFSCOPE_CONFIG_OPTIONS_HPP
#define PERFSCOPE_CONFIG_OPTIONS_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/config.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text.hpp>
#include <perfscope/support/words.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

struct Option {
  const char* variable;
  const char* accepted;
  /// False, with the Config unchanged, for a value that is not accepted.
  bool (*read)(Config&, std::string_view);
};

template <std::string Config::*Member>
PERFSCOPE_COLD bool read_text(Config& config, std::string_view text) {
  config.*Member = text;
  return true;
}

template <bool Config::*Member>
PERFSCOPE_COLD bool read_switch(Config& config, std::string_view text) {
  const std::optional<bool> on = parse_switch(text);
  if (on) config.*Member = *on;
  return on.has_value();
}

PERFSCOPE_COLD bool read_max_depth(Config& config, std::string_view text) {
  const std::uint64_t depth = parse_count(text).value_or(0);
  if (depth > 0) config.max_depth = depth;
  return depth > 0;
}

PERFSCOPE_COLD bool read_sampling(Config& config, std::string_view text) {
  return read_switch<&Config::sampling>(config, is_word(text, "auto") ? "1" : text);
}

PERFSCOPE_COLD bool read_flush_every(Config& config, std::string_view text) {
  const std::optional<double> seconds = is_word(text, "off") ? 0 : parse_seconds(text);
  if (!seconds || *seconds > 1e9) return false;
  config.flush_every = std::chrono::nanoseconds(static_cast<std::int64_t>(1e9 * *seconds));
  return true;
}

PERFSCOPE_TABLE const char* accepted_depths = "a whole number from 1 up";

PERFSCOPE_TABLE Option options[] = {
    {"PERFSCOPE_OUTPUT", "", &read_text<&Config::output>},
    {"PERFSCOPE_ENABLE", "0 or 1", &read_switch<&Config::enable>},
    {"PERFSCOPE_EXCLUDE", "", &read_text<&Config::exclude>},
    {"PERFSCOPE_MAX_DEPTH", accepted_depths, &read_max_depth},
    {"PERFSCOPE_COUNTERS", "", &read_text<&Config::counters>},
    {"PERFSCOPE_FLUSH_EVERY", "a period such as 500ms, 30s, 5m or 1h", &read_flush_every},
    {"PERFSCOPE_SAMPLING", "auto or off", &read_sampling},
    {"PERFSCOPE_KOKKOS_FENCE", "0 or 1", &read_switch<&Config::kokkos_fence>},
    {"PERFSCOPE_VALUES", "0 or 1", &read_switch<&Config::values>},
};

/// Equal for equal Configs only.
PERFSCOPE_COLD std::string fingerprint(const Config& config) {
  return concatenate(config.output, '\0', config.exclude, '\0', config.counters, '\0',
                     config.max_depth.value_or(~std::size_t{0}), ' ', config.enable,
                     config.kokkos_fence, config.sampling, config.values,
                     config.flush_every.count());
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
