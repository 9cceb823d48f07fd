#ifndef PERFSCOPE_DETAIL_BASE_STATUS_HPP
#define PERFSCOPE_DETAIL_BASE_STATUS_HPP

#include <perfscope/detail/base/macros.hpp>
#include <string>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

/// The outcome of writing a profile: true on success, otherwise `message()` says why not.
class Status {
 public:
  Status() = default;

  static Status failure(std::string message) noexcept {
    Status status;
    status.succeeded_ = false;
    status.message_ = std::move(message);
    return status;
  }

  explicit operator bool() const noexcept { return succeeded_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }

 private:
  bool succeeded_ = true;
  std::string message_;
};

PERFSCOPE_END_NAMESPACE

#endif
