// Caliper's .cali format, with the attribute names of its runtime profile so that cali-query,
// Hatchet and Thicket read it as one of their own.
#ifndef PERFSCOPE_EXPORTERS_CALIPER_HPP
#define PERFSCOPE_EXPORTERS_CALIPER_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/os/descriptors.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "caliper/format.hpp"
#include "caliper/metrics.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {
namespace cali {

class Writer {
 public:
  explicit Writer(Stream& out) : out_(out) {
    for (const char* reserved :
         {"cali.attribute.name", "cali.attribute.type", "cali.attribute.prop", "path"}) {
      attribute_names_.add(0, reserved);
    }
    alias_ = attribute("attribute.alias", string_type, annotation);
    unit_ = attribute("attribute.unit", string_type, annotation);
  }

  void write_regions(const Profile& profile) {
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

  void write_globals(const Profile& profile) {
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

  /// Two attributes for each event, in the order of the first region's: inclusive, then self.
  void declare_counters(const std::vector<Region>& regions) {
    if (regions.empty()) return;
    for (const Counter& each : regions[0].counters) {
      const auto declare = [&](const char* prefix, const char* suffix) {
        const Id alias = node(alias_, escaped(each.event + suffix), uint_type);
        return attribute(concatenate(prefix, "sum#papi.", each.event), alias, metric);
      };
      counters_.push_back({each.event, declare("inclusive#", " (inc)"), declare("sum#", "")});
    }
  }

  void add_counts(const Region& region, Text& values) {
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

  void add_global(std::string_view key, Id type, std::string_view value) {
    globals_ << '=' << node(attribute(key, type, global), escaped(value), no_parent);
  }

  void add_global(std::string_view key, const Value& value) {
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

  void add_merged_globals(const Profile& profile) {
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

inline void write_caliper(const Profile& profile, Stream& out) {
  cali::Writer writer(out);
  writer.write_regions(profile);
  writer.write_globals(profile);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
