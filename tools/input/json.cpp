#include "input/json.hpp"

#include <perfscope/exporters/json.hpp>

#include "input/json/document.hpp"
#include "input/json/fields.hpp"
#include "input/json/timeline.hpp"
#include "input/soundness.hpp"

namespace perfscope::tool {

Profile read_profile(const std::string& path) {
  const simdjson::dom::object document = parse_json(path);
  if (document["traceEvents"].is_array())
    reject_file(path,
                "it is a timeline, not a profile; `report -o all.trace.json` joins timelines");
  std::string_view format;
  if (document["format"].get(format) != simdjson::SUCCESS || format != "perfscope")
    reject_file(path, R"(it is not a perfscope profile: it lacks "format": "perfscope")");

  const Place top{path};
  double version = 0;
  if (document["version"].get(version) != simdjson::SUCCESS || version < 1)
    reject_file(path, R"(it lacks a valid "version")");
  if (version > detail::json_format_version) {
    reject_file(path, fmt::format("it has format version {}, and this perfscope reads up to "
                                  "version {}; use a newer perfscope",
                                  version, detail::json_format_version));
  }

  Profile profile;
  FieldReader::read_fields(document, profile, top);
  make_sound(profile, path);
  return profile;
}

void join_timelines(const std::vector<std::string>& paths, detail::Stream& out) {
  TimelineJoiner(out).join(paths);
}

}  // namespace perfscope::tool
