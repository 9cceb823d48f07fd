#include "formats/report.hpp"

#include <limits>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/exporters/folded.hpp>

#include "analysis.hpp"
#include "command.hpp"
#include "formats/loops.hpp"
#include "input/runs.hpp"
#include "support/error.hpp"
#include "support/outputs.hpp"
#include "trace/otf2.hpp"

namespace perfscope::tool {
namespace {

struct Report {
  [[nodiscard]] std::size_t max_rows(std::size_t usual) const {
    const std::size_t rows = top.value_or(usual);
    return rows > 0 ? rows : std::numeric_limits<std::size_t>::max();
  }

  Words files;
  Profile profile;
  std::optional<std::vector<HotSpot>> flat;
  std::optional<std::uint64_t> top;
  bool tells_roofline = false;  ///< In text output. The HTML page always plots it.
  Profile by_name;              ///< With `flat`, what is placed under the roofs.
  std::vector<Roofline> rooflines;
  Words loops;  ///< A sentence on each.
  std::string source_folder;
};

void write_report_text(const Report& report, Sink& out) {
  if (report.flat) {
    describe_hot_spots(*report.flat, report.max_rows(20), report.profile, out);
  } else {
    if (report.top) out.layout.max_regions = report.max_rows(0);
    detail::write_text(report.profile, out.layout, out);
  }
  PlainText text(out, out.layout);
  if (!report.loops.empty()) out << "\nhot loops, and what the compiler says of them\n";
  for (const std::string& loop : report.loops) text.wrapped(0, loop);
  if (!report.tells_roofline) return;
  out << '\n';
  describe_rooflines(report.flat ? report.by_name : report.profile, report.rooflines,
                     report.max_rows(20), text);
}

void fill_report_page(const Report& report, Sink& out, detail::JsonIn place) {
  fill_profile_page(report.profile, report.rooflines, report.loops, report.source_folder, out,
                    place);
}

/// CSV and folded stacks repeat the path in each row, so they grow with the square of the depth.
void print_paths(const detail::Format& format, const Profile& source, Sink& out) {
  std::optional<Profile> with_functions;
  if (detail::has_stacks(source)) with_functions = with_functions_as_regions(source);
  const Profile& profile = with_functions ? *with_functions : source;
  constexpr std::size_t deepest = 10'000;
  Ids depths;
  for (const Region& region : profile.regions) {
    depths.push_back(region.parent ? depths[*region.parent] + 1 : 1);
    if (depths.back() > deepest)
      fail("This format has a limit of {} levels of regions. Use --depth.", deepest);
  }
  format.print(profile, out);
}

void write_report_csv(const Report& report, Sink& out) {
  if (report.flat)
    return write_hot_spots_csv(*report.flat, report.max_rows(0), report.profile, out);
  print_paths(detail::csv_format, report.profile, out);
}

void write_report_folded(const Report& report, Sink& out) {
  print_paths(detail::folded_format, report.profile, out);
}

using ReportFormat = Outputs<Report>::Format;

ReportFormat from_library(const detail::Format& format) {
  ReportFormat row(format.extension, nullptr);
  if (format.save != nullptr) {
    row.save = [format](const Report& report, const std::string& path) {
      return format.save(report.profile, path);
    };
  } else {
    row.write = [format](const Report& report, Sink& out) { format.print(report.profile, out); };
  }
  return row;
}

/// The library's formats, but for text and timelines, where the command has more to offer.
std::vector<ReportFormat> report_formats() {
  std::vector<ReportFormat> formats{{".txt", &write_report_text},
                                    {timeline_extension, [](const Report& report, Sink& out) {
                                       join_timelines(report.files, out);
                                     }}};
  for (const detail::Format& format : detail::built_in_formats) {
    if (format.extension != ".txt" && !format.is_timeline) formats.push_back(from_library(format));
  }
  formats.emplace_back(detail::csv_format.extension, &write_report_csv);
  formats.emplace_back(detail::folded_format.extension, &write_report_folded);
  formats.emplace_back(".html", &write_as_html<&fill_report_page, Report>);
  formats.emplace_back(otf2_extension, nullptr).save = [](const Report& report,
                                                          const std::string& path) {
    convert_to_otf2(report.files, path);
    return Status();
  };
  return formats;
}

/// When a job last started a rank. Its files' times decide between jobs of the same second.
class Age {
 public:
  void add(std::string start, bool is_whole_job, const std::string& path) {
    if (start < start_) return;
    if (start > start_) paths_.clear();
    start_ = std::move(start);
    is_whole_job_ = is_whole_job;
    paths_.push_back(path);
  }

