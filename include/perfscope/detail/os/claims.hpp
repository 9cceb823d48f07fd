// Keeps processes from overwriting each other's output files, and an old file from passing for new.

#ifndef PERFSCOPE_DETAIL_OS_CLAIMS_HPP
#define PERFSCOPE_DETAIL_OS_CLAIMS_HPP

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/os/files.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

class Claims {
 public:
  Claims() noexcept { start_afresh(); }

  /// For a forked child, which holds none of its parent's.
  void start_afresh() noexcept {
    if (locks_ >= 0) ::close(std::exchange(locks_, -1));
    claims_.clear();
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    start_ = in_nanoseconds(now);
  }

  /// False if `path` belongs to a process that has been alive beside this one. The first time, a
  /// file from before is set aside, with ".old" after its name.
  bool claim(const std::string& path) {
    struct stat file {};
    const bool exists = stat(path.c_str(), &file) == 0;
    if (is_stream(path.c_str())) return true;
    Claim* own = find(path);
    const bool is_new = own == nullptr;
    if (is_new) {
      claims_.push_back({hash(path), start_, lock(follow_links(path)), false, 0});
      own = &claims_.back();
    }
    // The lock is for one host. A process on another shows by the time of its writing.
    const bool has_content = exists && file.st_size > 0;
    if (has_content && in_nanoseconds(file.st_mtim) > own->known_time) own->is_held = false;
    if (is_new && own->is_held && has_content && access(path.c_str(), W_OK) == 0 &&
        std::rename(follow_links(path).c_str(), set_aside(path).c_str()) == 0)
      own->old_mode = file.st_mode;
    return own->is_held;
  }

  /// So that a signal that interrupts the write does not take the file for another process's.
  void expect_write(const std::string& path) noexcept {
    if (Claim* const own = find(path)) own->known_time = INT64_MAX;
  }

  /// After any write to `path`. A whole profile makes the old one needless.
  void note_write(const std::string& path, bool is_whole) {
    Claim* const own = find(path);
    struct stat file {};
    if (own == nullptr || stat(path.c_str(), &file) != 0) return;
    own->known_time = in_nanoseconds(file.st_mtim);
    own->is_partial = !is_whole;
    if (own->old_mode == 0) return;
    chmod(path.c_str(), own->old_mode & 0777U);
    if (is_whole) unlink(set_aside(path).c_str());
  }

  /// Removes a partial profile that this process has put at `path`.
  void withdraw(const std::string& path) {
    const Claim* const own = find(path);
    if (own != nullptr && own->old_mode != 0) unlink(set_aside(path).c_str());
    if (own != nullptr && own->is_held && own->is_partial) unlink(path.c_str());
  }

 private:
  struct Claim {
    std::uint64_t key;
    std::int64_t known_time;  // A later change is another process's.
    bool is_held;
    bool is_partial;
    mode_t old_mode;  // Of the file that was set aside, if one was.
  };

  static std::int64_t in_nanoseconds(const timespec& time) noexcept {
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  static std::string set_aside(const std::string& path) {
    return concatenate(follow_links(path), ".old");
  }

  Claim* find(const std::string& path) noexcept {
    for (Claim& each : claims_) {
      if (each.key == hash(path)) return &each;
    }
    return nullptr;
  }

  /// Each file has a byte of /dev/null, which every process may lock. That leaves nothing behind.
  bool lock(const std::string& path) {
    struct stat folder {};
    if (stat(concatenate(directory_of(path), '.').c_str(), &folder) != 0) return true;
    if (locks_ < 0) {
      const int null = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
      locks_ = fcntl(null, F_DUPFD_CLOEXEC, 200);  // Clear of the numbers that programs count on.
      ::close(null);
    }
    struct flock byte {};
    byte.l_type = F_WRLCK;
    byte.l_len = 1;
    byte.l_start = static_cast<off_t>(mix(hash(std::string_view(path).substr(path.rfind('/') + 1)),
                                          mix(folder.st_dev, folder.st_ino)) >>
                                      2U);
    return fcntl(locks_, F_OFD_SETLK, &byte) == 0 || errno != EAGAIN;
  }

  Array<Claim> claims_;
  std::int64_t start_ = 0;
  int locks_ = -1;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
