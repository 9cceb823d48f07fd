// The program's source files, for the lines that a profile names.

#ifndef PERFSCOPE_TOOLS_INPUT_SOURCES_HPP
#define PERFSCOPE_TOOLS_INPUT_SOURCES_HPP

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "analysis.hpp"
#include "command.hpp"

namespace perfscope::tool {

/// The lines of a text file of modest size, or nothing.
inline Words lines_of(const std::filesystem::path& path) {
  constexpr std::uintmax_t largest = 64U << 20U;
  std::error_code unreadable;
  Words lines;
  if (!is_regular_file(path, unreadable) || file_size(path, unreadable) > largest) return lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && line.back() == '\r') line.pop_back();
    if (lines.empty() && starts_with(line, "\xef\xbb\xbf")) line.erase(0, 3);
    lines.push_back(std::move(line));
  }
  return lines;
}

/// The file in `folder` whose path shares the longest ending with `recorded`. A profile may come
/// from anywhere, so it cannot name a file outside the folder.
inline std::filesystem::path find_source(const std::filesystem::path& folder,
                                         std::string_view recorded) {
  namespace fs = std::filesystem;
  const std::string path = ("/" / fs::path(recorded)).lexically_normal();
  for (std::size_t start = 0; start != std::string::npos; start = path.find('/', start + 1)) {
    fs::path candidate = folder / fs::path(path.substr(start)).relative_path();
    if (std::error_code absent; is_regular_file(candidate, absent)) return candidate;
  }
  return {};
}

}  // namespace perfscope::tool

#endif