  auto key() {
    std::error_code is_stdin;
    for (const std::string& path : std::exchange(paths_, {}))
      written_ = std::max(written_, std::filesystem::last_write_time(path, is_stdin));
    return std::tuple(start_, is_whole_job_, written_);
  }

 private:
  std::string start_;
  bool is_whole_job_ = false;
  Words paths_;  // They are looked at only if there are several jobs.
  std::filesystem::file_time_type written_ = std::filesystem::file_time_type::min();
};

/// Of the files of several jobs, only the newest job's are taken.
Profile merge_files(const Words& files) {
  std::map<std::string, Job> jobs;
  std::map<std::string, Age> ages;
  read_each(files, [&](Profile&& profile, const std::string& path) {
    // A job's merged profile already holds what its ranks' own files do.
    const bool is_whole_job = profile.merged_ranks > 1 && std::to_string(profile.merged_ranks) ==
                                                              metadata_text(profile, "ranks");
    const std::string job = (is_whole_job ? "whole " : "") + job_of(profile);
    ages[job].add(metadata_text(profile, "start_time"), is_whole_job, path);
    jobs[job].add(std::move(profile));
  });
  const auto newest = std::max_element(
      jobs.begin(), jobs.end(),
      [&ages](const auto& a, const auto& b) { return ages[a.first].key() < ages[b.first].key(); });
  const std::size_t taken = newest->second.files;
  const bool repeats_a_rank = newest->second.repeats_a_rank;
  Profile merged = std::move(newest->second).finish();
  if (repeats_a_rank) {
    merged.notes.emplace_back(
        "Several files have the same rank, and were summed as if they were ranks of one job. "
        "For separate runs, use `perfscope diff` or `perfscope scaling`.");
  }
  if (taken < files.size())
    merged.notes.push_back(
        fmt::format("Left out: {} of other jobs, or of ranks that are merged already.",
                    counted(files.size() - taken, "file")));
  const std::optional<std::uint64_t> expected = detail::parse_count(metadata_text(merged, "ranks"));
  if (taken > 1 && expected > merged.merged_ranks)
    merged.notes.push_back(fmt::format("The files hold only {} of the job's {} ranks.",
                                       merged.merged_ranks, *expected));
  return merged;
}

class ReportCommand : public Command {
 public:
  Usage usage() override {
    return {
        "report",
        "Show a profile, merge ranks, or convert to another format",
        R"(
  perfscope report run.json
  perfscope report run.json --flat --top 10
  perfscope report run.json --filter 'solve*' --depth 4 --sort self
  perfscope report run.json --machine machine.json -o run.html
  perfscope report run.json --remarks build/ --source src/ -o run.html
  perfscope report job.*.json -o job.html -o job.cali
  perfscope report job.*.trace.json -o all.trace.json
  perfscope report job.*.trace.json -o job.otf2
  perfscope report caliper.cali)",
        {{"FILES", "", "Profiles or folders of them, which are merged as ranks; - is stdin",
          &paths_, true},
         outputs_.path_option(),
         outputs_.format_option(),
         {"--flat", "", "List hot spots by name, in place of the tree", &flat_},
         {"--filter", "PATTERN", "Keep the paths through these names; * and ? are wild", &filters_},
         {"--hide", "PATTERN",
          "Hide these regions and their children; their time goes to their parents", &hidden_},
         {"--depth", "N", "Hide the regions below this level", &depth_},
         {"--sort",
          "KEY",
          "Order by time, self, calls or name",
          &sort_,
          false,
          {"time", "self", "calls", "name"}},
         {"--top", "N", "The most rows of text; 0 for all", &report_.top},
         {"--source", "FOLDER",
          "Put the text of the hot lines into the HTML page, from this folder",
          &report_.source_folder},
         {"--remarks", "FOLDER",
          "Say which hot loops were vectorised, from -fsave-optimization-record's files",
          &remarks_},
         {"--machine", "FILE", "Place regions under the roofs that `perfscope roofline` measured",
          &machine_},
         {"--roofline", "", "Name each kernel's nominal roof in the text; --machine implies it",
          &report_.tells_roofline},
         {"--precision",
          "NAME",
          "Compare flop rates with the roofs for double (the default) or single precision",
          &precision_,
          false,
          {"double", "single"}},
         {"--threads", "N",
          "Compare regions with the roofs for N threads; by default, for the threads seen in them",
          &assumed_.threads}}};
  }

