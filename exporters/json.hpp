// The lossless profile. docs/profile.schema.json describes it.
#ifndef PERFSCOPE_EXPORTERS_JSON_HPP
#define PERFSCOPE_EXPORTERS_JSON_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/profile/rates.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/stream.hpp>
#include <perfscope/support/text.hpp>
#include <perfscope/support/unicode.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Writes values, with the commas between them.
class JsonWriter {
 public:
  explicit JsonWriter(Text& out) noexcept : out_(out) {}

  /// `key` is one of ours, and needs no escaping.
  PERFSCOPE_OUT_OF_LINE JsonWriter& key(std::string_view key) {
    start_value() << '"' << key << "\": ";
    follows_value_ = false;
    return *this;
  }

  PERFSCOPE_COLD JsonWriter& user_key(std::string_view key) {
    string(key);
    out_ << ": ";
    follows_value_ = false;
    return *this;
  }

  PERFSCOPE_OUT_OF_LINE JsonWriter& open(char bracket) {
    start_value() << bracket;
    follows_value_ = false;
    return *this;
  }

  PERFSCOPE_OUT_OF_LINE void close(char bracket) {
    out_ << bracket;
    follows_value_ = true;
  }

  /// Puts what comes next on a line of its own.
  JsonWriter& new_line() noexcept {
    new_line_ = true;
    return *this;
  }

  PERFSCOPE_OUT_OF_LINE void null() { start_value() << "null"; }
  PERFSCOPE_OUT_OF_LINE void value(bool flag) { start_value() << (flag ? "true" : "false"); }
  PERFSCOPE_OUT_OF_LINE void value(std::uint64_t number) { start_value() << number; }
  PERFSCOPE_OUT_OF_LINE void value(std::int64_t number) { start_value() << number; }
  void value(Duration duration) { value(std::int64_t{duration.count()}); }
  void value(const std::string& text) { string(text); }

  /// Always with a point or an exponent, so that it reads back as a real number.
  PERFSCOPE_COLD void value(double number) {
    if (!is_finite(number)) return null();
    const std::size_t start = start_value().view().size();
    if ((out_ << number).view().find_first_of(".e", start) == std::string_view::npos) out_ << ".0";
  }

  template <class T>
  PERFSCOPE_OUT_OF_LINE void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : null();
  }

  /// Returns false if `text` held invalid UTF-8, which is replaced.
  PERFSCOPE_COLD bool string(std::string_view text) {
    bool valid = true;
    start_value() << '"';
    while (!text.empty()) {
      const Character character = take_character(text);
      valid = valid && character.is_valid();
      if (character.is_control()) {
        const char code[] = {static_cast<char>(character.code >> 8U),
                             static_cast<char>(character.code)};
        (out_ << "\\u").hex({code, 2});
      } else {
        if (character.code == '"' || character.code == '\\') out_ << '\\';
        out_ << (character.is_valid() ? character.bytes : replacement_character);
      }
    }
    out_ << '"';
    return valid;
  }

 private:
  PERFSCOPE_OUT_OF_LINE Text& start_value() {
    if (follows_value_) out_ << (new_line_ ? "," : ", ");
    if (new_line_) out_ << "\n ";
    follows_value_ = true;
    new_line_ = false;
    return out_;
  }

  Text& out_;
  bool follows_value_ = false;
  bool new_line_ = false;
};

PERFSCOPE_COLD void write_times(JsonWriter& json, const Times& times, bool has_calls) {
  const auto per_call = [&](const char* key, Duration duration) {
    has_calls ? json.key(key).value(duration) : json.key(key).null();
  };
  json.open('{').key("total_ns").value(times.total);
  json.key("self_ns").value(times.self);
  per_call("first_ns", times.first);
  per_call("min_ns", times.min);
  per_call("max_ns", times.max);
  per_call("stddev_ns", times.stddev);
  json.key("wall_ns").value(times.wall);
  if (times.wall_is_estimate) json.key("wall_is_estimate").value(true);
  json.key("p50_ns").value(times.p50);
  json.key("p90_ns").value(times.p90);
  json.key("p99_ns").value(times.p99);
  json.key("histogram").open('[');
  for (const Bin& bin : times.histogram) {
    json.open('[').value(bin.duration);
    json.value(bin.calls);
    json.close(']');
  }
  json.close(']');
  json.close('}');
}

template <class Number>
void write_amount(JsonWriter& json, const char* key, const char* rate_key,
                  const std::optional<Number>& amount, const Region& region) {
  if (!amount) return;
  json.key(key).value(*amount);
  json.key(rate_key).value(per_second(amount, region));
}

PERFSCOPE_COLD void write_region(JsonWriter& json, const Region& region) {
  json.new_line().open('{').key("id").value(std::uint64_t{region.id});
  region.parent ? json.key("parent").value(std::uint64_t{*region.parent})
                : json.key("parent").null();
  if (!json.key("name").string(region.name)) {
    json.key("name_hex").string(Text().hex(region.name).view());
  }
  json.key("kind").string(to_string(region.kind));
  if (region.iteration) json.key("iteration").value(true);
  json.key("calls").value(region.calls);
  if (region.open_calls > 0) json.key("open_calls").value(region.open_calls);
  json.key("threads").value(region.threads);
  write_times(json.key("host"), region.host, region.calls > 0);
  write_amount(json, "flops", "flops_per_second", region.flops, region);
  write_amount(json, "bytes", "bytes_per_second", region.bytes, region);
  write_amount(json, "items", "items_per_second", region.items, region);
  json.close('}');
}

PERFSCOPE_COLD void write_json(const Profile& profile, Stream& out) {
  JsonWriter json(out);
  json.open('{').key("format").string("perfscope");
  json.key("version").value(std::uint64_t{1});
  json.key("elapsed_ns").value(profile.elapsed);
  json.key("outside_ns").value(profile.outside);

  json.new_line().key("metadata").open('{');
  for (const Metadatum& each : profile.metadata) {
    json.user_key(each.key);
    each.value.visit([&json](const auto& value) { json.value(value); });
  }
  json.close('}');

  json.new_line().key("regions").open('[');
  for (const Region& region : profile.regions) {
    write_region(json, region);
    out.checkpoint();
  }
  json.close(']');

  json.new_line().key("notes").open('[');
  for (const std::string& note : profile.notes) json.new_line().string(note);
  json.close(']');
  json.new_line().key("findings").open('[').close(']');
  json.close('}');
  out << '\n';
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
