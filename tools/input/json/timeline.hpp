// Joins Chrome traces whose process and flow ids are already distinct.
#ifndef PERFSCOPE_TOOLS_INPUT_JSON_TIMELINE_HPP
#define PERFSCOPE_TOOLS_INPUT_JSON_TIMELINE_HPP

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <perfscope/exporters/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "input/json/document.hpp"
#include "support/progress.hpp"

namespace perfscope::tool {

class TimelineJoiner {
 public:
  explicit TimelineJoiner(detail::Stream& out) : out_(out) {}

  /// Reads each file twice, so as to hold only one at a time.
  void join(const std::vector<std::string>& paths) {
    Progress progress;
    for (const std::string& path : paths) {
      progress.show("checking " + path);
      earliest_ = std::min(earliest_, open(path).origin);
      if (!std::filesystem::is_regular_file(path))
        reject_file(path, "a timeline must be a file, not a pipe");
    }
    // The events come first, since Perfetto may stop at a key that it does not know.
    out_ << "{\"traceEvents\":[";
    for (const std::string& path : paths) {
      progress.show("joining " + path);
      append(path);
    }
    out_ << "\n],\n\"displayTimeUnit\":\"ns\",\n\"perfscope_origin_ns\":\"" << earliest_
         << "\",\n\"perfscope_sources\":[" << sources_.view() << "]}\n";
  }

 private:
  struct Timeline {
    simdjson::dom::object document;
    simdjson::dom::array events;
    std::uint64_t origin = 0;
  };

  static Timeline open(const std::string& path) {
    Timeline timeline{parse_json(path), {}};
    if (timeline.document["traceEvents"].get(timeline.events) != simdjson::SUCCESS)
      reject_file(path, R"(it is not a timeline: it lacks "traceEvents")");
    std::string_view digits;
    if (timeline.document["perfscope_origin_ns"].get(digits) == simdjson::SUCCESS) {
      const char* const end = digits.data() + digits.size();
      const auto [stop, error] = std::from_chars(digits.data(), end, timeline.origin);
      if (error == std::errc() && stop == end) return timeline;
    }
    reject_file(path, R"(it is not a perfscope timeline: it lacks a valid "perfscope_origin_ns")");
  }

  void append(const std::string& path) {
    const Timeline timeline = open(path);
    const double shift_us = static_cast<double>(timeline.origin - earliest_) / 1000;
    for (const simdjson::dom::element each : timeline.events) {
      simdjson::dom::object event;
      if (each.get(event) != simdjson::SUCCESS) reject_file(path, "an event is not an object");
      out_ << (has_events_ ? ",\n{" : "\n{");
      has_events_ = true;
      const bool has_others = copy_fields(event, "ts", out_);
      if (const auto time = event["ts"]; time.error() == simdjson::SUCCESS) {
        if (!time.is_number()) reject_file(path, R"(an event's "ts" is not a number)");
        out_ << (has_others ? "," : "")
             << "\"ts\":" << detail::Fixed{time.get_double().value() + shift_us, 3};
      }
      out_ << '}';
      out_.checkpoint();
    }
    // What else a file says, such as how many events it dropped, stays with its origin.
    sources_ << (sources_.view().empty() ? "{" : ",\n{");
    copy_fields(timeline.document, "traceEvents", sources_);
    sources_ << '}';
  }

  /// Returns whether there were any.
  static bool copy_fields(simdjson::dom::object object, std::string_view except,
                          detail::Text& out) {
    bool any = false;
    for (const auto field : object) {
      if (field.key == except) continue;
      detail::JsonWriter(out << (any ? "," : "")).string(field.key);
      out << ':' << simdjson::minify(field.value);
      any = true;
    }
    return any;
  }

  detail::Stream& out_;
  detail::Text sources_;
  std::uint64_t earliest_ = std::numeric_limits<std::uint64_t>::max();
  bool has_events_ = false;
};

}  // namespace perfscope::tool

#endif
