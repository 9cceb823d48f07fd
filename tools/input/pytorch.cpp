#include "input/pytorch.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <perfscope/detail/text/code_names.hpp>
#include <utility>

#include "input/file.hpp"
#include "input/recording/profile.hpp"

namespace perfscope::tool {
namespace {

using detail::matches_one;
using detail::gpu::DeviceWork;
using detail::gpu::HostCall;
using Value = simdjson::simdjson_result<simdjson::dom::element>;

std::string_view text_of(Value value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

/// Some versions write numbers as strings.
std::optional<std::uint64_t> count_of(Value value) {
  std::uint64_t count = 0;
  return value.get(count) == simdjson::SUCCESS ? count : detail::parse_count(text_of(value));
}

int small_count_of(Value value) {
  return static_cast<int>(std::min<std::uint64_t>(count_of(value).value_or(0), 1U << 16U));
}

/// 0 if it is missing.
std::uint64_t volume_of(Value value) {
  simdjson::dom::array sides;
  if (value.get(sides) != simdjson::SUCCESS) return 0;
  std::uint64_t volume = 1;
  for (const simdjson::dom::element side : sides)
    volume *= count_of(simdjson::dom::element(side)).value_or(0);
  return volume;
}

/// From a name such as "Memcpy HtoD (Pageable -> Device)".
void describe_copy(DeviceWork& copy) {
  const auto has = [&copy](std::initializer_list<std::string_view> patterns) {
    return matches_one(patterns, copy.name);
  };
  copy.type = has({"* HtoH*"})   ? detail::RegionType(Direction::host_to_host)
              : has({"* Hto?*"}) ? detail::RegionType(Direction::to_device)
              : has({"* ?toH*"}) ? detail::RegionType(Direction::to_host)
              : has({"* ?to?*"}) ? detail::RegionType(Direction::device_to_device)
                                 : detail::RegionType(Kind::transfer);
  if (has({"*Pageable*", "*Pinned*"})) copy.is_pinned = !has({"*Pageable*"});
}

class TraceReader {
 public:
  explicit TraceReader(const std::string& path) : path_(path) {}

  Profile read(simdjson::dom::object trace) {
    for (const simdjson::dom::element event : trace["traceEvents"].get_array()) {
      if (text_of(event["ph"]) == "X") read_event(event);
      ++index_;
    }
    if (recording_.calls.empty() && recording_.work.empty())
      reject_file(path_, "it is a trace, but has no operator or kernel from PyTorch's profiler");
    if (simdjson::dom::array all; trace["deviceProperties"].get(all) == simdjson::SUCCESS) {
      for (const simdjson::dom::element device : all) read_device(device);
    }
    finish();
    Profile profile = detail::gpu::ProfileOfRecording(std::move(recording_)).make();
    const auto set = [&profile](const char* key, const auto& value) {
      detail::metadatum(profile.metadata, key).set(value);
    };
    set("program", "PyTorch");
    if (!profile.devices.empty()) set("gpu", profile.devices[0].name);
    if (const auto rank = count_of(trace["distributedInfo"]["rank"])) set("rank", *rank);
    // Not as "ranks", since it is usual to trace only some of them.
    if (const auto size = count_of(trace["distributedInfo"]["world_size"]))
      set("world_size", *size);
    if (untimed_ > 0)
      profile.notes.push_back(fmt::format("The trace has no valid time for {}, which are left out.",
                                          detail::counted(untimed_, "event")));
    return profile;
  }

 private:
  /// Older versions have the categories in capitals.
  void read_event(simdjson::dom::element event) {
    const std::string_view category = text_of(event["cat"]);
    const bool is_runtime = matches_one({"cuda_runtime", "cuda_driver", "Runtime"}, category);
    const bool is_host =
        is_runtime || matches_one({"cpu_op", "user_annotation", "Operator"}, category);
    const bool is_copy = matches_one({"gpu_memcpy", "Memcpy"}, category);
    if (!is_host && !is_copy &&
        !matches_one({"kernel", "Kernel", "gpu_memset", "Memset"}, category))
      return;
    const std::optional<detail::gpu::Span> span = span_of(event);
    if (!span) return void(++untimed_);
    if (!is_host) return read_work(event, *span, is_copy);

    HostCall& call = recording_.calls.emplace_back();
    call.name = text_of(event["name"]);
    call.span = *span;
    call.thread = thread_of(event["tid"]);
    if (call.thread == thread_of(event["pid"])) main_thread_ = call.thread;
    call.is_iteration = detail::starts_with(call.name, "ProfilerStep#");
    if (call.is_iteration) call.name = "ProfilerStep";
    call.is_annotation = call.is_iteration || category == "user_annotation";
    if (!is_runtime) return;
    if (detail::starts_with(call.name, "hip")) recording_.runtime = "HIP";
    if (matches_one({"*Synchronize*"}, call.name)) call.kind = Kind::wait;
    call.correlation = count_of(event["args"]["correlation"]).value_or(0);
    if (const auto size = count_of(event["args"]["size"])) sizes_[call.correlation] = *size;
  }

  void read_work(simdjson::dom::element event, detail::gpu::Span span, bool is_copy) {
    const Value arguments = event["args"];
    DeviceWork& work = recording_.work.emplace_back();
    work.name = text_of(event["name"]);
    work.span = span;
    work.type = Kind::kernel;
    work.device = small_count_of(arguments["device"]);
    work.correlation = count_of(arguments["correlation"]).value_or(0);
    work.bytes = count_of(arguments["bytes"]);
    if (is_copy) return describe_copy(work);
    const auto [name, is_new] = kernel_names_.try_emplace(text_of(event["name"]));
    if (is_new)
      name->second = detail::starts_with(work.name, "Memset")
                         ? "Memset"
                         : detail::without_signature(work.name);
    work.name = name->second;
    int& registers = work.kernel.resources.registers_per_thread;
    registers = small_count_of(arguments["registers per thread"]);
    const std::uint64_t threads = volume_of(arguments["block"]);
    if (registers > 0 && threads > 0 && threads <= 1U << 16U)
      work.geometry = {nullptr, volume_of(arguments["grid"]), threads,
                       count_of(arguments["shared memory"]).value_or(0)};
  }

  /// Empty for work that the GPU's tracer could not time.
  std::optional<detail::gpu::Span> span_of(simdjson::dom::element event) {
    constexpr double longest_us = 30 * 86400e6;
    double start = 0;
    double duration = 0;
    if (event["ts"].get(start) != simdjson::SUCCESS ||
        event["dur"].get(duration) != simdjson::SUCCESS)
      reject_file(path_,
                  fmt::format(R"(traceEvents[{}] needs numbers for "ts" and "dur")", index_));
    if (start <= 0 || duration < 0 || duration > longest_us) return std::nullopt;
    if (!origin_) origin_ = start;
    if (std::abs(start - *origin_) > longest_us)
      reject_file(path_, fmt::format("traceEvents[{}] is over 30 days from the first", index_));
    // Events come in any order, and the times must stay positive.
    const std::int64_t begin =
        std::llround(1e3 * (start - *origin_)) + std::llround(1e3 * longest_us);
    return detail::gpu::Span{begin, begin + std::llround(1e3 * duration)};
  }

  /// A thread's id can be any number or text.
  std::uint64_t thread_of(Value id) {
    std::int64_t number = 0;
    const std::string key =
        id.get(number) == simdjson::SUCCESS ? std::to_string(number) : std::string(text_of(id));
    return threads_.try_emplace(key, threads_.size()).first->second;
  }

  /// AMD's version numbers do not tell the architecture.
  void read_device(simdjson::dom::element device) {
    detail::gpu::DeviceFacts& facts = recording_.devices[small_count_of(device["id"])];
    text_of(device["name"]).copy(facts.name, sizeof facts.name - 1);
    facts.units = small_count_of(device["numSms"]);
    if (recording_.runtime != "HIP")
      fmt::format("sm_{}{}", small_count_of(device["computeMajor"]),
                  small_count_of(device["computeMinor"]))
          .copy(facts.architecture, sizeof facts.architecture - 1);
  }

  void finish() {
    if (recording_.runtime.empty()) recording_.runtime = "CUDA";
    if (!recording_.calls.empty())
      recording_.main_thread = main_thread_.value_or(recording_.calls[0].thread);
    for (DeviceWork& work : recording_.work) {  // On AMD, only the call has the size.
      const auto size = sizes_.find(work.correlation);
      if (!work.bytes && size != sizes_.end()) work.bytes = size->second;
    }
  }

  const std::string& path_;
  detail::gpu::Recording recording_;
  std::size_t index_ = 0;
  std::uint64_t untimed_ = 0;
  std::optional<double> origin_;
  std::optional<std::uint64_t> main_thread_;
  std::map<std::string, std::uint64_t> threads_;
  std::map<std::uint64_t, std::uint64_t> sizes_;  // By correlation.
  std::map<std::string_view, std::string> kernel_names_;
};

}  // namespace

Profile read_pytorch_trace(simdjson::dom::object trace, const std::string& path) {
  return TraceReader(path).read(trace);
}

}  // namespace perfscope::tool
