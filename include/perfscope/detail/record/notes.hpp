#ifndef PERFSCOPE_DETAIL_RECORD_NOTES_HPP
#define PERFSCOPE_DETAIL_RECORD_NOTES_HPP

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/os/descriptors.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Misuse: one line on stderr and one note for each subject, however often it happens.
class Notes {
 public:
  /// A `lasting` one stays true after a reset.
  void add(std::string_view subject, const std::string& message, bool lasting = false) {
    const Lock lock(mutex);
    const std::uint64_t key = hash(subject);
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      if (subjects_[i].key == key) return;
    }
    if (messages_.size() == limit) return;
    subjects_[messages_.size()] = {key, lasting};
    const bool last = messages_.size() + 1 == limit;
    messages_.push_back(concatenate(message, last ? " Further misuse is not reported." : ""));
    log_line(messages_.back());
  }

  void copy_to(std::vector<std::string>& notes) {
    const Lock lock(mutex);
    for (const std::string& message : messages_) notes.push_back(concatenate(message));
  }

  void clear() noexcept {
    const Lock lock(mutex);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      if (!subjects_[i].lasting) continue;
      subjects_[kept] = subjects_[i];
      messages_[kept++].swap(messages_[i]);
    }
    while (messages_.size() > kept) messages_.pop_back();
  }

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

 private:
  static constexpr std::size_t limit = 50;

  struct Subject {
    std::uint64_t key;
    bool lasting;
  } subjects_[limit]{};
  std::vector<std::string> messages_;
};

inline void refuse_counter(Notes& notes, std::string_view event, std::string_view cause) {
  notes.add(concatenate("counter ", event),
            concatenate("Cannot count ", quoted(event), ": ", cause, '.'), true);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
