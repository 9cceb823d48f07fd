// Caliper's .cali format, with the attribute names of its runtime profile so that cali-query,
// Hatchet and Thicket read it as one of their own.
#ifndef PERFSCOPE_EXPORTERS_CALIPER_HPP
#define PERFSCOPE_EXPORTERS_CALIPER_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/profile/rates.hpp>
#include <perfscope/support/hash.hpp>
#include <perfscope/support/index.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/stream.hpp>
#include <perfscope/support/text.hpp>
#include <perfscope/support/unicode.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {
namespace cali {

using Id = std::uint64_t;

// Nodes that every reader has built in.
inline constexpr Id int_type = 1, uint_type = 2, string_type = 3, double_type = 5, bool_type = 6;
inline constexpr Id name_attribute = 8, properties_attribute = 10, first_free_id = 12;
inline constexpr Id no_parent = ~Id{0};

// Properties of attributes, as bit masks.
PERFSCOPE_TABLE const char* annotation = "64";
PERFSCOPE_TABLE const char* nested = "276";
PERFSCOPE_TABLE const char* metric = "2113";
PERFSCOPE_TABLE const char* global = "1612";

struct Metric {
  const char* name;
  const char* alias;  // Hatchet's column. "(inc)" tells it that children are included.
  const char* unit;   // Seconds are real numbers, as are flops.
  Id type;
  std::optional<double> (*of)(const Region&);
};

PERFSCOPE_COLD std::optional<double> in_seconds(const std::optional<Duration>& duration) noexcept {
  return duration ? std::optional(seconds(*duration)) : std::nullopt;
}

template <Duration Times::*Member>
PERFSCOPE_COLD std::optional<double> per_call(const Region& region) noexcept {
  return region.calls > 0 ? in_seconds(region.host.*Member) : std::nullopt;
}

template <auto Member>
PERFSCOPE_COLD std::optional<double> host_time(const Region& region) noexcept {
  return in_seconds(region.host.*Member);
}

template <auto Member>
PERFSCOPE_COLD std::optional<double> amount(const Region& region) noexcept {
  return std::optional<double>(region.*Member);
}

template <auto Member>
PERFSCOPE_COLD std::optional<double> device_time(const Region& region) noexcept {
  return region.device ? in_seconds(*region.device.*Member) : std::nullopt;
}

PERFSCOPE_COLD std::optional<double> occupancy_of(const Region& region) noexcept {
  return region.occupancy ? std::optional(region.occupancy->fraction) : std::nullopt;
}

template <auto Member>
PERFSCOPE_COLD std::optional<double> per_rank(const Region& region) noexcept {
  if (!region.per_rank || region.per_rank->ranks == 0) return std::nullopt;
  const auto& value = *region.per_rank.*Member;
  if constexpr (std::is_same_v<decltype(value), const Duration&>) {
    return seconds(value);
  } else {
    return std::optional<double>(value);
  }
}

template <auto Sum>
PERFSCOPE_COLD std::optional<double> rank_mean(const Region& region) noexcept {
  const std::optional<double> ranks = per_rank<&RankSpread::ranks>(region);
  return ranks ? std::optional(Sum(region).value_or(0) / *ranks) : std::nullopt;
}

PERFSCOPE_COLD std::optional<double> wasted_bytes(const Region& region) noexcept {
  if (!region.waste) return std::nullopt;
  return static_cast<double>(region.waste->bytes());
}

PERFSCOPE_COLD std::optional<double> wasted_time(const Region& region) noexcept {
  return region.waste ? in_seconds(region.waste->time) : std::nullopt;
}

PERFSCOPE_TABLE Metric metrics[] = {
    {"sum#sum#time.duration", "time", "sec", double_type, &host_time<&Times::self>},
    {"iscale#sum#time.duration.ns", "time (inc)", "sec", double_type, &host_time<&Times::total>},
    {"sum#rc.count", "Calls", "count", uint_type, &amount<&Region::calls>},
    {"min#min#aggregate.slot", "Node order", "count", uint_type, &amount<&Region::id>},
    {"perfscope.threads", "Threads", "count", uint_type, &amount<&Region::threads>},
    {"perfscope.wall", "wall (inc)", "sec", double_type, &host_time<&Times::wall>},
    {"perfscope.first", "first (inc)", "sec", double_type, &per_call<&Times::first>},
    {"perfscope.min", "min (inc)", "sec", double_type, &per_call<&Times::min>},
    {"perfscope.max", "max (inc)", "sec", double_type, &per_call<&Times::max>},
    {"perfscope.stddev", "stddev (inc)", "sec", double_type, &per_call<&Times::stddev>},
    {"perfscope.p50", "p50 (inc)", "sec", double_type, &host_time<&Times::p50>},
    {"perfscope.p90", "p90 (inc)", "sec", double_type, &host_time<&Times::p90>},
    {"perfscope.p99", "p99 (inc)", "sec", double_type, &host_time<&Times::p99>},
    {"perfscope.device", "device (inc)", "sec", double_type, &device_time<&Times::total>},
    {"perfscope.device.first", "device first (inc)", "sec", double_type,
     &device_time<&Times::first>},
    {"perfscope.device.p50", "device p50 (inc)", "sec", double_type, &device_time<&Times::p50>},
    {"perfscope.occupancy", "occupancy", "fraction", double_type, &occupancy_of},
    {"perfscope.flops", "flops", "count", double_type, &amount<&Region::flops>},
    {"perfscope.bytes", "bytes", "byte", uint_type, &amount<&Region::bytes>},
    {"perfscope.items", "items", "count", uint_type, &amount<&Region::items>},
    {"perfscope.waste.bytes", "wasted bytes", "byte", uint_type, &wasted_bytes},
    {"perfscope.waste.time", "wasted time", "sec", double_type, &wasted_time},
    {"perfscope.bytes.sent", "bytes sent", "byte", uint_type, &amount<&Region::bytes_sent>},
    {"perfscope.bytes.received", "bytes received", "byte", uint_type,
     &amount<&Region::bytes_received>},
    // The rest are for merged profiles, under the names of Caliper's "spot" summary.
    {"min#inclusive#sum#time.duration", "Min time/rank", "sec", double_type,
     &per_rank<&RankSpread::min>},
    {"max#inclusive#sum#time.duration", "Max time/rank", "sec", double_type,
     &per_rank<&RankSpread::max>},
    {"avg#inclusive#sum#time.duration", "Avg time/rank", "sec", double_type,
     &rank_mean<&host_time<&Times::total>>},
    {"sum#inclusive#sum#time.duration", "Total time", "sec", double_type,
     &host_time<&Times::total>},
    {"min#scale#sum#time.duration.ns", "Min time/rank (exc)", "sec", double_type,
     &per_rank<&RankSpread::min_self>},
    {"max#scale#sum#time.duration.ns", "Max time/rank (exc)", "sec", double_type,
     &per_rank<&RankSpread::max_self>},
    {"avg#scale#sum#time.duration.ns", "Avg time/rank (exc)", "sec", double_type,
     &rank_mean<&host_time<&Times::self>>},
    {"sum#scale#sum#time.duration.ns", "Total time (exc)", "sec", double_type,
     &host_time<&Times::self>},
    {"min#sum#rc.count", "Calls/rank (min)", "count", uint_type, &per_rank<&RankSpread::min_calls>},
    {"max#sum#rc.count", "Calls/rank (max)", "count", uint_type, &per_rank<&RankSpread::max_calls>},
    {"avg#sum#rc.count", "Calls/rank (avg)", "count", double_type,
     &rank_mean<&amount<&Region::calls>>},
    {"sum#sum#rc.count", "Calls (total)", "count", uint_type, &amount<&Region::calls>},
    {"perfscope.ranks", "Ranks", "count", uint_type, &per_rank<&RankSpread::ranks>},
    {"perfscope.slowest", "Slowest rank", "rank", uint_type, &per_rank<&RankSpread::slowest>},
};

inline constexpr std::size_t first_rank_metric = std::size(metrics) - 14;
static_assert(std::string_view(metrics[first_rank_metric].alias) == "Min time/rank");

/// As a double, a count near the limit has been rounded to just past it.
inline std::uint64_t whole(double count) noexcept {
  return count < 0x1p64 ? static_cast<std::uint64_t>(count) : ~std::uint64_t{0};
}

/// The format has no escape for a carriage return or a null, which readers take for an end.
PERFSCOPE_COLD std::string escaped(std::string_view text) {
  Text out;
  while (!text.empty()) {
    const Character character = take_character(text);
    switch (character.code) {
      case '\n': out << "\\n"; break;
      case '\r':
      case '\0': (out << "\\\\x").hex(character.bytes); break;
      case '\\':
      case ',':
      case '=': out << '\\' << character.bytes; break;
      case Character::invalid: out << replacement_character; break;
      default: out << character.bytes;
    }
  }
  return out.take();
}

/// Readers merge what has the same name under the same parent, so such names get a suffix.
class UniqueNames {
 public:
  PERFSCOPE_COLD const std::string& add(Id parent, std::string_view text,
                                        std::string_view sort = "host") {
    const std::string base = escaped(text);
    names_.push_back(base);
    for (int attempt = 1; is_taken(parent); ++attempt) {
      names_.back() =
          attempt == 1 ? concatenate(base, " [", sort, ']') : concatenate(base, " [", attempt, ']');
    }
    return names_.back();
  }

