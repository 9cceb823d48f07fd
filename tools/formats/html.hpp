// One page for every result: it holds the result's JSON, and the scripts in html/ draw it.

#ifndef PERFSCOPE_TOOLS_FORMATS_HTML_HPP
#define PERFSCOPE_TOOLS_FORMATS_HTML_HPP

#include <string_view>

#include "formats/common.hpp"

namespace perfscope::tool {

namespace page {
#include "analysis.hpp"
#include "page.inc"
}  // namespace page

template <auto fill, class Result>
void write_as_html(const Result& result, Sink& out) {
  out << page::before_data;
  fill(result, out, detail::JsonIn::html);
  out << page::after_data;
}

}  // namespace perfscope::tool

#endif
