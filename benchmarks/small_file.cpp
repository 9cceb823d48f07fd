// The file whose compile time footprint.cpp measures, with and without ANNOTATED.
#include <string>
#include <vector>

#ifdef ANNOTATED
#include <perfscope.hpp>
#endif

void add_word(std::vector<std::string>& words) {
#ifdef ANNOTATED
  PERFSCOPE_SCOPE("add a word");
#endif
  words.emplace_back("word");
}
