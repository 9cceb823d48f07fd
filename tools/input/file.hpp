#ifndef PERFSCOPE_TOOLS_INPUT_FILE_HPP
#define PERFSCOPE_TOOLS_INPUT_FILE_HPP

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace perfscope::tool {

inline constexpr std::size_t largest_file_gib = 2;

/// Reads a file, or stdin for "-", into `buffer`. Returns its text without a byte order mark.
/// At least `padding` more bytes of the buffer follow that.
inline std::string_view read_file(const std::string& path, std::string& buffer,
                                  std::size_t padding = 0) {
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), &std::fclose);
  FILE* const file = path == "-" ? stdin : opened.get();
  struct stat status {};
  if (file == nullptr || fstat(fileno(file), &status) != 0)
    reject_file(path, system_message(errno));

  std::size_t size = 0;
  // A pipe does not tell its size, so each round takes as much again.
  for (auto expected = static_cast<std::size_t>(status.st_size); std::feof(file) == 0;
       expected = size) {
    constexpr std::size_t limit = largest_file_gib << 30U;
    if (expected > limit)
      reject_file(path, fmt::format("it is larger than the limit of {} GiB", largest_file_gib));
    const std::size_t room = std::min(size + expected, limit) + 1;
    if (buffer.size() < room + padding) buffer.resize(room + padding);
    size += std::fread(&buffer[size], 1, room - size, file);
    if (std::ferror(file) != 0) reject_file(path, system_message(errno));
  }

  std::string_view text(buffer.data(), size);
  if (text.substr(0, 3) == "\xef\xbb\xbf") text.remove_prefix(3);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) reject_file(path, "it is empty");
  if (text.substr(0, 4).find('\0') != std::string_view::npos)
    reject_file(path, "it is not UTF-8 text");
  return text;
}

}  // namespace perfscope::tool

#endif
