#ifndef PERFSCOPE_TESTS_TOOLS_FUZZ_HPP
#define PERFSCOPE_TESTS_TOOLS_FUZZ_HPP

#include <string>
#include <string_view>

std::string content_of(const std::string& path);

/// Returns whether the bytes were accepted.
bool try_commands(std::string_view bytes);

#endif
