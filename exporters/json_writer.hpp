// The syntax of JSON, for profiles, timelines and the results of the command.

#ifndef PERFSCOPE_EXPORTERS_JSON_WRITER_HPP
#define PERFSCOPE_EXPORTERS_JSON_WRITER_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/topic.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// JSON inside a page's <script> element must not hold a literal '<'.
enum class JsonIn : std::uint8_t { file, html };

/// Writes values, with the commas between them.
class JsonWriter {
 public:
  explicit JsonWriter(Text& out, JsonIn place = JsonIn::file) noexcept : out_(out), place_(place) {}

  /// `key` is one of ours, and needs no escaping.
  JsonWriter& key(std::string_view key) {
    start_value() << '"' << key << "\": ";
    follows_value_ = false;
    return *this;
  }

  JsonWriter& user_key(std::string_view key) {
    string(key);
    out_ << ": ";
    follows_value_ = false;
    return *this;
  }

  JsonWriter& open(char bracket) {
    start_value() << bracket;
    follows_value_ = false;
    return *this;
  }

  void close(char bracket) {
    out_ << bracket;
    follows_value_ = true;
  }

  /// Puts what comes next on a line of its own.
  JsonWriter& new_line() noexcept {
    new_line_ = true;
    return *this;
  }

  void null() { start_value() << "null"; }
  void value(bool flag) { start_value() << (flag ? "true" : "false"); }
  void value(std::uint64_t number) { start_value() << number; }
  void value(std::int64_t number) { start_value() << number; }
  void value(int number) { value(std::int64_t{number}); }
  void value(Duration duration) { value(std::int64_t{duration.count()}); }
  void value(const std::string& text) { string(text); }

  /// Always with a point or an exponent, so that it reads back as a real number.
  void value(double number) {
    if (!is_finite(number)) return null();
    const std::size_t start = start_value().view().size();
    if ((out_ << number).view().find_first_of(".e", start) == std::string_view::npos) out_ << ".0";
  }

  /// Invalid UTF-8 is replaced.
  void string(std::string_view text) {
    start_value() << '"';
    while (!text.empty()) {
      const Character character = take_character(text);
      if (character.is_control() || (character.code == '<' && place_ == JsonIn::html)) {
        const char code[] = {static_cast<char>(character.code >> 8U),
                             static_cast<char>(character.code)};
        (out_ << "\\u").hex({code, 2});
      } else {
        if (character.code == '"' || character.code == '\\') out_ << '\\';
        out_ << (character.is_valid() ? character.bytes : replacement_character);
      }
    }
    out_ << '"';
  }

 private:
  Text& start_value() {
    if (follows_value_) out_ << (new_line_ ? "," : ", ");
    if (new_line_) out_ << "\n ";
    follows_value_ = true;
    new_line_ = false;
    return out_;
  }

  Text& out_;
  JsonIn place_;
  bool follows_value_ = false;
  bool new_line_ = false;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
