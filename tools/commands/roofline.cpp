#include "formats/roofline.hpp"

#include <chrono>
#include <perfscope/backends/cpu/machine.hpp>

#include "command.hpp"
#include "roofline/team.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {
namespace {

/// Measures every roof in turn, round after round, and keeps each one's best. A spell of noise then
/// cannot spoil all the measurements of one roof.
class Survey {
 public:
  explicit Survey(std::chrono::duration<double> time) : time_(time) {
    machine_.name = detail::cpu_name();
    machine_.instructions = kernels_.instructions;
    machine_.threads = topology_.cores();
  }

  Machine take() {
    PinnedTeam one(topology_, 1);
    std::optional<PinnedTeam> all;
    if (topology_.cores() > 1) all.emplace(topology_, topology_.cores());
    // After the first, a round starts only if it is expected to end in time.
    for (int rounds = 0; rounds == 0 || share_spent() * (rounds + 1) / rounds < 1; ++rounds) {
      measure_round(one, &Roof::one_thread);
      if (all) measure_round(*all, &Roof::all_threads);
    }
    for (Roof& roof : machine_.roofs) roof.all_threads = all ? roof.all_threads : roof.one_thread;
    return machine_;
  }

 private:
  [[nodiscard]] double share_spent() const {
    return (std::chrono::steady_clock::now() - start_) / time_;
  }

  void measure_round(PinnedTeam& team, double Roof::*rate) {
    const auto keep_best = [&](Roof& roof, double measured) {
      roof.*rate = std::max(roof.*rate, measured);
      progress_.show(fmt::format("measuring roofs, {:.0f}%: {}",
                                 100 * std::min(share_spent(), 0.99), roof.name));
    };
    for (const ComputeKernel& kernel : kernels_.compute)
      keep_best(roof_of(kernel), team.flops_per_second(kernel));
    for (const Topology::Level& level : team.levels()) {
      const bool is_last = &level == &team.levels().back();
      for (const MemoryKernel& kernel : {kernels_.read, kernels_.update}) {
        keep_best(roof_named(level.name, is_last ? Resource::memory_bytes : Resource::cache_bytes),
                  team.bytes_per_second(kernel, level.name));
      }
    }
  }

  Roof& roof_of(const ComputeKernel& kernel) {
    const bool is_double = kernel.lane_bytes == sizeof(double);
    const std::string width =
        kernel.lanes == 1 ? "scalar" : fmt::format("{}-bit", 8 * kernel.lanes * kernel.lane_bytes);
    return roof_named(width + (is_double ? " double" : " single"),
                      is_double ? Resource::double_flops : Resource::single_flops);
  }

  Roof& roof_named(const std::string& name, Resource resource) {
    for (Roof& roof : machine_.roofs) {
      if (roof.name == name) return roof;
    }
    return machine_.roofs.emplace_back(Roof{name, resource});
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::duration<double> time_;
  Progress progress_{std::chrono::seconds(2)};
  Topology topology_;
  Kernels kernels_ = best_kernels();
  Machine machine_;
};

class RooflineCommand : public Command {
 public:
  Usage usage() override {
    return {"roofline",
            "Measure this machine's peak flop rates and bandwidths",
            R"(
  perfscope roofline -o machine.json
  perfscope report run.json --machine machine.json
  taskset -c 0-15 perfscope roofline -o socket.json --format txt)",
            {{"--seconds", "N", "How long to measure (10); one round is always made", &seconds_},
             outputs_.path_option(),
             outputs_.format_option()}};
  }

  ExitStatus run() override {
    outputs_.check({});
    if (*seconds_ < 1 || *seconds_ > 3600) fail("--seconds must be from 1 to 3600.");
    const Machine machine = Survey(std::chrono::seconds(*seconds_)).take();
    outputs_.write(machine);
    return fine;
  }

 private:
  std::optional<std::uint64_t> seconds_ = 10;
  Outputs<Machine> outputs_{{{".txt", &write_as<PlainText, &describe_machine>},
                             {".md", &write_as<Markdown, &describe_machine>},
                             {".json", &write_as_json<&fill_machine>}}};
};

const Registration<RooflineCommand> roofline_command;

}  // namespace
}  // namespace perfscope::tool
