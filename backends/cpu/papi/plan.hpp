// Works out once which of the wanted events can be counted, and why the others cannot.

#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_PLAN_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_PLAN_HPP

#include <papi.h>
#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <perfscope/detail/config/variables.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/os/imports.hpp>
#include <perfscope/detail/os/side_thread.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace papi {

/// Empty on success, else the cause. It is never undone: a shutdown is for the whole process.
inline std::string start_library() {
  const int version = PAPI_library_init(PAPI_VER_CURRENT);
  if (version > 0 && version != PAPI_VER_CURRENT)
    return "the PAPI library is not the version of papi.h";
  if (version < 0) return concatenate("PAPI cannot start: ", PAPI_strerror(version));
  PAPI_thread_init([] { return static_cast<unsigned long>(pthread_self()); });
  return {};
}

/// Does a module import a function that fills an event set? perfscope uses none of these.
inline bool program_uses_papi() noexcept {
  const auto imports = [](perfscope_loaded_module* module, std::size_t, void*) -> int {
    if (std::strstr(module->path, "libpapi.") != nullptr) return 0;
    const DynamicSection dynamic(*module);
    const std::string_view names(dynamic.at<char>(dynamic.values[DynamicSection::strings]),
                                 dynamic.values[DynamicSection::strings_size]);
    using namespace std::string_view_literals;
    for (const std::string_view name :
         {"PAPI_add_event\0"sv, "PAPI_add_named_event"sv, "PAPI_hl_"sv, "PAPI_flops_rate"sv,
          "PAPI_ipc"sv, "papif_"sv}) {
      if (names.find(name) != std::string_view::npos) return 1;
    }
    return 0;
  };
  return perfscope_for_each_module(imports, nullptr) != 0;
}

/// An empty event set, or PAPI_NULL.
///
/// PAPI runs one set for each thread that made one, but a set counts the thread that adds its
/// events. One that is made on a side thread thus leaves the program free to start its own.
///
/// Handles count up from 0, and again after a shutdown. Ours are far above any that the program
/// will get, so that a stale one fails instead of naming a set of the program's.
inline int make_set() noexcept {
  constexpr int lowest_handle = 500;
  int set = PAPI_NULL;
  on_side_thread([&set] {
    int fillers[lowest_handle];
    int count = 0;
    while (PAPI_create_eventset(&set) == PAPI_OK && set < lowest_handle) {
      fillers[count++] = set;
      set = PAPI_NULL;
    }
    while (count > 0) PAPI_destroy_eventset(&fillers[--count]);
  });
  return set;
}

/// Makes an empty set ready for events.
inline int prepare_set(int set, int component, bool multiplexed) noexcept {
  int code = PAPI_assign_eventset_component(set, component);
  if (code == PAPI_OK && multiplexed) code = PAPI_multiplex_init();
  return code == PAPI_OK && multiplexed ? PAPI_set_multiplex(set) : code;
}

inline constexpr std::size_t max_events = 16;

/// The events of one component, which share a set.
struct Group {
  /// Fills an empty set. Returns a PAPI code.
  [[nodiscard]] int add_to(int set) const noexcept {
    int code = prepare_set(set, component, multiplexed);
    for (std::size_t i = 0; i < events.size() && code == PAPI_OK; ++i) {
      int event = 0;
      code = PAPI_event_name_to_code(events[i].c_str(), &event);
      if (code == PAPI_OK) code = PAPI_add_events(set, &event, 1);  // See program_uses_papi.
    }
    return code;
  }

  int component = 0;
  bool multiplexed = false;
  std::vector<std::string> events;
};

struct Refusal {
  std::string event;
  std::string cause;
};

struct Plan {
  std::string list;  // As it was given.
  std::vector<std::string> wanted;
  std::vector<Group> groups;
  std::vector<Refusal> refusals;
  std::size_t size = 0;  // Counted events: each group's in turn.
  bool is_multiplexed = false;
};

/// As PAPI spells it, whatever the letter case: perf::CONTEXT-SWITCHES:u=1. Only the component and
/// the modifiers are in lower case.
inline std::string spell_event(std::string_view typed) {
  Text name;
  const bool has_component = typed.find("::") != std::string_view::npos;
  for (bool first = true; !typed.empty(); first = false) {
    const bool more = typed.find(':') != std::string_view::npos;
    const std::string_view part = take_item(typed, ':');
    const bool lower =
        first ? has_component : part.size() == 1 || part.find('=') != std::string_view::npos;
    for (const char c : part) name << (lower ? to_lower(c) : to_upper(c));
    if (more) name << ':';
  }
  return name.take();
}

/// Components other than the CPU's heed letter case, so a name that one knows stays as it was
/// typed.
inline std::string name_for_papi(const std::string& typed) {
  std::string spelt = spell_event(typed);
  int code = 0;
  if (PAPI_event_name_to_code(typed.c_str(), &code) != PAPI_OK) return spelt;
  const bool ignores_case = PAPI_get_event_component(code) == 0 &&
                            PAPI_event_name_to_code(spelt.c_str(), &code) == PAPI_OK;
  return ignores_case ? spelt : typed;
}

inline bool needs_cpu_counter(int code) noexcept {
  PAPI_event_info_t info{};
  return PAPI_get_event_info(code, &info) == PAPI_OK && info.component_index == 0 &&
         std::strstr(info.long_descr, "PERF_COUNT_SW") == nullptr;
}

