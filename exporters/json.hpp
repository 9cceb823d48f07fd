// The lossless profile. docs/profile.schema.json describes it.

#ifndef PERFSCOPE_EXPORTERS_JSON_HPP
#define PERFSCOPE_EXPORTERS_JSON_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/os/descriptors.hpp>
#include <perfscope/profile/counter_figures.hpp>
#include <perfscope/profile/fields.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/subtree_totals.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "json/findings.hpp"
#include "json/writer.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline constexpr std::uint64_t json_format_version = 1;

/// Writes the fields of a profile, and the figures that follow from them.
class JsonProfile {
 public:
  JsonProfile(const Profile& profile, Stream& out, JsonIn place = JsonIn::file)
      : profile_(profile), out_(out), json_(out, place) {
    beneath_ = subtree_totals(profile);
  }

  void write() {
    json_.open('{').key("format").string("perfscope");
    json_.key("version").value(json_format_version);
    Fields<Profile>::each(profile_, *this);
    write_findings(profile_, json_);
    json_.close('}');
    out_ << '\n';
  }

  template <class T>
  void operator()(const char* key, const T& member, Presence presence = Presence::always) {
    if (presence == Presence::if_set && !is_set(member)) return;
    if (depth_ == 0) json_.new_line();
    json_.key(key);
    presence == Presence::unknown ? json_.null() : value(member);
  }

 private:
  template <class T>
  static bool is_set(const T& member) noexcept {
    if constexpr (std::is_constructible_v<bool, T>) {
      return static_cast<bool>(member);
    } else {
      return true;
    }
  }
  template <class T>
  static bool is_set(const std::vector<T>& list) noexcept {
    return !list.empty();
  }

  template <class T>
  void value(const T& item) {
    if constexpr (std::is_enum_v<T>) {
      json_.string(to_string(item));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Duration> ||
                         std::is_same_v<T, std::string>) {
      json_.value(item);
    } else {
      json_.open('{');
      ++depth_;
      Fields<T>::each(item, *this);
      if constexpr (std::is_same_v<T, Region>) add_derived(item);
      --depth_;
      json_.close('}');
    }
  }

  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : json_.null();
  }

  template <class T>
  void value(const std::vector<T>& list) {
    constexpr bool has_keys = std::is_same_v<T, Metadatum> || std::is_same_v<T, Counter>;
    json_.open(has_keys ? '{' : '[');
    for (const T& item : list) {
      if (depth_ == 0 && !has_keys) json_.new_line();
      value(item);
      out_.checkpoint();
    }
    json_.close(has_keys ? '}' : ']');
  }

  void value(const Bin& bin) {
    json_.open('[').value(bin.duration);
    json_.value(bin.calls);
    json_.close(']');
  }

  void value(const Metadatum& item) {
    json_.user_key(item.key);
    item.value.visit([this](const auto& held) { json_.value(held); });
  }

  void value(const Counter& counter) {
    json_.user_key(counter.event);
    value(counter.count);
  }

  void add_derived(const Region& region) {
    if (!is_utf8(region.name)) json_.key("name_hex").string(Text().hex(region.name).view());
    if (region.flops) (*this)("flops_per_second", per_second(region.flops, region));
    if (region.bytes) (*this)("bytes_per_second", per_second(region.bytes, region));
    if (region.items) (*this)("items_per_second", per_second(region.items, region));
    for (const CounterFigure& figure : counter_figures) {
      if (!region.counters.empty()) (*this)(figure.key, figure.of(region), Presence::if_set);
    }
    const SubtreeTotals& beneath =
        beneath_[static_cast<std::size_t>(&region - profile_.regions.data())];
    (*this)("kernel_ns", beneath.kernels, Presence::if_set);
    (*this)("transfer_ns", beneath.transfers, Presence::if_set);
    (*this)("wait_ns", beneath.waiting, Presence::if_set);
    (*this)("mpi_ns", beneath.mpi, Presence::if_set);
  }

  const Profile& profile_;
  Stream& out_;
  JsonWriter json_;
  std::vector<SubtreeTotals> beneath_;
  int depth_ = 0;
};

inline void write_json(const Profile& profile, Stream& out) { JsonProfile(profile, out).write(); }

}  // namespace detail
PERFSCOPE_END_COLD

#endif