 private:
  bool is_taken(Id parent) {
    const std::size_t last = names_.size() - 1;
    const auto same = [&](std::size_t other) { return names_[other] == names_[last]; };
    return index_.find_or_add(hash(names_[last]) + parent * 0x9e3779b97f4a7c15U, same) != last;
  }

  std::vector<std::string> names_;
  Index index_;
};

class Writer {
 public:
  PERFSCOPE_COLD explicit Writer(Stream& out) : out_(out) {
    for (const char* reserved :
         {"cali.attribute.name", "cali.attribute.type", "cali.attribute.prop", "path"}) {
      attribute_names_.add(0, reserved);
    }
    alias_ = attribute("attribute.alias", string_type, annotation);
    unit_ = attribute("attribute.unit", string_type, annotation);
  }

  PERFSCOPE_COLD void write_regions(const Profile& profile) {
    const bool is_merged = profile.merged_ranks > 0;
    const std::size_t metric_count = is_merged ? std::size(metrics) : first_rank_metric;
    Text channel;
    if (is_merged)
      channel << '='
              << node(attribute("spot.channel", string_type, annotation), "regionprofile",
                      no_parent);
    const Id region_attribute = attribute("region", string_type, nested);
    Id metric_ids[std::size(metrics)];
    for (std::size_t i = 0; i < metric_count; ++i) {
      const Id unit = node(unit_, metrics[i].unit, metrics[i].type);
      metric_ids[i] = attribute(metrics[i].name, node(alias_, metrics[i].alias, unit), metric);
    }

    declare_counters(profile.regions);
    const Id first_region = next_id_;
    UniqueNames names;
    Text values;
    for (const Region& region : profile.regions) {
      const Id parent = region.parent ? first_region + *region.parent : no_parent;
      const std::string_view sort =
          region.direction ? to_string(*region.direction) : to_string(region.kind);
      const Id id = node(region_attribute, names.add(parent, region.name, sort), parent);
      out_ << "__rec=ctx,ref=" << id << channel.view() << ",attr";
      values.clear();
      for (std::size_t i = 0; i < metric_count; ++i) {
        const std::optional<double> value = metrics[i].of(region);
        if (!value || !is_finite(*value)) continue;
        out_ << '=' << metric_ids[i];
        values << '=';
        metrics[i].type == uint_type ? values << whole(*value) : values << *value;
      }
      add_counts(region, values);
      out_ << ",data" << values.view() << '\n';
      out_.checkpoint();
    }
  }

