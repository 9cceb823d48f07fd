// A timeline in the JSON trace format that Perfetto and chrome://tracing open.

#ifndef PERFSCOPE_EXPORTERS_TRACE_HPP
#define PERFSCOPE_EXPORTERS_TRACE_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

#include "json.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

class TraceWriter {
 public:
  TraceWriter(const Profile& profile, Stream& out)
      : profile_(profile), timeline_(*profile.timeline), out_(out) {
    // Unique among the ranks of a job, so that their traces can be joined.
    is_rank_ = metadata_count(profile, "ranks").value_or(2) > 1;
    process_ = is_rank_ ? metadata_count(profile, "rank").value_or(0) + 1
                        : metadata_count(profile, "pid").value_or(1);
  }

  void write() {
    out_ << R"({"displayTimeUnit": "ns", "perfscope_origin_ns": ")" << timeline_.origin.count()
         << R"(", "perfscope_dropped_calls": )" << timeline_.dropped << ",\n\"traceEvents\": [\n";
    write_names();

    std::vector<std::string> names;
    // NOLINTBEGIN(performance-inefficient-vector-operation): reserve is slow to compile.
    for (const Region& region : profile_.regions) {
      names.push_back(concatenate("\"name\":", in_quotes(region.name), R"(,"cat":")",
                                  to_string(region.kind), '"'));
    }
    // NOLINTEND(performance-inefficient-vector-operation)
    Array<TracedCall> calls;
    calls.reserve(timeline_.calls.size());
    for (const TracedCall& call : timeline_.calls) calls.push_back(call);
    sort<&comes_first>(calls);
    for (const TracedCall& call : calls) {
      write_call(call, names[call.region]);
      out_.checkpoint();
    }
    out_ << "\n]}\n";
  }

 protected:
  /// Closes a call's event, to which it may add.
  void (*end_event)(TraceWriter&, const TracedCall&) = nullptr;

  /// A call comes before those inside it, also when the clock cannot tell their begins apart.
  static bool comes_first(const TracedCall& a, const TracedCall& b) noexcept {
    if (a.begin != b.begin) return a.begin < b.begin;
    return a.end != b.end ? a.end > b.end : a.region < b.region;
  }

  static std::string in_quotes(std::string_view text) {
    Text quoted_text;
    JsonWriter(quoted_text).string(text);
    return quoted_text.take();
  }

  void write_names() {
    const auto* const program = profile_.find_metadata<std::string>("program");
    const std::string name = concatenate(program != nullptr ? *program : "",
                                         is_rank_ ? concatenate(" rank ", process_ - 1) : "");
    out_ << R"({"ph":"M","pid":)" << process_ << R"(,"name":"process_name","args":{"name":)"
         << in_quotes(name) << "}}";
    for (std::uint32_t track = 0; track < timeline_.tracks.size(); ++track) {
      start('M', track) << R"(,"name":"thread_name","args":{"name":)"
                        << in_quotes(timeline_.tracks[track]) << "}}";
    }
  }

  void write_call(const TracedCall& call, const std::string& name) {
    const bool is_moment = profile_.regions[call.region].kind == Kind::event;
    start(is_moment ? 'i' : 'X', call.track) << ',' << name;
    time("ts", call.begin);
    if (!is_moment) time("dur", call.end - call.begin);
    end_event != nullptr ? end_event(*this, call) : static_cast<void>(out_ << '}');
    if (call.launch_track == TracedCall::no_track) return;

    const std::uint64_t id = process_ << 24U | ++arrows_;
    start('s', call.launch_track) << R"(,"name":"launch","cat":"launch","id":)" << id;
    time("ts", call.launched) << '}';
    start('f', call.track) << R"(,"name":"launch","cat":"launch","bp":"e","id":)" << id;
    time("ts", call.begin) << '}';
  }

  Text& start(char phase, std::uint32_t track) {
    return out_ << ",\n{\"ph\":\"" << phase << R"(","pid":)" << process_
                << ",\"tid\":" << track + 1;
  }

  /// In microseconds.
  Text& time(const char* key, Duration value) {
    const auto rest = value.count() % 1000;
    const char* const point = rest < 10 ? ".00" : rest < 100 ? ".0" : ".";
    return out_ << ",\"" << key << "\":" << value.count() / 1000 << point << rest;
  }

  const Profile& profile_;
  const Timeline& timeline_;
  Stream& out_;
  bool is_rank_ = false;
  std::uint64_t process_ = 0;
  std::uint64_t arrows_ = 0;
};

/// The profile must have a timeline.
inline void write_trace(const Profile& profile, Stream& out) {
  if (profile.presenter != nullptr) return profile.presenter->write_trace(profile, out);
  TraceWriter(profile, out).write();
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
