// How a backend or plugin adds to the recording. The recorder knows none of them by name.

#ifndef PERFSCOPE_DETAIL_RECORD_EXTENSION_HPP
#define PERFSCOPE_DETAIL_RECORD_EXTENSION_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/record/moments.hpp>
#include <perfscope/profile/profile.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

class Extension;
struct Format;
struct Settings;
struct Thread;

/// The name of the extension that PERFSCOPE_COUNTERS needs.
inline constexpr std::string_view counting_extension = "PAPI";
/// The one that PERFSCOPE_VALUES needs.
inline constexpr std::string_view inspecting_extension = "values";

/// The one that follows OpenMP's teams and tasks.
inline constexpr std::string_view teams_extension = "OpenMP teams";

/// What an extension keeps for one node or region. Like a node, it is never freed.
struct Attachment {
  Extension* owner = nullptr;
  Attachment* next = nullptr;
};

/// Lets an extension add regions that no scope opened, while a snapshot is taken.
class RegionSink {
 public:
  /// Identifies a region of this snapshot. Data for one that the snapshot leaves out is ignored.
  using Id = std::uint32_t;

  /// The region of a scope, such as the one that was open when the data arose. Null is the top
  /// level.
  virtual Id region_of(Node* scope) = 0;
  /// `name` must last until the snapshot is done.
  virtual Id child(Id parent, std::string_view name, RegionType type) = 0;
  /// Gives it calls on the host. They may overlap others, so they stay in the parent's self time.
  /// The logs of one thread must come one after another.
  virtual void add_calls(Id region, const Thread& thread, const CallLog& calls) = 0;
  /// Keeps the region in the profile even with no calls, and hands `data` to `add_to_region`.
  virtual void attach(Id region, Attachment& data) = 0;

 protected:
  ~RegionSink() = default;
};

/// A process has at most one extension of each name, and never destroys it.
class Extension {
 public:
  explicit Extension(std::string_view unique_name) noexcept : name(unique_name) {}
  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;
  virtual ~Extension() = default;

  // A snapshot calls these in order, on any thread, and holds the registry's mutex.
  virtual void before_snapshot() {}
  virtual void add_regions(RegionSink&) {}
  /// Gets its own attachments to the region, from all of the region's nodes.
  virtual void add_to_region(Region&, const Array<Attachment*>&) {}
  virtual void add_notes(Profile&) {}
  /// Adds what belongs to the process, and so is no part of a measurement.
  virtual void add_to_process(Profile&) {}

  // A reset calls these in order, on any thread, and holds the registry's mutex.
  virtual void forget() noexcept {}
  virtual void forget_attachment(Attachment&) noexcept {}

  /// Waits for work that goes on by itself, such as a GPU's.
  virtual void wait() noexcept {}
  /// Asked at exit. True if it has written all that the process's own report would hold.
  virtual bool replaces_exit_report() noexcept { return false; }
  /// The other threads are gone, maybe in mid-change. A reset follows.
  virtual void after_fork_in_child() noexcept {}

  /// On a thread's first scope, and its first after any change of settings, extensions or epoch.
  virtual void thread_catches_up(Thread&, const Settings&) noexcept {}

  // While `observes_calls` is set, the recording thread calls these outside the timed span.
  virtual void call_begins(Thread&, Node&) noexcept {}
  virtual void call_ended(Thread&, Node&, Interval) noexcept {}
  virtual void thread_ends(Thread&) noexcept {}

  const std::string_view name;
  SingleWriter<bool> observes_calls;
  const Format* format = nullptr;  // One that it adds to those of PERFSCOPE_OUTPUT.
  Extension* next = nullptr;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