inline bool cpu_has(const char* preset) noexcept {
  return PAPI_query_named_event(preset) == PAPI_OK;
}

/// Of "A|B", the first that this CPU has. A name that is no group, or an empty one, stands for
/// itself.
inline std::vector<std::string> members_of(const std::string& name) {
  std::string_view choices;
  if (name == "IPC") choices = "PAPI_TOT_INS,PAPI_TOT_CYC";
  if (name == "BRANCH") choices = "PAPI_BR_MSP,PAPI_BR_INS";
  if (name == "CACHE")
    choices = "PAPI_L1_DCM,PAPI_L1_DCA|PAPI_LST_INS,PAPI_L2_DCM,PAPI_L3_TCM,PAPI_L3_TCA";
  if (name == "FLOPS") choices = cpu_has("PAPI_FP_OPS") ? "PAPI_FP_OPS" : "PAPI_DP_OPS,PAPI_SP_OPS";
  std::vector<std::string> members;
  while (!choices.empty()) {
    for (std::string_view choice = take_item(choices); !choice.empty();) {
      const std::string preset(take_item(choice, '|'));
      if (!cpu_has(preset.c_str())) continue;
      members.push_back(preset);
      break;
    }
  }
  return members.empty() ? std::vector{name} : members;
}

/// `code` is from adding the event alone.
inline std::string explain(const std::string& event, int code) {
  const std::string paranoia(trim(FileStart("/proc/sys/kernel/perf_event_paranoid").text()));
  const bool is_group = event == "IPC" || event == "BRANCH" || event == "CACHE" || event == "FLOPS";
  int number = 0;
  const bool is_known = PAPI_event_name_to_code(event.c_str(), &number) == PAPI_OK;
  const bool is_misspelt_preset = !is_known && event.rfind("PAPI_", 0) == 0;

  const PAPI_component_info_t* const cpu = PAPI_get_component_info(0);
  if (!is_misspelt_preset && event.find(":::") == std::string::npos && cpu != nullptr &&
      cpu->disabled != PAPI_OK) {
    const std::string_view reason = cpu->disabled_reason;
    if (reason.find("PMU") != std::string_view::npos)
      return "this CPU is newer than PAPI's libpfm4, or unknown to it";
    return concatenate("PAPI's CPU counters are off, with perf_event_paranoid at ", paranoia, ": ",
                       printable(reason));
  }
  if (is_group) return "PAPI has none of that group's events for this CPU";
  if (!is_known)
    return "PAPI knows no such event; is it misspelt? See papi_avail and papi_native_avail";
  if (code == PAPI_EPERM)
    return concatenate("it is not permitted with kernel.perf_event_paranoid at ", paranoia);
  if (!cpu_has(event.c_str())) return "this CPU does not have it";
  if (code == PAPI_ENOEVNT)
    return "the operating system offers no such counter, as in a virtual machine without hardware "
           "counters";
  return PAPI_strerror(code);
}

class Planner {
 public:
  /// `set` is an empty one for trials. The kernel keeps a multiplexed set off the counters that
  /// another set needs, so that is how the plan `gives_way`.
  Planner(Plan& plan, int set, bool gives_way) noexcept
      : plan_(plan), set_(set), gives_way_(gives_way) {}

  void add(const std::string& event) {
    if (std::find(plan_.wanted.begin(), plan_.wanted.end(), event) != plan_.wanted.end()) return;
    plan_.wanted.push_back(event);
    const std::string cause = place(event);
    if (!cause.empty()) plan_.refusals.push_back({event, cause});
  }

 private:
  [[nodiscard]] int trial(const Group& group) const noexcept {
    int code = group.add_to(set_);
    // Some conflicts show only when the counters start.
    if (code == PAPI_OK && (code = PAPI_start(set_)) == PAPI_OK) PAPI_stop(set_, nullptr);
    PAPI_cleanup_eventset(set_);
    return code;
  }

  /// Empty if it has a place, else the cause.
  std::string place(const std::string& event) {
    int number = 0;
    int code = PAPI_event_name_to_code(event.c_str(), &number);
    if (code != PAPI_OK) return explain(event, code);
    const Group alone{std::max(PAPI_get_event_component(number), 0),
                      gives_way_ && needs_cpu_counter(number),
                      {event}};
    if ((code = trial(alone)) != PAPI_OK) return explain(event, code);
    if (plan_.size == max_events)
      return concatenate("that is too many at once; the limit is ", max_events);

    const auto known =
        std::find_if(plan_.groups.begin(), plan_.groups.end(),
                     [&](const Group& each) { return each.component == alone.component; });
    if (known == plan_.groups.end()) {
      plan_.groups.push_back(alone);
    } else {
      Group larger = *known;
      larger.events.push_back(event);
      if (alone.multiplexed || trial(larger) != PAPI_OK) larger.multiplexed = true;
      if (larger.multiplexed && trial(larger) != PAPI_OK)
        return "that is too many at once, or one of the others under another name";
      *known = larger;
    }
    ++plan_.size;
    for (const Group& group : plan_.groups)
      plan_.is_multiplexed = plan_.is_multiplexed || group.multiplexed;
    return {};
  }

  Plan& plan_;
  int set_;
  bool gives_way_;
};

}  // namespace papi

}  // namespace detail
PERFSCOPE_END_COLD

#endif
