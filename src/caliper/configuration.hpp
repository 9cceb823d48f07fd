// Turns a Caliper configuration, such as "runtime-report,spot(output=a.cali)", into outputs.

#ifndef PERFSCOPE_SRC_CALIPER_CONFIGURATION_HPP
#define PERFSCOPE_SRC_CALIPER_CONFIGURATION_HPP

#include <cstddef>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/exporters/formats.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope::caliper {

using detail::concatenate;
using detail::iequals;
using detail::quoted;

struct Configuration {
  std::vector<std::string> outputs;  // As PERFSCOPE_OUTPUT lists them.
  std::vector<std::string> errors;
  std::vector<std::string> remarks;  // Not errors, since many programs stop at one.
};

struct Recipe {
  std::string_view name;
  std::string_view extension;
  std::string_view usual_output;
};

inline constexpr Recipe recipes[] = {{"runtime-report", ".txt", "stderr"},
                                     {"runtime-profile", ".cali", "region_profile.cali"},
                                     {"hatchet-region-profile", ".cali", "region_profile.cali"},
                                     {"spot", ".cali", "spot_%p.cali"}};

/// Removes the text up to the first of `separators` that is outside parentheses and quotes.
inline std::string_view take_entry(std::string_view& list, std::string_view separators = ",") {
  std::size_t end = 0;
  int depth = 0;
  for (bool in_quotes = false; end < list.size(); ++end) {
    if (list[end] == '"') in_quotes = !in_quotes;
    if (in_quotes) continue;
    if (depth == 0 && separators.find(list[end]) != std::string_view::npos) break;
    if (list[end] == '(') ++depth;
    if (list[end] == ')') --depth;
  }
  const std::string_view entry = list.substr(0, end);
  list.remove_prefix(end < list.size() ? end + 1 : end);
  return detail::trim(entry);
}

inline void read_option(std::string_view key, std::string_view value, std::string& output,
                        Configuration& result) {
  if (iequals(key, "output")) {
    output = value;
  } else if (!key.empty() && !iequals(key, "calc.inclusive") && !iequals(key, "region.count")) {
    // Those two are in every output anyway.
    result.remarks.push_back(
        concatenate("The Caliper option ", quoted(key), " is not supported, and is ignored."));
  }
}

inline void read_options(std::string_view list, std::string& output, Configuration& result) {
  while (!list.empty()) {
    std::string_view value = take_entry(list);
    const std::string_view key = detail::take_item(value, '=');
    read_option(key, detail::trim(value), output, result);
  }
}

/// perfscope tells a file's format by its extension, and separates outputs by commas.
inline std::string output_for(const Recipe& recipe, std::string_view wanted,
                              Configuration& result) {
  if (wanted.empty()) return std::string(recipe.usual_output);
  const bool is_stream = iequals(wanted, "stdout") || iequals(wanted, "stderr");
  if (is_stream && recipe.extension == ".txt") return std::string(wanted);

  std::string output(wanted);
  if (is_stream || wanted.find(',') != std::string_view::npos) {
    output = recipe.usual_output;
  } else if (!detail::iends_with(wanted, recipe.extension)) {
    output += recipe.extension;
  }
  if (output != wanted) {
    result.remarks.push_back(
        concatenate(recipe.name, " writes to ", quoted(output), ", not ", quoted(wanted), '.'));
  }
  return output;
}

inline void read_recipe(std::string_view entry, std::string output, Configuration& result) {
  std::string_view options = entry;
  const std::string_view name = take_entry(options, "(");
  if (entry.find('(') != std::string_view::npos && entry.back() != ')') {
    result.errors.push_back(
        concatenate("The Caliper configuration ", quoted(entry), " must end in \")\"."));
    return;
  }
  for (const Recipe& recipe : recipes) {
    if (!iequals(name, recipe.name)) continue;
    read_options(options.substr(0, options.size() - 1), output, result);
    return result.outputs.push_back(output_for(recipe, output, result));
  }
  result.errors.push_back(concatenate("The Caliper configuration ", quoted(name),
                                      " is not supported. perfscope has runtime-report, "
                                      "runtime-profile, hatchet-region-profile and spot."));
}

/// An option may stand among the recipes, and then holds for all of them.
inline Configuration parse(std::string_view text, std::string shared_output = {}) {
  Configuration result;
  std::vector<std::string_view> named_recipes;
  for (text = detail::trim(text); !text.empty();) {
    const std::string_view entry = take_entry(text);
    // Caliper joins the words of a recipe with hyphens, and those of an option with these.
    if (entry.find_first_of("=._") < entry.find('(')) {
      read_options(entry, shared_output, result);
    } else if (!entry.empty()) {
      named_recipes.push_back(entry);
    }
  }
  for (const std::string_view entry : named_recipes) read_recipe(entry, shared_output, result);
  return result;
}

}  // namespace perfscope::caliper

#endif
