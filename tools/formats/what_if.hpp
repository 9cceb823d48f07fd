// What-if estimates for people and for scripts.
#ifndef PERFSCOPE_TOOLS_FORMATS_WHAT_IF_HPP
#define PERFSCOPE_TOOLS_FORMATS_WHAT_IF_HPP

#include <algorithm>
#include <cstddef>
#include <perfscope/analysis/what_if.hpp>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "formats/common.hpp"

namespace perfscope::tool {

struct Outlook {
  [[nodiscard]] double gain(const Estimate& estimate) const {
    return elapsed - nanoseconds(estimate.elapsed);
  }

  /// The resource that matters most, if any does. Estimates for regions do not count.
  [[nodiscard]] const Estimate* bottleneck() const {
    for (const Estimate& estimate : estimates) {
      if (estimate.resource != "region" && gain(estimate) > elapsed / 100) return &estimate;
    }
    return nullptr;
  }

  double elapsed = 0;
  WhatIf question;
  std::vector<Estimate> estimates;
};

inline std::string label_of(const Estimate& estimate, Quote quote) {
  std::string label = estimate.resource;
  std::replace(label.begin(), label.end(), '_', ' ');
  return estimate.resource == "region" ? label + ' ' + quote(estimate.pattern) : label;
}

inline void describe_outlook(const Outlook& outlook, Document& document) {
  const Quote quote = document.quote();
  document.paragraph(fmt::format(
      "Estimates for a run of {}, with one thing at a time {:g}x as fast or made perfect.",
      as_time(outlook.elapsed), outlook.question.factor));
  const Estimate* const bottleneck = outlook.bottleneck();
  document.paragraph(bottleneck != nullptr ? fmt::format("The run is most sensitive to {}.",
                                                         label_of(*bottleneck, quote))
                                           : "None of these resources limits the run.",
                     Tone::doubtful);
  Table table({"change", "run", "gain", "of the run"});
  for (const Estimate& estimate : outlook.estimates) {
    const double gain = outlook.gain(estimate);
    table.add_row({label_of(estimate, quote), as_time(nanoseconds(estimate.elapsed)), as_time(gain),
                   as_percent(detail::ratio(gain, outlook.elapsed))});
  }
  document.table(table);
  for (const Estimate& estimate : outlook.estimates) {
    document.paragraph(
        fmt::format("Assumed for {}: {}", label_of(estimate, quote), estimate.assumption));
  }
}

inline void fill_outlook(const Outlook& outlook, Sink& out, detail::JsonIn place) {
  JsonFields json(out, place);
  json.start("perfscope-whatif");
  json.time("elapsed_ns", outlook.elapsed).field("factor", outlook.question.factor);
  const Estimate* const bottleneck = outlook.bottleneck();
  json.field("bottleneck",
             bottleneck != nullptr ? std::optional(bottleneck->resource) : std::nullopt);
  json.objects("estimates", outlook.estimates.size(), [&](std::size_t i) {
    const Estimate& estimate = outlook.estimates[i];
    json.field("resource", estimate.resource);
    if (estimate.resource == "region") json.field("pattern", estimate.pattern);
    json.field("elapsed_ns", estimate.elapsed).time("gain_ns", outlook.gain(estimate));
    json.field("assumption", estimate.assumption);
  });
  json.finish();
}

}  // namespace perfscope::tool

#endif
