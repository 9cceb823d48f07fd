// A prediction, for people and for scripts.

#ifndef PERFSCOPE_TOOLS_KERNEL_REPORT_HPP
#define PERFSCOPE_TOOLS_KERNEL_REPORT_HPP

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "formats/common.hpp"
#include "model.hpp"

namespace perfscope::tool::kernel {

/// What one source line does badly.
struct Remark {
  const char* kind;
  std::string file;
  std::uint32_t line;
  double share;  ///< Of its accesses' cost that is not needed, or of its runs.
  std::string text;
};

struct Report {
  [[nodiscard]] const Sensitivity& limit() const { return prediction.sensitivities[0]; }
  [[nodiscard]] std::string_view bottleneck() const {
    return limit().is_latency && limit().resource != Resource::launch ? "latency"
                                                                      : to_string(limit().resource);
  }

  std::string name;
  Gpu gpu;
  Fit fit;
  Prediction prediction;
  std::vector<Remark> remarks;
  Words notes;
};

inline void add_remarks(const Habits& sum, Op op, const std::string& file, std::uint32_t line,
                        bool has_data, std::vector<Remark>& remarks) {
  const auto add = [&](const char* kind, double share, double least, std::string text) {
    if (share >= least) remarks.push_back({kind, file, line, share, std::move(text)});
  };
  const char* const access = op == Op::ld ? "load" : op == Op::st ? "store" : "atomic";
  const auto of_runs = [&](double count) { return as_percent(count / sum.runs); };
  if (sum.sectors > 0)
    add("uncoalesced", 1 - sum.needed_sectors / sum.sectors, 0.4,
        fmt::format("A warp's {} touches {:.1f} sectors, where {:.1f} would do.", access,
                    sum.sectors / sum.runs, sum.needed_sectors / sum.runs));
  if (sum.passes > 0)
    add("bank_conflicts", 1 - sum.needed_passes / sum.passes, 0.2,
        fmt::format("A warp's {} takes {:.1f} passes through the banks, where {:.1f} would do.",
                    access, sum.passes / sum.runs, sum.needed_passes / sum.runs));
  add("divergence", sum.diverged / sum.runs, 0.05,
      fmt::format("A warp's threads part ways in {} of its branches.", of_runs(sum.diverged)));
  if (!has_data) return;
  add(op == Op::st ? "redundant_stores" : "redundant_loads", sum.redundant / sum.runs, 0.25,
      fmt::format(op == Op::st ? "{} of its stores change nothing."
                               : "{} of its loads fetch what the warp has loaded before.",
                  of_runs(sum.redundant)));
  add("equal_values", sum.all_equal / sum.runs, 0.5,
      fmt::format("In {} of its {}s, all threads have the same value.", of_runs(sum.all_equal),
                  access));
}

/// Without line information, each instruction goes by its line in the PTX.
inline std::vector<Remark> find_remarks(const Program& program, const std::vector<Habits>& habits,
                                        bool has_data) {
  std::map<std::tuple<std::string, std::uint32_t, Op, bool>, Habits> by_line;
  for (std::size_t at = 0; at < habits.size(); ++at) {
    const Instruction& is = program.instructions[at];
    const Habits& own = habits[at];
    const bool branches =
        is.op == Op::skip || is.op == Op::brx || (is.op == Op::bra && is.guard != sink);
    if (own.runs == 0 || (!branches && own.sectors + own.passes == 0)) continue;
    const bool has_source = is.source.number > 0;
    Habits& sum = by_line[{has_source ? std::string(program.files[is.source.file]) : program.path,
                           has_source ? is.source.number : is.ptx_line, branches ? Op::bra : is.op,
                           own.passes > 0}];
    for (const auto figure :
         {&Habits::runs, &Habits::sectors, &Habits::needed_sectors, &Habits::passes,
          &Habits::needed_passes, &Habits::diverged, &Habits::redundant, &Habits::all_equal})
      sum.*figure += own.*figure;
  }
  std::vector<std::pair<double, Remark>> ranked;
  for (const auto& [place, sum] : by_line) {
    std::vector<Remark> found;
    add_remarks(sum, std::get<Op>(place), std::get<std::string>(place),
                std::get<std::uint32_t>(place), has_data, found);
    for (Remark& each : found)
      ranked.emplace_back(each.share * std::max({sum.runs, sum.sectors / 4, sum.passes}),
                          std::move(each));
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](auto& a, auto& b) { return a.first > b.first; });
  std::vector<Remark> remarks;
  remarks.reserve(ranked.size());
  for (auto& [weight, remark] : ranked) remarks.push_back(std::move(remark));
  return remarks;
}

inline const char* in_words(Resource resource) {
  constexpr const char* words[] = {"instruction issue",
                                   "integer arithmetic",
                                   "FP32 arithmetic",
                                   "FP64 arithmetic",
                                   "special functions and conversions",
                                   "shared memory",
                                   "the L1 cache",
                                   "the L2 cache",
                                   "DRAM",
                                   "starting blocks"};
  return words[static_cast<std::size_t>(resource)];
}

