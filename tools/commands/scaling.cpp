
#include "formats/scaling.hpp"

#include "analysis.hpp"
#include "command.hpp"
#include "input/runs.hpp"
#include "support/error.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {
namespace {

class ScalingCommand : public Command {
 public:
  Usage usage() override {
    return {"scaling",
            "Show how each region follows threads, ranks, size or any metadata",
            R"(
  perfscope scaling threads-*.json --by threads
  perfscope scaling 1-rank/ 8-ranks/ 64-ranks/ --by ranks --ideal weak -o scaling.html
  perfscope scaling a100.json h100.json --by gpu)",
            {{"FILES", "", "Profiles, or folders of them; runs with the same value are averaged",
              &paths_, true},
             {"--by", "KEY", "A metadata key, or gpu", &scaling_.key, true},
             {"--ideal", "NAME",
              "How time should follow the key: strong, weak, linear, quadratic or cubic", &ideal_,
              false, Words(std::begin(ideal_names), std::end(ideal_names))},
             {"--flat", "", "Take the regions of one name together, by their own time", &flat_},
             outputs_.path_option(),
             outputs_.format_option()}};
  }

  ExitStatus run() override {
    const auto ideal =
        choose<Ideal>("--ideal", ideal_, {std::begin(ideal_names), std::end(ideal_names)});
    const Words files = list_files(paths_);
    outputs_.check(files);
    read_runs(files, Incomplete::refuse, [this](Profile&& profile, const std::string& path) {
      if (flat_) flatten(profile);
      point_of(profile, path).runs.push_back(scaling_.tree.add(profile));
    });
    if (scaling_.points.size() < 2)
      fail("Scaling needs runs with at least two values of {}.", detail::quoted(scaling_.key));
    if (ideal.value_or(Ideal::none) != Ideal::none && !has_amounts(scaling_.points))
      fail("--ideal needs values of {} that are positive numbers.", detail::quoted(scaling_.key));
    analyse(scaling_, ideal);
    outputs_.write(scaling_);
    return fine;
  }

 private:
  static void flatten(Profile& profile) {
    std::vector<Region> regions;
    for (const HotSpot& spot : find_hot_spots(profile)) {
      Region& region = regions.emplace_back();
      region.id = regions.size() - 1;
      region.name = spot.largest->name;
      region.kind = spot.largest->kind;
      region.direction = spot.largest->direction;
      region.calls = spot.calls;
      region.host.wall = region.host.self = region.host.total = detail::as_duration(spot.own);
    }
    profile.regions = std::move(regions);
  }

  Point& point_of(const Profile& profile, const std::string& path) {
    const std::string label = metadata_text(profile, scaling_.key);
    if (label.empty()) {
      std::set<std::string> keys;
      for (const Metadatum& each : profile.metadata) keys.insert(detail::printable(each.key));
      reject_file(
          path, fmt::format(
                    "it has no metadata {}; its keys are: {}. `perfscope run --metadata` adds one",
                    detail::quoted(scaling_.key), listed(keys)));
    }
    const std::optional<double> amount = parse_real(label);
    for (Point& point : scaling_.points) {
      if (point.label == label || (amount && point.amount == amount)) return point;
    }
    return scaling_.points.emplace_back(Point{label, amount, {}});
  }

  Words paths_;
  std::string ideal_;
  bool flat_ = false;
  Scaling scaling_;
  Outputs<Scaling> outputs_{{{".txt", &write_as<PlainText, &describe_scaling>},
                             {".md", &write_as<Markdown, &describe_scaling>},
                             {".json", &write_as_json<&fill_scaling>},
                             {".html", &write_as_html<&fill_scaling>}}};
};

const Registration<ScalingCommand> scaling_command;

}  // namespace
}  // namespace perfscope::tool
