#ifndef PERFSCOPE_TOOLS_PROCESS_OVERWRITE_WATCH_HPP
#define PERFSCOPE_TOOLS_PROCESS_OVERWRITE_WATCH_HPP

#include <sys/inotify.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>

namespace perfscope::tool {

/// Notices when one process of this host replaces another's file in a folder. A writer renames a
/// temporary file that has its pid in the name, which tells a second writer from a second flush.
/// Giving each process its own path would not do: a second program would look like a forked child.
class OverwriteWatch {
 public:
  explicit OverwriteWatch(const std::string& folder) {
    inotify_add_watch(descriptor_, folder.c_str(), IN_MOVE);
  }
  OverwriteWatch(const OverwriteWatch&) = delete;
  OverwriteWatch& operator=(const OverwriteWatch&) = delete;
  ~OverwriteWatch() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  /// Among the files written since it was last asked, whose names start with `stem`.
  [[nodiscard]] bool saw_any(const std::string& stem) const {
    std::map<std::uint32_t, std::string> drafts;  // By the cookie of their renaming.
    std::map<std::string, std::string> writers;
    bool found = false;
    char events[4096];
    for (ssize_t size = 0; (size = read(descriptor_, events, sizeof events)) > 0;) {
      inotify_event event;
      for (const char* at = events; at < events + size; at += sizeof event + event.len) {
        std::memcpy(&event, at, sizeof event);
        const std::string name = event.len > 0 ? at + sizeof event : "";
        if ((event.mask & IN_MOVED_FROM) != 0) drafts[event.cookie] = name;
        if ((event.mask & IN_MOVED_TO) == 0 || name.rfind(stem, 0) != 0) continue;
        // ".perfscope.<pid>.<attempt>.tmp", without the last two.
        const std::string writer = std::filesystem::path(drafts[event.cookie]).stem().stem();
        found = found || writers.try_emplace(name, writer).first->second != writer;
      }
    }
    return found;
  }

 private:
  int descriptor_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
};

}  // namespace perfscope::tool

#endif