inline std::string advice_for(const Report& report) {
  const Sensitivity& limit = report.limit();
  const auto has = [&report](std::string_view kind) {
    return std::any_of(report.remarks.begin(), report.remarks.end(),
                       [kind](const Remark& each) { return each.kind == kind; });
  };
  if (limit.resource == Resource::launch)
    return "Give each block and each launch more work, or fuse kernels.";
  if (limit.resource >= Resource::l1 && has("uncoalesced"))
    return "Have neighbouring threads touch neighbouring addresses, in the lines below.";
  if (limit.resource == Resource::shared && has("bank_conflicts"))
    return "Pad or swizzle the shared arrays in the lines below.";
  if (limit.is_latency && report.prediction.waves < 0.8)
    return "Launch more blocks, since the grid leaves part of the GPU empty.";
  if (limit.is_latency && report.fit.occupancy.fraction <= 0.5)
    return fmt::format(
        "Hide it with more warps, which the limit on {} now keeps out, or with more independent "
        "work in each thread.",
        detail::in_words(report.fit.occupancy.limiter));
  if (limit.is_latency)
    return "Give each thread more independent work: unroll, load several values before using any, "
           "and use fewer barriers.";
  switch (limit.resource) {
    case Resource::dram:
      return "Move fewer bytes: fuse kernels, reuse data while it is on the chip, or use narrower "
             "types.";
    case Resource::l2:
      return "Reuse data within a block, through shared memory or larger tiles, and combine "
             "atomics there first.";
    case Resource::l1:
    case Resource::shared:
      return "Keep values in registers by giving each thread several results, or load wider "
             "vectors.";
    case Resource::fp64:
      return "Use float where it is enough, and replace divisions and functions by cheaper "
             "arithmetic.";
    case Resource::special:
      return "Convert between integers and reals less often, and hoist divisions and functions out "
             "of loops.";
    case Resource::fp32: return "Do less arithmetic, or use half precision or tensor cores.";
    default:
      return "Run fewer instructions: unroll loops, hoist index arithmetic, and use 32-bit "
             "indices.";
  }
}

inline void describe_report(const Report& report, Document& document) {
  constexpr std::size_t most_remarks = 12;
  const Quote quote = document.quote();
  const Prediction& prediction = report.prediction;
  document.paragraph(fmt::format("{} on {}: about {}, limited by the {} of {}.", quote(report.name),
                                 quote(report.gpu.name), as_time(prediction.time_ns),
                                 report.limit().is_latency ? "latency" : "throughput",
                                 in_words(report.limit().resource)));
  document.paragraph("Try: " + advice_for(report));
  document.paragraph(
      fmt::format("With {} registers{}, its occupancy is {} and its grid is {:.3g} waves.",
                  report.fit.registers,
                  report.fit.spilled_bytes > 0
                      ? fmt::format(" and {} bytes of spills", report.fit.spilled_bytes)
                      : "",
                  as_percent(report.fit.occupancy.fraction), prediction.waves));
  PerResource effects[2]{};
  for (const Sensitivity& each : prediction.sensitivities)
    effects[each.is_latency ? 1 : 0][each.resource] = each.effect;
  Table resources({"resource", "busy", "throughput", "latency"});
  const auto cell = [](double fraction) {
    return fraction >= 0.05 ? fmt::format("{:.0f}%", 100 * fraction) : "";
  };
  for (std::size_t i = 0; i < resource_count; ++i) {
    const auto resource = static_cast<Resource>(i);
    if (std::max({prediction.use[resource], effects[0][resource], effects[1][resource]}) >= 0.05)
      resources.add_row({std::string(to_string(resource)), cell(prediction.use[resource]),
                         cell(effects[0][resource]), cell(effects[1][resource])});
  }
  document.table(resources);
  document.paragraph(
      "Under throughput or latency stands the share of a slowdown that would show in the kernel's "
      "time.");
  for (std::size_t i = 0; i < std::min(report.remarks.size(), most_remarks); ++i)
    document.paragraph(fmt::format("{}:{}: {}", quote(detail::base_name(report.remarks[i].file)),
                                   report.remarks[i].line, report.remarks[i].text));
  if (report.remarks.size() > most_remarks)
    document.paragraph(fmt::format("The JSON has {} more.", report.remarks.size() - most_remarks));
  for (const std::string& note : report.notes) document.paragraph(note);
}

inline void fill_report(const Report& report, Sink& out, detail::JsonIn place) {
  const Prediction& prediction = report.prediction;
  JsonFields json(out, place);
  json.start("perfscope-kernel");
  json.field("name", report.name).field("gpu", report.gpu.name).time("time_ns", prediction.time_ns);
  json.field("bottleneck", report.bottleneck()).field("resource", report.limit().resource);
  json.field("limited_by", report.limit().is_latency ? "latency" : "throughput")
      .field("advice", advice_for(report));
  json.field("registers_per_thread", report.fit.registers)
      .field("spilled_bytes", report.fit.spilled_bytes);
  json.field("occupancy", report.fit.occupancy.fraction).field("waves", prediction.waves);
  json.field("instructions", prediction.instructions)
      .field("blocks_run", std::uint64_t{prediction.blocks_run});
  json.objects("sensitivities", prediction.sensitivities.size(), [&](std::size_t i) {
    const Sensitivity& each = prediction.sensitivities[i];
    json.field("resource", each.resource).field("cost", each.is_latency ? "latency" : "gap");
    json.field("effect", each.effect).field("busy", prediction.use[each.resource]);
  });
  json.objects("lines", report.remarks.size(), [&](std::size_t i) {
    const Remark& each = report.remarks[i];
    json.field("file", each.file)
        .field("line", std::uint64_t{each.line})
        .field("kind", each.kind)
        .field("share", each.share)
        .field("text", each.text);
  });
  json.field("notes", report.notes).finish();
}

}  // namespace perfscope::tool::kernel

#endif
