#ifndef PERFSCOPE_TOOLS_INPUT_JSON_DOCUMENT_HPP
#define PERFSCOPE_TOOLS_INPUT_JSON_DOCUMENT_HPP

#include <simdjson.h>

#include <string>
#include <string_view>

#include "input/file.hpp"
#include "support/error.hpp"

namespace perfscope::tool {

/// The result lasts until the next call, which reuses its memory.
inline simdjson::dom::object parse_json(const std::string& path) {
  static std::string buffer;
  static simdjson::dom::parser parser;
  const std::string_view text = read_file(path, buffer, simdjson::SIMDJSON_PADDING);
  if (text[text.find_first_not_of(" \t\r\n")] != '{')
    reject_file(path, "it is not one of perfscope's JSON files");

  simdjson::dom::object document;
  switch (const auto error = parser.parse(text.data(), text.size(), false).get(document)) {
    case simdjson::SUCCESS: return document;
    case simdjson::MEMALLOC: throw std::bad_alloc();
    case simdjson::UTF8_ERROR: reject_file(path, "it is truncated or not UTF-8 text");
    case simdjson::DEPTH_ERROR:
      reject_file(
          path, fmt::format("its JSON is nested past the limit of {} levels", parser.max_depth()));
    default:
      reject_file(path, fmt::format("it is truncated or not valid JSON ({})",
                                    simdjson::error_message(error)));
  }
}

}  // namespace perfscope::tool

#endif