  PERFSCOPE_COLD void write_globals(const Profile& profile) {
    add_global("cali.channel", string_type, "perfscope");
    for (const Metadatum& each : profile.metadata) {
      add_global(each.key, each.value);
      // In the rows, the rank would break older Hatchet and Thicket.
      if (each.key == "rank") add_global("mpi.rank", each.value);
      if (each.key == "ranks") add_global("mpi.world.size", each.value);
    }
    if (profile.merged_ranks > 0) add_merged_globals(profile);
    for (std::size_t i = 0; i < profile.notes.size(); ++i) {
      add_global(concatenate("perfscope.note.", i + 1), string_type, profile.notes[i]);
    }
    out_ << "__rec=globals,ref" << globals_.view() << '\n';
  }

 private:
  /// The text is not last on the line, where caliper-reader would trim it.
  PERFSCOPE_OUT_OF_LINE Id node(Id attribute, std::string_view data, Id parent) {
    out_ << "__rec=node,id=" << next_id_ << ",data=" << data << ",attr=" << attribute;
    if (parent != no_parent) out_ << ",parent=" << parent;
    out_ << '\n';
    return next_id_++;
  }

  PERFSCOPE_COLD Id attribute(std::string_view name, Id type, const char* properties) {
    const Id parent = node(properties_attribute, properties, type);
    return node(name_attribute, attribute_names_.add(0, name), parent);
  }

