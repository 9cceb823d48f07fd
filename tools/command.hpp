// What a subcommand is. Each describes its options as data, so that only one file needs CLI11.
#ifndef PERFSCOPE_TOOLS_COMMAND_HPP
#define PERFSCOPE_TOOLS_COMMAND_HPP

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace perfscope::tool {

using Words = std::vector<std::string>;

enum ExitStatus : int { fine = 0, regression = 1, bad_input = 2 };

struct Option {
  /// A double is typed as a percentage, and stored as a fraction.
  using Target = std::variant<bool*, std::string*, Words*, std::optional<std::uint64_t>*,
                              std::optional<double>*>;

  const char* names;  ///< With no dash, it is positional.
  const char* placeholder;
  std::string help;
  Target target;
  bool required = false;
};

struct Usage {
  const char* name;
  const char* summary;
  const char* examples;
  std::vector<Option> options;
  Words* after_dashes = nullptr;  ///< Gets all that follows "--", untouched.
};

class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  virtual ExitStatus run() = 0;
};

inline std::vector<std::unique_ptr<Command> (*)()>& command_factories() {
  static std::vector<std::unique_ptr<Command> (*)()> factories;
  return factories;
}

/// A constant of this type adds `T` to the subcommands.
template <class T>
struct Registration {
  Registration() {
    command_factories().push_back(
        []() -> std::unique_ptr<Command> { return std::make_unique<T>(); });
  }
};

}  // namespace perfscope::tool

#endif
