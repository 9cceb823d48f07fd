#ifndef PERFSCOPE_PROFILE_VALUE_HPP
#define PERFSCOPE_PROFILE_VALUE_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// A metadata value: a bool, std::int64_t, std::uint64_t, double or std::string. It is no
/// std::variant, because <variant> is slow to compile.
class Value {
 public:
  /// The value if it is a `T`, else null.
  template <class T>
  [[nodiscard]] const T* get_if() const noexcept {
    const T* found = nullptr;
    visit([&found](const auto& held) {
      if constexpr (std::is_same_v<decltype(held), const T&>) found = &held;
    });
    return found;
  }

  /// Calls `visitor` with the value as its own type.
  template <class Visitor>
  void visit(Visitor visitor) const {
    switch (type_) {
      case Type::boolean: return visitor(boolean_);
      case Type::signed_integer: return visitor(signed_);
      case Type::unsigned_integer: return visitor(unsigned_);
      case Type::real: return visitor(real_);
      case Type::text: return visitor(text_);
    }
  }

  // clang-format off
  void set(bool value) noexcept          { boolean_ = value;  type_ = Type::boolean; }
  void set(std::int64_t value) noexcept  { signed_ = value;   type_ = Type::signed_integer; }
  void set(std::uint64_t value) noexcept { unsigned_ = value; type_ = Type::unsigned_integer; }
  void set(double value) noexcept        { real_ = value;     type_ = Type::real; }
  void set(std::string_view value)       { text_.assign(value.data(), value.size()); type_ = Type::text; }
  void set(const char* value)            { set(std::string_view(value)); }
  // clang-format on

 private:
  enum class Type : std::uint8_t { boolean, signed_integer, unsigned_integer, real, text };

  Type type_ = Type::text;
  bool boolean_ = false;
  std::int64_t signed_ = 0;
  std::uint64_t unsigned_ = 0;
  double real_ = 0;
  std::string text_;
};

struct Metadatum {
  std::string key;
  Value value;
};

namespace detail {

template <class T>
const T* find_value(const std::vector<Metadatum>& list, std::string_view key) noexcept {
  for (const Metadatum& each : list) {
    if (each.key == key) return each.value.get_if<T>();
  }
  return nullptr;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