  /// Two attributes for each event, in the order of the first region's: inclusive, then self.
  PERFSCOPE_COLD void declare_counters(const std::vector<Region>& regions) {
    if (regions.empty()) return;
    for (const Counter& each : regions[0].counters) {
      const auto declare = [&](const char* prefix, const char* suffix) {
        const Id alias = node(alias_, escaped(each.event + suffix), uint_type);
        return attribute(concatenate(prefix, "sum#papi.", each.event), alias, metric);
      };
      counters_.push_back({each.event, declare("inclusive#", " (inc)"), declare("sum#", "")});
    }
  }

  PERFSCOPE_COLD void add_counts(const Region& region, Text& values) {
    const auto add = [&](Id id, std::optional<std::int64_t> count) {
      if (!count) return;
      out_ << '=' << id;
      values << '=' << *count;
    };
    for (const CounterIds& each : counters_) {
      add(each.inclusive, find_count(region.counters, each.event));
      add(each.self, find_count(region.self_counters, each.event));
    }
  }

  PERFSCOPE_COLD void add_global(std::string_view key, Id type, std::string_view value) {
    globals_ << '=' << node(attribute(key, type, global), escaped(value), no_parent);
  }

  PERFSCOPE_COLD void add_global(std::string_view key, const Value& value) {
    if (const auto* flag = value.get_if<bool>()) {
      add_global(key, bool_type, *flag ? "true" : "false");
    } else if (const auto* integer = value.get_if<std::int64_t>()) {
      add_global(key, int_type, concatenate(*integer));
    } else if (const auto* count = value.get_if<std::uint64_t>()) {
      add_global(key, uint_type, concatenate(*count));
    } else if (const auto* text = value.get_if<std::string>()) {
      add_global(key, string_type, *text);
    } else if (const auto* real = value.get_if<double>(); real != nullptr && is_finite(*real)) {
      add_global(key, double_type, concatenate(*real));
    }
  }

  struct CounterIds {
    std::string_view event;
    Id inclusive, self;
  };

  PERFSCOPE_COLD void add_merged_globals(const Profile& profile) {
    Text names;
    for (std::size_t i = first_rank_metric; i < std::size(metrics); ++i)
      names << (i > first_rank_metric ? "," : "") << metrics[i].name;
    add_global("spot.format.version", int_type, "2");
    add_global("spot.channels", string_type, "regionprofile");
    add_global("spot.metrics", string_type, names.view());
    add_global("merged_ranks", uint_type, concatenate(profile.merged_ranks));
    for (const Metadatum& each : profile.metadata_min)
      add_global(concatenate("min#", each.key), each.value);
    for (const Metadatum& each : profile.metadata_max)
      add_global(concatenate("max#", each.key), each.value);
  }

  Stream& out_;
  Array<CounterIds> counters_;
  Text globals_;
  UniqueNames attribute_names_;
  Id next_id_ = first_free_id;
  Id alias_ = 0;
  Id unit_ = 0;
};

}  // namespace cali

PERFSCOPE_COLD void write_caliper(const Profile& profile, Stream& out) {
  cali::Writer writer(out);
  writer.write_regions(profile);
  writer.write_globals(profile);
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
