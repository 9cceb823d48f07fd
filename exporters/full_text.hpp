// The report for people, with the topics that only plugins record. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_FULL_TEXT_HPP
#define PERFSCOPE_EXPORTERS_FULL_TEXT_HPP

#include <string>

#include "functions.hpp"
#include "text.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

class FullTextReport : TextReport {
 public:
  using TextReport::TextReport;

  void write() {
    write_title();
    write_tree();
    write_functions();
    write_topics();
    write_footnotes();
    write_findings();
  }

 private:
  void write_functions() {
    TextReport::write(
        hot_functions_table(stacks_, layout_, [this](const Region& each) { return label(each); }));
    Table cores(cores_title, ranks_);
    for (std::size_t i = 0; i < shown_.size(); ++i)
      add_core_cells(cores.start_row(labels_[i]), sampled_in(profile_, &shown(i)));
    add_core_cells(cores.start_row(outside_label), sampled_in(profile_, nullptr));
    TextReport::write(cores);
  }

  const Stacks stacks_{profile_};
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
