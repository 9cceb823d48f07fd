// Caliper's .cali format, with the attribute names of its runtime profile so that cali-query,
// Hatchet and Thicket read it as one of their own.

#ifndef PERFSCOPE_EXPORTERS_CALIPER_HPP
#define PERFSCOPE_EXPORTERS_CALIPER_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/index.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/topics/metrics.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace cali {

using Id = std::uint64_t;

// Nodes that every reader has built in.
inline constexpr Id int_type = 1, uint_type = 2, string_type = 3, double_type = 5, bool_type = 6;
inline constexpr Id name_attribute = 8, properties_attribute = 10, first_free_id = 12;
inline constexpr Id no_parent = ~Id{0};

// Properties of attributes, as bit masks.
inline constexpr const char *annotation = "64", *nested = "276", *label = "65", *metric = "2113",
                            *global = "1612";

/// The format has no escape for a carriage return or a null, and readers would end the record
/// there.
inline std::string escaped(std::string_view text) {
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
  const std::string& add(Id parent, std::string_view text, std::string_view sort = "host") {
    const std::string base = escaped(text);
    names_.push_back(concatenate(base));
    for (int attempt = 1; is_taken(parent); ++attempt)
      names_.back() = concatenate(base, " [", attempt == 1 ? sort : concatenate(attempt), ']');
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

/// How a column's values are written.
struct ColumnType {
  const char* unit;
  Id type;
  double divisor = 1;
};

inline constexpr ColumnType duration{"sec", double_type, 1e9}, count{"count", uint_type},
    real_count{"count", double_type}, bytes{"byte", uint_type};

class Writer {
 public:
  explicit Writer(Stream& out) : out_(out) {
    for (const char* reserved :
         {"cali.attribute.name", "cali.attribute.type", "cali.attribute.prop", "path"})
      attribute_names_.add(0, reserved);
    alias_ = attribute("attribute.alias", string_type, annotation);
    unit_ = attribute("attribute.unit", string_type, annotation);
  }

  void write(const Profile& profile) {
    write_regions(profile);
    write_globals(profile);
  }

 private:
  void write_regions(const Profile& profile) {
    is_recipe_ = profile.find_metadata<std::string>("spot.options") != nullptr;
    is_spot_ = profile.merged_ranks > 0 || is_recipe_;
    const Id spot_channel = is_spot_ ? attribute("spot.channel", string_type, annotation) : 0;
    Text channel;
    if (is_spot_) channel << '=' << node(spot_channel, "regionprofile", no_parent);
    const Id region_attribute = attribute("region", string_type, nested);
    const MetricList metrics(profile);
    add_columns(Region(), profile, metrics);
    const Id kind_attribute = attribute("perfscope.kind", string_type, label);
    is_declaring_ = false;

    const Id first_region = next_id_;
    UniqueNames names;
    for (const Region& region : profile.regions) {
      const Id parent = region.parent ? first_region + *region.parent : no_parent;
      const std::string_view sort =
          region.direction ? to_string(*region.direction) : to_string(region.kind);
      const Id id = node(region_attribute, names.add(parent, region.name, sort), parent);
      out_ << "__rec=ctx,ref=" << id << channel.view() << ",attr";
      values_.clear();
      add_columns(region, profile, metrics);
      if (region.kind != Kind::host) {
        out_ << '=' << kind_attribute;
        values_ << '=' << sort;
      }
      out_ << ",data" << values_.view() << '\n';
      out_.checkpoint();
    }
  }

  void write_globals(const Profile& profile) {
    add_global("cali.channel", string_type, "perfscope");
    for (const Metadatum& each : profile.metadata) {
      add_global(each.key, each.value);
      // In the rows, the rank would break older Hatchet and Thicket.
      if (each.key == "rank") add_global("mpi.rank", each.value);
      if (each.key == "ranks") add_global("mpi.world.size", each.value);
    }
    if (is_spot_) add_spot_globals(profile);
    for (std::size_t i = 0; i < profile.notes.size(); ++i)
      add_global(concatenate("perfscope.note.", i + 1), string_type, profile.notes[i]);
    out_ << "__rec=globals,ref" << globals_.view() << '\n';
  }

  /// `data` does not come last, because caliper-reader trims the end of a line.
  Id node(Id attribute, std::string_view data, Id parent) {
    out_ << "__rec=node,id=" << next_id_ << ",data=" << data << ",attr=" << attribute;
    if (parent != no_parent) out_ << ",parent=" << parent;
    out_ << '\n';
    return next_id_++;
  }

  Id attribute(std::string_view name, Id type, const char* properties) {
    const Id parent = node(properties_attribute, properties, type);
    return node(name_attribute, attribute_names_.add(0, name), parent);
  }

  /// The first call declares each column's attribute. The others add a region's values.
  void add_columns(const Region& region, const Profile& profile, const MetricList& metrics) {
    next_column_ = 0;
    add_own_columns(region);
    if (is_spot_) add_rank_columns(region, profile.merged_ranks > 0);
    if (!profile.regions.empty()) {
      for (const Counter& each : profile.regions[0].counters) {
        add_count("inclusive#", each.event, " (inc)", region.counters);
        add_count("sum#", each.event, "", region.self_counters);
      }
    }
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const Unit unit = metrics[i].unit;
      const std::string alias = is_declaring_ ? metrics.full_name(i) : "";
      const ColumnType amount = unit == Unit::bytes ? bytes : count;
      // A Caliper attribute's column has the name that it has in Caliper's spot files.
      const bool is_bare = is_recipe_ && metrics[i].topic == "attribute";
      const std::string column = escaped(is_bare ? metrics[i].name : alias);
      add(concatenate("perfscope.metric.", alias).c_str(), column.c_str(),
          unit == Unit::nanoseconds ? duration : amount, metrics.value(region, i));
    }
  }

  /// A profile that was read from Caliper's file may lack it.
  static Quantity count_of(const Region& region, std::uint64_t number) {
    return only_if(number > 0 || !was_run(region), number);
  }

  /// The alias is Hatchet's column, where "(inc)" says that children are included.
  void add_own_columns(const Region& region) {
    const Times& host = region.host;
    const Boxed<Times>& device = region.device;
    const Waste* const waste = region.waste ? &*region.waste : nullptr;
    const bool called = region.calls > 0 && !is_uncounted(host);
    const Quantity none;
    add("sum#sum#time.duration", "time", duration, host.self);
    add("iscale#sum#time.duration.ns", "time (inc)", duration, host.total);
    add("sum#rc.count", "Calls", count, count_of(region, region.calls));
    add("min#min#aggregate.slot", "Node order", count, region.id);
    add("perfscope.threads", "Threads", count, count_of(region, region.threads));
    add("perfscope.wall", "wall (inc)", duration, host.wall);
    add("perfscope.first", "first (inc)", duration, only_if(called, host.first));
    add("perfscope.min", "min (inc)", duration, only_if(called, host.min));
    add("perfscope.max", "max (inc)", duration, only_if(called, host.max));
    add("perfscope.stddev", "stddev (inc)", duration, only_if(called, host.stddev));
    add("perfscope.p50", "p50 (inc)", duration, host.p50);
    add("perfscope.p90", "p90 (inc)", duration, host.p90);
    add("perfscope.p99", "p99 (inc)", duration, host.p99);
    add("perfscope.margin", "sampling margin (inc)", duration, host.margin);
    add("perfscope.device", "device (inc)", duration, device ? device->total : none);
    add("perfscope.device.first", "device first (inc)", duration, device ? device->first : none);
    add("perfscope.device.p50", "device p50 (inc)", duration, device ? device->p50 : none);
    add("perfscope.occupancy", "occupancy", {"fraction", double_type},
        region.occupancy ? region.occupancy->fraction : none);
    add("perfscope.flops", "flops", real_count, region.flops);
    add("perfscope.bytes", "bytes", bytes, region.bytes);
    add("perfscope.items", "items", count, region.items);
    add("perfscope.waste.bytes", "wasted bytes", bytes, waste != nullptr ? waste->bytes() : none);
    add("perfscope.waste.time", "wasted time", duration, waste != nullptr ? waste->time : none);
    add("perfscope.bytes.sent", "bytes sent", bytes, region.bytes_sent);
    add("perfscope.bytes.received", "bytes received", bytes, region.bytes_received);
  }

  /// Under the names of Caliper's "spot" summary. One process is a job of one rank.
  void add_rank_columns(const Region& region, bool is_merged) {
    const Times& host = region.host;
    RankSpread spread = region.per_rank ? *region.per_rank : RankSpread();
    if (!is_merged) {
      spread.ranks = 1;
      spread.min = spread.max = host.total;
      spread.min_self = spread.max_self = host.self;
      spread.min_calls = spread.max_calls = region.calls;
    }
    const auto spot = [&](const char* name, const char* alias, ColumnType type, Quantity value) {
      if (is_declaring_) spot_metrics_ << (spot_metrics_.view().empty() ? "" : ",") << name;
      const bool is_sum = name[0] == 's';  // The others mean nothing if no rank made a call.
      add(name, alias, type, only_if(spread.ranks > 0 || is_sum, value));
    };
    constexpr ColumnType seconds{"sec", double_type};
    const Quantity mean = quotient(in_seconds(host.total), spread.ranks);
    const Quantity mean_self = quotient(in_seconds(host.self), spread.ranks);
    spot("min#inclusive#sum#time.duration", "Min time/rank", duration, spread.min);
    spot("max#inclusive#sum#time.duration", "Max time/rank", duration, spread.max);
    spot("avg#inclusive#sum#time.duration", "Avg time/rank", seconds, mean);
    spot("sum#inclusive#sum#time.duration", "Total time", duration, host.total);
    spot("min#scale#sum#time.duration.ns", "Min time/rank (exc)", duration, spread.min_self);
    spot("max#scale#sum#time.duration.ns", "Max time/rank (exc)", duration, spread.max_self);
    spot("avg#scale#sum#time.duration.ns", "Avg time/rank (exc)", seconds, mean_self);
    spot("sum#scale#sum#time.duration.ns", "Total time (exc)", duration, host.self);
    spot("min#sum#rc.count", "Calls/rank (min)", count, unless_zero(spread.min_calls));
    spot("max#sum#rc.count", "Calls/rank (max)", count, unless_zero(spread.max_calls));
    spot("avg#sum#rc.count", "Calls/rank (avg)", real_count,
         quotient(unless_zero(region.calls), spread.ranks));
    spot("sum#sum#rc.count", "Calls (total)", count, count_of(region, region.calls));
    if (!is_merged) return;
    spot("perfscope.ranks", "Ranks", count, spread.ranks);
    spot("perfscope.slowest", "Slowest rank", {"rank", uint_type}, spread.slowest);
  }

  void add(const char* name, const char* alias, ColumnType type, Quantity quantity) {
    if (is_declaring_)
      return columns_.push_back(
          attribute(name, node(alias_, alias, node(unit_, type.unit, type.type)), metric));
    if (!start_value(quantity.known && is_finite(quantity.value))) return;
    const double value = quantity.value / type.divisor;
    // As a double, a count near 2^64 may have been rounded up to it, which no integer holds.
    if (type.type != uint_type) return static_cast<void>(values_ << value);
    values_ << (value < 0x1p64 ? static_cast<std::uint64_t>(value) : ~std::uint64_t{0});
  }

  void add_count(const char* prefix, const std::string& event, const char* suffix,
                 const std::vector<Counter>& counters) {
    if (is_declaring_) {
      const Id alias = node(alias_, escaped(event + suffix), uint_type);
      return columns_.push_back(attribute(concatenate(prefix, "sum#papi.", event), alias, metric));
    }
    const std::optional<std::int64_t> counted = find_count(counters, event);
    if (start_value(static_cast<bool>(counted))) values_ << *counted;
  }

  /// Moves on to the next column, and returns `has_value`.
  bool start_value(bool has_value) {
    if (has_value) out_ << '=' << columns_[next_column_];
    if (has_value) values_ << '=';
    ++next_column_;
    return has_value;
  }

  void add_global(std::string_view key, Id type, std::string_view value) {
    globals_ << '=' << node(attribute(key, type, global), escaped(value), no_parent);
  }

  void add_global(std::string_view key, const Value& value) {
    if (const auto* flag = value.get_if<bool>()) {
      add_global(key, bool_type, *flag ? "true" : "false");
    } else if (const auto* integer = value.get_if<std::int64_t>()) {
      add_global(key, int_type, concatenate(*integer));
    } else if (const auto* natural = value.get_if<std::uint64_t>()) {
      add_global(key, uint_type, concatenate(*natural));
    } else if (const auto* text = value.get_if<std::string>()) {
      add_global(key, string_type, *text);
    } else if (const auto* real = value.get_if<double>(); real != nullptr && is_finite(*real)) {
      add_global(key, double_type, concatenate(*real));
    }
  }

  void add_spot_globals(const Profile& profile) {
    add_global("spot.format.version", int_type, "2");
    add_global("spot.channels", string_type, "regionprofile");
    add_global("spot.metrics", string_type, spot_metrics_.view());
    if (profile.merged_ranks == 0) return;
    add_global("merged_ranks", uint_type, concatenate(profile.merged_ranks));
    for (const Metadatum& each : profile.metadata_min)
      add_global(concatenate("min#", each.key), each.value);
    for (const Metadatum& each : profile.metadata_max) {
      add_global(concatenate("max#", each.key), each.value);
      // Scripts look for it by name, and a figure of merit is often set on one rank alone.
      if (is_recipe_ && each.key != "rank" && each.key != "pid") add_global(each.key, each.value);
    }
  }

  Stream& out_;
  // Caliper's recipe "spot" asks for the columns that a merged profile has anyway.
  bool is_declaring_ = true, is_recipe_ = false, is_spot_ = false;
  Array<Id> columns_;  // Their attributes.
  std::size_t next_column_ = 0;
  Text values_;  // Of the region at hand.
  Text spot_metrics_, globals_;
  UniqueNames attribute_names_;
  Id next_id_ = first_free_id, alias_ = 0, unit_ = 0;
};

}  // namespace cali

inline void write_caliper(const Profile& profile, Stream& out) {
  if (profile.presenter != nullptr) return profile.presenter->write_caliper(profile, out);
  cali::Writer(out).write(profile);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