  ExitStatus run() override {
    const auto order = choose<SortKey>("--sort", sort_, {"time", "self", "calls", "name"});
    const bool joins = joins_timelines();
    report_.files = list_files(paths_, joins);
    outputs_.check(report_.files);
    outputs_.check({machine_});
    if (!joins) {
      report_.profile = merge_files(report_.files);
      select(order);
      place_under_roofs();
      join_remarks();
    }
    outputs_.write(report_);
    return fine;
  }

 private:
  /// Also refuses the options that a format has no use for.
  [[nodiscard]] bool joins_timelines() const {
    const std::vector<std::string_view> extensions = outputs_.extensions();
    const auto is_for_timelines = [](std::string_view extension) {
      return extension == timeline_extension || extension == otf2_extension;
    };
    const bool joins = is_for_timelines(extensions.front());
    for (const std::string_view extension : extensions) {
      if (is_for_timelines(extension) != joins) fail("Timelines and profiles need a command each.");
      if (flat_ && extension != ".txt" && extension != ".csv")
        fail("--flat works with text and CSV, not with {}.", extension);
    }
    if (joins && (depth_ || !filters_.empty() || !hidden_.empty() || !sort_.empty()))
      fail("Timelines cannot be filtered or sorted.");
    if (depth_ == 0U) fail("--depth must be at least 1.");
    return joins;
  }

  void select(std::optional<SortKey> order) {
    Profile& profile = report_.profile;
    const std::size_t count = profile.regions.size();
    if (!filters_.empty()) focus(profile, filters_);
    if (!filters_.empty() && profile.regions.empty())
      fail("No region matches --filter. A pattern is a whole name: '*solve*' finds a part of one.");
    if (depth_ || !hidden_.empty()) hide(profile, hidden_, depth_);
    if (profile.regions.size() < count)
      profile.notes.push_back(
          fmt::format("Filtered to {} of {} regions.", profile.regions.size(), count));
    if (order && !flat_) sort_siblings(profile.regions, *order);
    if (!flat_) return;

    const std::vector<HotSpot> spots = find_hot_spots(profile);
    report_.flat.emplace();
    for (const std::size_t id : in_order(spots, order.value_or(SortKey::self))) {
      if (filters_.empty() || matches_any(filters_, spots[id].largest->name))
        report_.flat->push_back(spots[id]);
    }
  }

  void join_remarks() {
    const std::string& sources = report_.source_folder;
    if (!sources.empty() && !std::filesystem::is_directory(sources))
      reject_file(sources, "it is no folder");
    if (remarks_.empty()) return;
    if (!detail::has_stacks(report_.profile))
      fail("--remarks needs sampled stacks. Record the profile with `perfscope run`.");
    const Stacks stacks(report_.profile);
    const LoopRemarks remarks = read_remarks(remarks_);
    report_.loops = describe_loops(stacks, find_hot_loops(stacks, remarks, sources));
  }

  void place_under_roofs() {
    if (assumed_.threads == 0U) fail("--threads must be at least 1.");
    assumed_.precision = choose<Resource>("--precision", precision_, {"double", "single"})
                             .value_or(assumed_.precision);
    std::optional<Machine> cpu;
    if (!machine_.empty()) cpu = read_machine(machine_);
    report_.tells_roofline = report_.tells_roofline || cpu;
    if (flat_ && report_.tells_roofline)
      report_.by_name = each_name_together(report_.profile, threads_at_work(report_.profile));
    report_.rooflines = place_regions(flat_ ? report_.by_name : report_.profile, cpu, assumed_);
  }

  Words paths_;
  Words filters_;
  Words hidden_;
  std::optional<std::uint64_t> depth_;
  std::string sort_;
  bool flat_ = false;
  std::string remarks_;
  std::string machine_;
  std::string precision_;
  Assumptions assumed_;
  Report report_;
  Outputs<Report> outputs_{report_formats()};
};

const Registration<ReportCommand> report_command;

}  // namespace
}  // namespace perfscope::tool
