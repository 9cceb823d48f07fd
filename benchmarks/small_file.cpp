// The file whose compile time footprint.cpp measures, with and without a HEADER.
#include <string>
#include <vector>

#ifdef HEADER
#include HEADER
#endif

void add_word(std::vector<std::string>& words) {
#ifdef HEADER
  PERFSCOPE_SCOPE("add a word");
#endif
  words.emplace_back("word");
}
