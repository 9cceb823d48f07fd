#include "command.hpp"
#include "commands/gate.hpp"

namespace perfscope::tool {
namespace {

class DiffCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{"diff",
                "Show what got slower or faster, and gate on it",
                R"(
  perfscope diff base.json new.json
  perfscope diff base/ new/ --fail-above 10% -o comment.md
  perfscope diff base/ new/ --format json)",
                {{"BASE", "", "A profile, or a folder of repeated runs", &base_, true},
                 {"NEW", "", "The same, after the change", &next_, true}}};
    gate_.add_options(usage.options);
    return usage;
  }

  ExitStatus run() override {
    gate_.outputs.check(list_files({base_, next_}));
    gate_.read(list_files({base_}), gate_.diff.base);
    gate_.read(list_files({next_}), gate_.diff.next);
    leave_out_preemption(gate_.diff);
    judge(gate_.diff);
    return gate_.report();
  }

 private:
  std::string base_;
  std::string next_;
  Gate gate_;
};

const Registration<DiffCommand> diff_command;

}  // namespace
}  // namespace perfscope::tool
