#include "input/json.hpp"

#include <perfscope/exporters/json.hpp>

#include "input/json/document.hpp"
#include "input/json/fields.hpp"
#include "input/json/timeline.hpp"
#include "input/soundness.hpp"

namespace perfscope::tool {

namespace {

void check_format(simdjson::dom::object document, const std::string& path, std::string_view wanted,
                  std::string_view noun) {
  std::string_view format;
  if (document["format"].get(format) != simdjson::SUCCESS || format != wanted)
    reject_file(path, fmt::format(R"(it is not {}: it lacks "format": "{}")", noun, wanted));

  double version = 0;
  if (document["version"].get(version) != simdjson::SUCCESS || version < 1)
    reject_file(path, R"(it lacks a valid "version")");
  if (version > detail::json_format_version) {
    reject_file(path, fmt::format("it has format version {}, and this perfscope reads up to "
                                  "version {}; use a newer perfscope",
                                  version, detail::json_format_version));
  }
}

}  // namespace

Profile read_profile(const std::string& path) {
  const simdjson::dom::object document = parse_json(path);
  if (document["traceEvents"].is_array())
    reject_file(path,
                "it is a timeline, not a profile; `report -o all.trace.json` joins timelines");
  check_format(document, path, "perfscope", "a perfscope profile");

  Profile profile;
  FieldReader::read_fields(document, profile, {path});
  make_sound(profile, path);
  return profile;
}

Machine read_machine(const std::string& path) {
  const simdjson::dom::object document = parse_json(path);
  check_format(document, path, machine_format, "from `perfscope roofline`");

  Machine machine;
  FieldReader::read_fields(document, machine, {path});
  if (machine.threads == 0) reject_file(path, "threads must be at least 1");
  if (machine.roofs.empty()) reject_file(path, "it has no roofs");
  for (const Roof& roof : machine.roofs) {
    // This also catches rates that were typed in GB/s or GFLOP/s.
    const auto is_plausible = [](double rate) { return rate >= 1e5 && rate <= 1e21; };
    if (is_plausible(roof.one_thread) && is_plausible(roof.all_threads)) continue;
    reject_file(
        path, fmt::format("the roof {} needs rates from 1e5 to 1e21, in flops or bytes per second",
                          detail::quoted(roof.name)));
  }
  return machine;
}

void join_timelines(const std::vector<std::string>& paths, detail::Stream& out) {
  TimelineJoiner(out).join(paths);
}

}  // namespace perfscope::tool
