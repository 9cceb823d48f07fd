#include "command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/text/parse.hpp>

#include "command.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool {
namespace {

void store(const Option&, const std::string& text, std::string* target) { *target = text; }
void store(const Option&, const std::string& text, Words* target) { target->push_back(text); }
void store(const Option&, const std::string&, bool* target) { *target = true; }

void store(const Option& option, const std::string& text, std::optional<std::uint64_t>* target) {
  *target = detail::parse_count(text);
  if (!*target) fail("{} takes a whole number, not {}.", option.names, detail::quoted(text));
}

/// The sign is required, since a bare 0.1 or 1.1 can be read in several ways.
void store(const Option& option, const std::string& text, std::optional<double>* target) {
  const bool has_sign = detail::iends_with(text, "%");
  const auto percent = parse_real(detail::trim({text.data(), text.size() - (has_sign ? 1 : 0)}));
  if (!percent || *percent < 0 || (!has_sign && *percent != 0))
    fail("{} takes a percentage such as 10% or 2.5%, not {}.", option.names, detail::quoted(text));
  *target = *percent / 100;
}

void add_option(CLI::App& app, const Option& option) {
  const auto take = [option](const CLI::results_t& texts) {
    for (const std::string& text : texts)
      std::visit([&](auto* target) { store(option, text, target); }, option.target);
    return true;
  };
  CLI::Option* const added = app.add_option(option.names, take, option.help);
  added->type_name(option.placeholder)->required(option.required);
  if (std::holds_alternative<bool*>(option.target)) added->expected(0);
  if (std::holds_alternative<Words*>(option.target)) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
  }
}

int dispatch(Words& arguments) {
  CLI::App app(purpose, "perfscope");
  app.set_version_flag("--version", "perfscope " PERFSCOPE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(28);
  app.footer(std::string(R"(Examples:
  perfscope run -o run.json -- ./app
  perfscope report run.json -o run.html
  perfscope diff base/ new/ --fail-above 10%
  perfscope diff --help

Exit status: )") +
             exit_statuses);

  std::unique_ptr<Command> chosen;
  bool takes_program = false;
  for (const auto create : command_factories()) {
    std::unique_ptr<Command> command = create();
    const Usage usage = command->usage();
    CLI::App* const subcommand = app.add_subcommand(usage.name, usage.summary);
    subcommand->footer(std::string("Examples:") + usage.examples);
    if (arguments.empty() || arguments.front() != usage.name) continue;
    for (const Option& option : usage.options) add_option(*subcommand, option);
    const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
    takes_program = usage.after_dashes != nullptr;
    if (takes_program && dashes != arguments.end()) {
      usage.after_dashes->assign(dashes + 1, arguments.end());
      arguments.erase(dashes, arguments.end());
    }
    chosen = std::move(command);
  }

  const std::string help =
      chosen ? "perfscope " + arguments.front() + " --help" : "perfscope --help";
  try {
    app.parse(Words(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    detail::write_all(STDOUT_FILENO, text.str());
    return fine;
  } catch (const CLI::ExtrasError&) {  // Its own message lists them backwards.
    fail("{} was not expected.{} See `{}`.", detail::quoted(join_words(app.remaining(true))),
         takes_program ? " A program and its arguments go after --." : "", help);
  } catch (const CLI::ParseError& error) {
    fail("{}. See `{}`.", detail::printable(error.what()), help);
  }
  if (chosen) return chosen->run();
  detail::write_all(STDERR_FILENO, app.help());
  return bad_input;
}

}  // namespace

int run_command_line(Words arguments) {
  try {
    return dispatch(arguments);
  } catch (const Error& error) {
    detail::log_line(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    detail::log_line(detail::printable(error.path1().native()) + ": " + error.code().message() +
                     '.');
  } catch (const std::bad_alloc&) {
    detail::log_line("There is not enough memory.");
  }
  return bad_input;
}

}  // namespace perfscope::tool
